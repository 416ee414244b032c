// Reynolds' boids. One pass over each agent's flockmates makes the sums that all behaviours work
// from. They are added in the order of the table, so they are the same bits whichever lanes share a
// scan.

#include "step/intent/flocking.h"

#include <atomic>
#include <bit>
#include <optional>

#include "base/parallel_edit.h"
#include "base/set_bits.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "step/intent/flocking.cc"
#include "hwy/foreach_target.h"
// Once for each instruction set, so after foreach_target.h:
#include "agents/records-inl.h"
#include "step/broadphase/candidates-inl.h"

HWY_BEFORE_NAMESPACE();
namespace throng::internal::HWY_NAMESPACE {
namespace {

// What one vector of agents sees of one flock.
class Flockmates {
 public:
  HWY_INLINE Flockmates(const FlockRules& rules, const Flockmate* mates, Row first, Vec2s position,
                        std::optional<float> level_reach)
      : rules_(rules),
        mates_(mates),
        level_reach_(level_reach),
        level_(LoadQuad(mates + first).d),
        heading_(LoadQuad(mates + first).a, LoadQuad(mates + first).b),
        position_(position) {}

  HWY_INLINE void Scan(Mask lanes, const Body* bodies, std::span<const CandidateRun> runs) {
    const size_t close_radii = rules_.close_radii().size();
    level_reach_       ? ScanWith<kMaxCloseRadii, true>(lanes, bodies, runs)
    : close_radii == 0 ? ScanWith<0>(lanes, bodies, runs)
    : close_radii == 1 ? ScanWith<1>(lanes, bodies, runs)
                       : ScanWith<kMaxCloseRadii>(lanes, bodies, runs);
  }

  // `steering` is this vector's.
  HWY_INLINE void Steer(Mask members, Row first, SteeringInput* steering) const {
    const Floats share = Inverse(count_);
    const LaneArray position(position_);
    const LaneArray to_center(offsets_ * share);
    const LaneArray heading(headings_ * share);
    const LaneArray away[] = {LaneArray(away_[0]), LaneArray(away_[1]), LaneArray(away_[2]),
                              LaneArray(away_[3])};
    float count[kLanes];
    Store(count_, count);
    Boid boids[kLanes];
    FlockRules::CloseSums close[kLanes];
    for (uint32_t lane = 0; lane < kLanes; ++lane) {
      boids[lane] = {.position = position.Get(lane),
                     .heading = mates_[first + lane].heading,
                     .neighbor_radius = rules_.flock().neighbor_radius,
                     .flockmates = static_cast<int>(count[lane]),
                     .to_center = to_center.Get(lane),
                     .mean_heading = heading.Get(lane)};
      for (size_t i = 0; i < rules_.close_radii().size(); ++i) close[lane][i] = away[i].Get(lane);
    }
    LaneArray urges(Vec2s{});
    for (const uint32_t lane : SetBits(Bits(members))) {
      urges.Put(lane, rules_.Urge(boids[lane], close[lane]));
    }
    Vec2s urge = urges.All();
    // An urge from dead astern has no side to turn the heading to, so it turns right.
    Set((Cross(heading_, urge) == 0) & (Dot(heading_, urge) < 0), urge, urge + Left(urge));
    const Vec2s way = heading_ + urge;
    SteeringInputs input = LoadRecords(steering);
    Set(members, input.desired_velocity,
        OrZero(LengthSquared(way) > Square(kTiny), Normalized(way) * rules_.flock().speed));
    Store(input, steering);
  }

 private:
  // A sum starts at +0 and so never becomes -0. Adding +0 for one out of range then changes no bit
  // of it.
  template <size_t kCloseRadii, bool kLeveled = false>
  HWY_INLINE void ScanWith(Mask lanes, const Body* bodies, std::span<const CandidateRun> runs) {
    const Flock& flock = rules_.flock();
    const Floats reach_squared = Select(lanes, flock.neighbor_radius * flock.neighbor_radius, -1);
    float per_radius[kMaxCloseRadii] = {};
    for (size_t i = 0; i < rules_.close_radii().size(); ++i)
      per_radius[i] = 1 / rules_.close_radii()[i];
    const Flockmate* const mates = mates_;
    const FlockId id = flock.id;
    const Vec2s position = position_;
    // In registers, which members would not be.
    Ints count = 0;
    Vec2s offsets{};
    Vec2s headings{};
    Vec2s away[kMaxCloseRadii] = {};
    for (const CandidateRun& run : runs) {
      for (Row row = run.rows.begin, end = run.rows.end; row < end; ++row) {
        if (mates[row].flock != id) continue;
        const Vec2s apart = bodies[row].position - position;
        const Floats squared = LengthSquared(apart);
        Mask mate = squared <= reach_squared;
        if (kLeveled) mate = mate & (Abs(level_ - mates[row].level) < *level_reach_);
        const Vec2s offset = OrZero(mate, apart);
        count = count - AllOnesWhere(mate);
        offsets = offsets + offset;
        headings = headings + OrZero(mate, mates[row].heading);
        // The offset times this is a unit vector that fades to nothing at the radius.
        const Floats per_distance = Inverse(Sqrt(squared));
        for (size_t i = 0; i < kCloseRadii; ++i)
          away[i] = away[i] - offset * Max(per_distance - per_radius[i], 0);
      }
    }
    // Each has counted itself.
    Set(lanes, count_, ToFloats(Max(count - 1, Ints(0))));
    Set(lanes & (count > 1), headings_, headings - heading_);
    Set(lanes, offsets_, offsets);
    for (size_t i = 0; i < kCloseRadii; ++i) Set(lanes, away_[i], away[i]);
  }

