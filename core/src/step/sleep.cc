#include "step/sleep.h"

#include <algorithm>
#include <bit>

#include "step/tick.h"

namespace throng::internal {
namespace {

// Between sizes further apart than this, a search may sample the strips of the whole world's width.
constexpr int kMostSizeClasses = 6;

// `looking` is set on the ticks when an agent at rest looks whether its way has cleared.
bool AnyRestless(const AgentTable& agents, RowRange rows, bool looking) {
  for (Row row = rows.begin; row < rows.end; ++row) {
    const Motion& motion = agents.motions[row];
    if ((motion.traits & (Motion::kStirred | Motion::kPlaced | Motion::kAwaitingEviction)) != 0 ||
        (KeyOf(motion.velocity) | KeyOf(agents.drives[row].desired_velocity)) != 0) {
      return true;
    }
    const uint32_t state = agents.has_goals() ? agents.goals[row].state : 0;
    if (state != 0 &&
        (looking || (state & (Goal::kResting | Goal::kFollow | Goal::kHidden)) != Goal::kResting)) {
      return true;
    }
  }
  return false;
}

// How far a change can be felt within a step: each pass of the solver hands it on to a neighbour,
// and a push or the candidate cap adds a little.
float ReachOfChange(const World& world) {
  const Tier& largest = world.grid.tiers.span().back();
  float hop = 0;
  float radius = 0;
  for (const Tier& a : world.grid.tiers.span()) {
    radius = std::max(radius, a.largest_radius);
    for (const Tier& b : world.grid.tiers.span()) hop = std::max(hop, NeighborReach(a, b));
  }
  const float push = 2 * world.settings.maximum_correction_ratio * radius;
  return static_cast<float>(world.settings.solver_iterations) * (hop + push) +
         1 / largest.strips_per_unit;
}

}  // namespace

// False if they have changed.
bool Sleep::UpdateConditions(const Tick& tick) {
  const World& world = tick.world;
  Conditions now{world.settings, world.grid.layout, world.obstacles, tick.seconds};
  bool same = now == conditions_ && tiers_.size() == world.grid.tiers.size();
  conditions_ = std::move(now);
  tiers_.resize(world.grid.tiers.size());
  for (size_t i = 0; i < tiers_.size(); ++i) {
    const Tier& tier = world.grid.tiers[i];
    const std::pair summary(2 * tier.size_class + tier.assertive, tier.largest_radius);
    same &= std::exchange(tiers_[i], summary) == summary;
  }
  return same;
}

// False if there is so much that sleep would save little.
bool Sleep::FindUnrest(const Tick& tick) {
  const World& world = tick.world;
  const size_t rows = world.agents.size();
  const bool looking = world.tick % kTicksBetweenLooks == 0;
  const auto restless = [&](size_t group) {
    const auto first = static_cast<Row>(group * kGroup);
    return AnyRestless(world.agents, {first, std::min<Row>(first + kGroup, rows)}, looking);
  };
  // A sample spares a busy crowd the pass.
  constexpr size_t kSamples = 32;
  size_t calm = 0;
  for (size_t i = 0; i < kSamples; ++i) calm += !restless(awake_.size() * i / kSamples);
  if (calm < kSamples / 4) return false;

  tick.ForEachBlock(BlockCount(rows), [&](uint32_t index) {
    const RowRange block = RowsOfBlock(index, rows);
    for (size_t group = block.begin / kGroup; group * kGroup < block.end; ++group)
      awake_[group] = restless(group);
  });
  // A few calm groups between two restless ones would be woken anyway.
  constexpr Row kBridge = 3 * kGroup;
  for (const Tier& tier : world.grid.tiers.span()) {
    for (const Strip& strip :
         world.grid.strips.span().subspan(tier.first_strip, tier.strip_count)) {
      Row last = 0;
      for (Row row = strip.rows.begin, end = 0; row < strip.rows.end; row = end) {
        end = std::min((row / kGroup + 1) * kGroup, strip.rows.end);
        if (awake_[row / kGroup] == 0) continue;
        if (last == 0 || row > last + kBridge) unrest_.emplace_back();
        for (; row < end; ++row) unrest_.back().Include(world.agents.bodies[row].position);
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

void Sleep::Update(const Tick& tick, std::span<const Vec2> edits, bool more_edits) {
  const World& world = tick.world;
  const std::span<const Tier> tiers = world.grid.tiers.span();
  awake_.resize((world.agents.size() + kGroup - 1) / kGroup);
  std::swap(unrest_, last_unrest_);
  unrest_.clear();
  count_ = 0;
  unrest_.reserve(std::bit_ceil(edits.size() + awake_.size() / 2 + world.grid.strips.size()));
  for (const Vec2 place : edits) unrest_.push_back({place, place});
  const bool last_was_whole = unrest_is_whole_;
  unrest_is_whole_ = UpdateConditions(tick) && !more_edits && !tick.diagnostics && !tiers.empty() &&
                     tiers.back().size_class - tiers.front().size_class <= kMostSizeClasses &&
                     FindUnrest(tick);
  if (!unrest_is_whole_ || !last_was_whole) return awake_.clear();

  const float reach = ReachOfChange(world);
  float strips = 0;
  for (const Tier& tier : tiers)
    strips += std::min(2 * reach * tier.strips_per_unit + 2, static_cast<float>(tier.strip_count));
  // Looking up a strip takes about as long as stepping an agent would.
  const auto boxes = static_cast<float>(unrest_.size() + last_unrest_.size());
  if (boxes * strips > static_cast<float>(world.agents.size()) / 4) return awake_.clear();
  for (const std::vector<Box>* unrest : {&unrest_, &last_unrest_}) {
    for (const Box& box : *unrest) WakeAround(world.grid, box.Grown(reach));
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
