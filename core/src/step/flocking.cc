// One pass over each agent's flockmates makes the sums that all behaviours work from. They are
// added in the order of the table, so they are the same bits whichever lanes share a scan.

#include <atomic>
#include <bit>

#include "step/phases.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "step/flocking.cc"
#include "hwy/foreach_target.h"
#include "simd/records-inl.h"
#include "step/candidates-inl.h"

HWY_BEFORE_NAMESPACE();
namespace throng::internal::HWY_NAMESPACE {
namespace {

// What one vector of agents sees of one flock.
class Flockmates {
 public:
  HWY_INLINE Flockmates(const FlockRules& rules, const Mate* mates, Row first, Vec2s position)
      : rules_(rules), mates_(mates), self_(CountFrom(first)), position_(position) {}

  HWY_INLINE void Scan(Mask lanes, const Body* bodies, std::span<const Stretch> stretches) {
    const Flock& flock = rules_.flock();
    const Floats reach_squared = Select(lanes, flock.neighbor_radius * flock.neighbor_radius, -1);
    const std::span<const float> close_radii = rules_.close_radii();
    float per_radius[kMaxCloseRadii] = {};
    for (size_t i = 0; i < close_radii.size(); ++i) per_radius[i] = 1 / close_radii[i];
    for (const Stretch& stretch : stretches) {
      for (Row row = stretch.rows.begin, end = stretch.rows.end; row < end; ++row) {
        const Vec2s offset = bodies[row].position - position_;
        const Floats squared = LengthSquared(offset);
        const Mask mate =
            (squared <= reach_squared) & (self_ != row) & (Ints(mates_[row].flock) == flock.id);
        Set(mate, count_, count_ + 1);
        Set(mate, offsets_, offsets_ + offset);
        Set(mate, headings_, headings_ + mates_[row].heading);
        if (close_radii.empty()) continue;
        // The offset times this is a unit vector that fades to nothing at the radius.
        const Floats per_distance = Inverse(Sqrt(squared));
        for (size_t i = 0; i < kMaxCloseRadii && i < close_radii.size(); ++i) {
          const Floats fade = per_distance - per_radius[i];
          Set(mate & (fade > 0), away_[i], away_[i] - offset * fade);
        }
      }
    }
  }

  // `drives` is this vector's.
  HWY_INLINE void Steer(uint32_t members, Row first, Drive* drives) const {
    const Floats share = Inverse(count_);
    const LaneArray position(position_);
    const LaneArray to_center(offsets_ * share);
    const LaneArray heading(headings_ * share);
    const LaneArray away[] = {LaneArray(away_[0]), LaneArray(away_[1]), LaneArray(away_[2]),
                              LaneArray(away_[3])};
    float count[kLanes];
    Store(count_, count);
    for (; members != 0; members &= members - 1) {
      const int lane = std::countr_zero(members);
      const Boid boid{.position = position.Get(lane),
                      .heading = mates_[first + lane].heading,
                      .neighbor_radius = rules_.flock().neighbor_radius,
                      .flockmates = static_cast<int>(count[lane]),
                      .to_center = to_center.Get(lane),
                      .mean_heading = heading.Get(lane)};
      drives[lane].desired_velocity = rules_.DesiredVelocity(
          boid, {away[0].Get(lane), away[1].Get(lane), away[2].Get(lane), away[3].Get(lane)});
    }
  }

 private:
  const FlockRules& rules_;
  const Mate* mates_;
  const Ints self_;
  const Vec2s position_;
  Floats count_{};
  Vec2s offsets_{};
  Vec2s headings_{};
  Vec2s away_[kMaxCloseRadii] = {};
};

void ListMates(const AgentTable& agents, RowRange batch, Mate* mates) {
  for (Row first = batch.begin; first < batch.end; first += kLanes) {
    const Vec2s velocity = LoadRecords(&agents.motions[first]).velocity;
    const Vec2s heading = Select(LengthSquared(velocity) > kTiny, Normalized(velocity), Vec2s());
    const Ints flock = Where(LoadRecords(&agents.goals[first]).Has(Goal::kFlock),
                             LoadRecords(&agents.progresses[first]).order);
    StoreQuad({heading.x, heading.y, FromBits(flock), 0}, mates + first);
  }
}

// Returns whether some agent had more candidates than the limit.
bool SteerBatch(const World& world, const Mate* mates, RowRange batch, Drive* drives) {
  const Body* bodies = world.agents.bodies.data();
  CandidateFinder finder(world, batch.begin, Scope::kAllRows, OverCap::kTrim);
  bool rationed = false;
  for (Row first = batch.begin; first < batch.end; first += kLanes) {
    const Ints flock = BitsOf(LoadQuad(mates + first).c);
    const Vec2s position = LoadRecords(bodies + first).position;
    for (uint32_t left = Bits(FirstLanes(batch.end - first) & (flock != 0)); left != 0;) {
      const FlockRules& rules =
          *FindFlock(*world.flocks, mates[first + std::countr_zero(left)].flock);
      const Mask members = flock == rules.flock().id;
      const uint32_t bits = Bits(members) & left;
      Flockmates flockmates(rules, mates, first, position);
      const Search search{rules.flock().neighbor_radius, world.limits.max_flockmates + 1};
      finder.Rewind(first);
      finder.ForEachGroup(
          {first, first + static_cast<Row>(std::bit_width(bits))}, position,
          [&](const Tier& /*own*/, const Tier& /*other*/) { return search; },
          [&](Mask lanes, const Tier& /*own*/, std::span<const Stretch> stretches) HWY_ATTR {
            if (!Any(lanes & members)) return;
            rationed |= finder.trimmed();
            flockmates.Scan(lanes & members, bodies, stretches);
          });
      flockmates.Steer(bits, first, drives + first);
      left &= ~bits;
    }
  }
  return rationed;
}

}  // namespace

void SteerFlocksWide(const Tick& tick) {
  World& world = tick.world;
  Mate* mates = tick.scratch.mates.Overwrite(world.agents.size());
  tick.ForEachBatch([&](RowRange batch) { ListMates(world.agents, batch, mates); });
  Drive* drives = world.agents.drives.Edit();
  std::atomic<bool> rationed = false;
  tick.ForEachBatch([&](RowRange batch) {
    if (SteerBatch(world, mates, batch, drives)) rationed = true;
  });
  world.piled_up |= rationed;
}

}  // namespace throng::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace throng::internal {

HWY_EXPORT(SteerFlocksWide);

void SteerFlocks(const Tick& tick) {
  if (tick.world.agents.has_goals() && !tick.world.flocks->empty())
    THRONG_DISPATCH(tick.simd, SteerFlocksWide)(tick);
}

}  // namespace throng::internal
#endif