  const FlockRules& rules_;
  const Flockmate* mates_;
  const std::optional<float> level_reach_;  // Empty if all agents are on one level.
  const Floats level_;
  const Vec2s heading_;
  const Vec2s position_;
  Floats count_{};
  Vec2s offsets_{};
  Vec2s headings_{};
  Vec2s away_[kMaxCloseRadii] = {};
};

void ListMates(const AgentTable& agents, RowRange batch, Flockmate* mates) {
  for (Row first = batch.begin; first < batch.end; first += kLanes) {
    const Vec2s velocity = LoadRecords(&agents.motions[first]).velocity;
    const Vec2s heading = Select(LengthSquared(velocity) > kTiny, Normalized(velocity), Vec2s());
    const Ints flock = Where(LoadRecords(&agents.goals[first]).Is(IntentKind::kFlock),
                             LoadRecords(&agents.progresses[first]).order);
    const Floats level = agents.has_levels() ? LoadLevels(&agents.footings[first]) : 0;
    StoreQuad({heading.x, heading.y, FromBits(flock), level}, mates + first);
  }
}

// Returns whether some agent had more candidates than the limit.
bool SteerBatch(const Floors& floors, const FlockList& flocks, const AgentTable& agents,
                const Grid& grid, uint32_t max_flockmates, const Flockmate* mates, RowRange batch,
                SteeringInput* steering) {
  const Body* bodies = agents.bodies.data();
  CandidateFinder finder(agents, grid, batch.begin, Scope::kAllRows, OverCap::kTrim);
  bool rationed = false;
  for (Row first = batch.begin; first < batch.end; first += kLanes) {
    const Ints flock = BitsOf(LoadQuad(mates + first).c);
    const Vec2s position = LoadRecords(bodies + first).position;
    for (uint32_t left = Bits(FirstLanes(batch.end - first) & (flock != 0)); left != 0;) {
      const FlockRules& rules = *FindFlock(flocks, mates[first + std::countr_zero(left)].flock);
      const Mask members = FirstLanes(batch.end - first) & (flock == rules.flock().id);
      const uint32_t bits = Bits(members);
      Flockmates flockmates(rules, mates, first, position,
                            agents.has_levels() ? std::optional(floors.reach) : std::nullopt);
      const Search search{rules.flock().neighbor_radius, max_flockmates + 1};
      finder.Rewind(first);
      finder.ForEachGroup(
          {first, first + static_cast<Row>(std::bit_width(bits))}, position,
          [&](const Tier& /*own*/, const Tier& /*other*/) { return search; },
          [&](Mask lanes, const Tier& /*own*/, std::span<const CandidateRun> runs) HWY_ATTR {
            if (!Any(lanes & members)) return;
            rationed |= finder.trimmed();
            flockmates.Scan(lanes & members, bodies, runs);
          });
      flockmates.Steer(members, first, steering + first);
      left &= ~bits;
    }
  }
  return rationed;
}

}  // namespace

bool SteerFlocksWide(const StepContext& step, const FlockList& flocks, const Grid& grid,
                     const Limits& limits, AgentTable& agents, Column<Flockmate>& scratch) {
  Flockmate* mates = scratch.Overwrite(agents.size());
  step.ForEachBatch(agents.size(), [&](RowRange batch) { ListMates(agents, batch, mates); });
  SteeringInput* steering = EditInParallel(step.workers, agents.steering);
  std::atomic<bool> rationed = false;
  step.ForEachBatch(agents.size(), [&](RowRange batch) {
    if (SteerBatch(step.floors, flocks, agents, grid, limits.max_flockmates, mates, batch,
                   steering))
      rationed = true;
  });
  return rationed;
}

}  // namespace throng::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace throng::internal {

HWY_EXPORT(SteerFlocksWide);

bool SteerFlocks(const StepContext& step, const FlockList& flocks, const Grid& grid,
                 const Limits& limits, AgentTable& agents, Column<Flockmate>& scratch) {
  THRONG_ASSERT(agents.has_goals());
  return THRONG_DISPATCH(step.simd, SteerFlocksWide)(step, flocks, grid, limits, agents, scratch);
}

}  // namespace throng::internal
#endif
