#include "step/solve/direct_sweep.h"

#include "query/grid_walk.h"

namespace throng::internal {
namespace {

// An agent that overlaps more than this many is in a pile, where looking further is quadratic.
constexpr int kMostOverlaps = 64;

// One sweep may look at this many agents, or all sweeps together at this many for each agent in the
// world. So a few fast agents are exact, and a world full of them still costs linear time.
constexpr int64_t kLooksPerSweep = 256;
constexpr int64_t kLooksPerAgent = 128;

// A move is searched from its start: this many radii first, and then this many times as far again.
constexpr float kHorizonGrowth = 4;

// An oncoming agent is looked for up to this many times the own move and diameter. One that is
// faster still does the looking itself.
constexpr float kOncomingReach = 4;

}  // namespace

DirectSweep::DirectSweep(const StepContext& step, const AgentTable& agents, const Grid& grid,
                         const SteeredVelocities& velocities, size_t displaced)
    : step_(step),
      grid_(grid),
      velocities_(velocities),
      filters_(agents.filters),
      footings_(agents.footings),
      bodies_(agents.bodies),
      motions_(agents.motions),
      only_firm_(displaced > 0) {
  auto sweeps = static_cast<int64_t>(1 + displaced);
  for (const Tier& tier : grid.tiers.span()) {
    for (Row row = tier.rows.begin; !only_firm_ && tier.pushes_others && row < tier.rows.end;
         ++row) {
      longest_move_ = std::max(longest_move_, Length(velocities[row]) * step.seconds);
      ++sweeps;
    }
  }
  budget_each_ = std::max(kLooksPerSweep, kLooksPerAgent * std::ssize(bodies_) / sweeps);
}

Vec2 DirectSweep::OncomingMove(Row other, Vec2 toward_it) const {
  if (only_firm_ || !motions_[other].Has(Motion::kDirect)) return {};
  const Vec2 velocity = velocities_[other];
  return Dot(velocity, toward_it) < 0 ? velocity * step_.seconds : Vec2{};
}

std::optional<DirectSweep::Blocker> DirectSweep::FirstBlocker(const Leg& leg,
                                                              int64_t& budget) const {
  float cleared = 0;
  float horizon = std::min(kHorizonGrowth * bodies_[leg.row].radius / Length(leg.move), 1.0F);
  for (;;) {
    const std::optional<Blocker> first = BlockerWithin(leg, horizon, budget);
    const bool in_time = first && first->share <= horizon;
    if (budget < 0 && cleared > 0) return Blocker{leg.row, cleared};
    if (in_time || horizon == 1) return first;
    cleared = std::exchange(horizon, std::min(horizon * kHorizonGrowth, 1.0F));
  }
}

std::optional<DirectSweep::Blocker> DirectSweep::BlockerWithin(const Leg& leg, float horizon,
                                                               int64_t& budget) const {
  const Row row = leg.row;
  const Vec2 move = leg.move;
  const Filter& filter = filters_[row];
  const Body& body = bodies_[row];
  const SweepPath path(leg.position, move, Length(move) * horizon);
  const float oncoming_reach =
      std::min(longest_move_, kOncomingReach * (Length(move) + 2 * body.radius)) *
      (leg.elapsed + (1 - leg.elapsed) * horizon);
  std::optional<Blocker> first;
  int overlaps = 0;
  for (const Tier& tier : grid_.tiers.span()) {
    if (budget < 0) break;
    const float reach =
        body.radius + tier.largest_radius + (tier.pushes_others ? oncoming_reach : 0);
    const size_t strips = WalkGrid(grid_, bodies_.data(), tier, path, reach, [&](Row other) {
      if (--budget < 0) return false;
      const Filter& theirs = filters_[other];
      if (other == row || other == leg.touching ||
          (only_firm_ && (motions_[other].stance() == Stance::kDisplaced ||
                          !StandsFirm(motions_[other], motions_[row]))) ||
          !Collide(filter.layer, filter.collision_mask, theirs.layer, theirs.collision_mask) ||
          (!footings_.empty() &&
           !step_.floors.AreOne(footings_[row].level, footings_[other].level))) {
        return true;
      }
      const Vec2 oncoming = OncomingMove(other, bodies_[other].position - body.position);
      const Vec2 offset = bodies_[other].position - leg.position + oncoming * leg.elapsed;
      const Vec2 relative = move - oncoming * (1 - leg.elapsed);
      const SweepPath approach({}, relative, Length(relative));
      const float spacing =
          (body.radius + bodies_[other].radius) * step_.settings.minimum_spacing_ratio;
      const std::optional<double> distance = approach.DistanceTo(offset.x, offset.y, spacing);
      if (!distance || *distance >= approach.length) return true;

      const auto share = static_cast<float>(*distance / approach.length);
      const Vec2 away = relative * share - offset;
      if (Dot(move, away) < 0 && Length(away) > 0 && (!first || share < first->share)) {
        first = Blocker{other, share, away / Length(away)};
      }
      return *distance > 0 || ++overlaps < kMostOverlaps;
    });
    budget -= static_cast<int64_t>(strips);
  }
  return first;
}

Vec2 DirectSweep::Constrain(Row row, Vec2 move, int slides, Vec2& velocity) const {
  Vec2 made;
  float elapsed = 0;
  Blocker last{.row = row};
  for (; slides >= 0 && move != Vec2{}; --slides) {
    int64_t budget = budget_each_;
    const std::optional<Blocker> blocker =
        FirstBlocker({row, bodies_[row].position + made, move, elapsed, last.row}, budget);
    if (!blocker) return made + move;
    if (blocker->row == row) return made + move * blocker->share;
    const auto slide = [&](Vec2 v) {
      const Vec2 along = v - blocker->normal * std::min(Dot(v, blocker->normal), 0.0F);
      return Dot(along, last.normal) < 0 ? Vec2{} : along;
    };
    made = made + move * blocker->share;
    elapsed += (1 - elapsed) * blocker->share;
    move = slide(move * (1 - blocker->share));
    velocity = slide(velocity);
    last = *blocker;
  }
  return made;
}

}  // namespace throng::internal
