#include "step/sleep.h"

#include <algorithm>
#include <bit>

#include "base/hash.h"
#include "step/context.h"
#include "step/intent/arrival.h"

namespace throng::internal {
namespace {

// Between sizes further apart than this, a search may sample the strips of the whole world's width.
constexpr int kMostSizeClasses = 6;

// `checking` is set on the ticks when an agent at rest checks whether its way has cleared.
bool AnyMayChange(const AgentTable& agents, RowRange rows, bool checking) {
  for (Row row = rows.begin; row < rows.end; ++row) {
    const Motion& motion = agents.motions[row];
    if ((motion.traits & (Motion::kChanged | Motion::kPlaced | Motion::kAwaitingEviction)) != 0 ||
        (KeyOf(motion.velocity) | KeyOf(agents.steering[row].desired_velocity)) != 0) {
      return true;
    }
    const OrderState state = agents.has_goals() ? agents.goals[row].state : OrderState();
    if (state.kind() != IntentKind::kNone &&
        (checking || !state.Is(Activity::kResting) ||
         state.Is(IntentKind::kFollow, Aim::kBehindPack, Fact::kPathOutdated,
                  PathStatus::kAwaitingPath))) {
      return true;
    }
  }
  return false;
}

// How far a change can be felt within a step: each pass of the solver hands it on to a neighbour,
// and a push or the candidate cap adds a little.
float ReachOfChange(const Settings& settings, const Grid& grid) {
  const Tier& largest = grid.tiers.span().back();
  float hop = 0;
  float radius = 0;
  for (const Tier& a : grid.tiers.span()) {
    radius = std::max(radius, a.largest_radius);
    for (const Tier& b : grid.tiers.span()) hop = std::max(hop, NeighborReach(a, b));
  }
  const float push = 2 * settings.maximum_correction_ratio * radius;
  return static_cast<float>(settings.solver_iterations) * (hop + push) +
         1 / largest.strips_per_unit;
}

}  // namespace

// False if they have changed.
bool Sleep::UpdateConditions(const Conditions& now, const Grid& grid) {
  bool same = now == conditions_ && tiers_.size() == grid.tiers.size();
  conditions_ = now;
  tiers_.resize(grid.tiers.size());
  for (size_t i = 0; i < tiers_.size(); ++i) {
    const Tier& tier = grid.tiers[i];
    const std::pair summary(2 * tier.size_class + tier.pushes_others, tier.largest_radius);
    same &= std::exchange(tiers_[i], summary) == summary;
  }
  return same;
}

// False if so much is dirty that sleep would save little.
bool Sleep::FindDirtyBoxes(const StepContext& step, const AgentTable& agents, const Grid& grid,
                           bool checking) {
  const size_t rows = agents.size();
  const auto is_dirty = [&](size_t group) {
    const auto first = static_cast<Row>(group * kGroup);
    return AnyMayChange(agents, {first, std::min<Row>(first + kGroup, rows)}, checking);
  };
  // A sample spares a busy crowd the pass.
  constexpr size_t kSamples = 32;
  size_t clean = 0;
  for (size_t i = 0; i < kSamples; ++i) clean += !is_dirty(awake_.size() * i / kSamples);
  if (clean < kSamples / 4) return false;

  step.workers.ForEachBlock(BlockCount(rows), [&](uint32_t index) {
    const RowRange block = RowsOfBlock(index, rows);
    for (size_t group = block.begin / kGroup; group * kGroup < block.end; ++group)
      awake_[group] = is_dirty(group);
  });
  // A few clean groups between two dirty ones would be woken anyway.
  constexpr Row kBridge = 3 * kGroup;
  for (const Tier& tier : grid.tiers.span()) {
    for (const Strip& strip : grid.strips.span().subspan(tier.first_strip, tier.strip_count)) {
      Row last = 0;
      for (Row row = strip.rows.begin, end = 0; row < strip.rows.end; row = end) {
        end = std::min((row / kGroup + 1) * kGroup, strip.rows.end);
        if (awake_[row / kGroup] == 0) continue;
        if (last == 0 || row > last + kBridge) dirty_.emplace_back();
        for (; row < end; ++row) dirty_.back().Include(agents.bodies[row].position);
        last = end;
      }
    }
  }
  return true;
}

void Sleep::WakeAround(const Grid& grid, const Box& box) {
  for (const Tier& tier : grid.tiers.span()) {
    for (const Strip& strip : grid.StripsBetween(tier, box.low.y, box.high.y)) {
      const RowRange rows = grid.RowsBetween(tier, strip, box.low.x, box.high.x);
      if (rows.size() > 0)
        std::fill(&awake_[rows.begin / kGroup], &awake_[(rows.end - 1) / kGroup] + 1, 1);
    }
  }
}

void Sleep::Update(const StepContext& step, const AgentTable& agents, const Grid& grid,
                   Edits edits) {
  const std::span<const Tier> tiers = grid.tiers.span();
  awake_.resize((agents.size() + kGroup - 1) / kGroup);
  std::swap(dirty_, last_dirty_);
  dirty_.clear();
  count_ = 0;
  // As many as can leave anyone asleep. Each agent in traffic is one, so the number keeps changing.
  dirty_.reserve(std::bit_ceil(agents.size() / 4));
  for (const Vec2 position : edits.positions) dirty_.push_back({position, position});
  for (const MapChange& change : edits.map) dirty_.push_back(change.box);
  const bool last_was_complete = dirty_is_complete_;
  dirty_is_complete_ = UpdateConditions({step.settings, grid.layout, step.seconds}, grid) &&
                       !edits.everywhere && !tiers.empty() &&
                       tiers.back().size_class - tiers.front().size_class <= kMostSizeClasses &&
                       FindDirtyBoxes(step, agents, grid, false);
  const bool changes = !dirty_is_complete_ || !dirty_.empty();
  changed_since_check_ |= changes;
  if (step.tick % kTicksBetweenChecks == 0 && std::exchange(changed_since_check_, changes) &&
      agents.has_goals()) {
    dirty_is_complete_ = dirty_is_complete_ && FindDirtyBoxes(step, agents, grid, true);
  }
  if (!dirty_is_complete_ || !last_was_complete) return awake_.clear();

  const float reach = ReachOfChange(step.settings, grid);
  float strips = 0;
  for (const Tier& tier : tiers)
    strips += std::min(2 * reach * tier.strips_per_unit + 2, static_cast<float>(tier.strip_count));
  // Looking up a strip takes about as long as stepping an agent would.
  const auto boxes = static_cast<float>(dirty_.size() + last_dirty_.size());
  if (boxes * strips > static_cast<float>(agents.size()) / 4) return awake_.clear();
  for (const std::vector<Box>* dirty : {&dirty_, &last_dirty_}) {
    for (const Box& box : *dirty) WakeAround(grid, box.Grown(reach));
  }
  count_ = kGroup * std::count(awake_.begin(), awake_.end(), 0);
}

void Sleep::Split(RowRange rows, absl::FunctionRef<void(RowRange)> awake,
                  absl::FunctionRef<void(RowRange)> asleep) const {
  if (awake_.empty()) return awake(rows);
  for (Row begin = rows.begin, end = begin; begin < rows.end; begin = end) {
    const uint8_t kind = awake_[begin / kGroup];
    while (end < rows.end && awake_[end / kGroup] == kind) end += kGroup;
    (kind != 0 ? awake : asleep)({begin, std::min(end, rows.end)});
  }
}

}  // namespace throng::internal
