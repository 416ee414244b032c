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
      : rules_(rules),
        mates_(mates),
        heading_(LoadQuad(mates + first).a, LoadQuad(mates + first).b),
        position_(position) {}

  HWY_INLINE void Scan(Mask lanes, const Body* bodies, std::span<const Stretch> stretches) {
    const size_t close_radii = rules_.close_radii().size();
    close_radii == 0   ? ScanWith<0>(lanes, bodies, stretches)
    : close_radii == 1 ? ScanWith<1>(lanes, bodies, stretches)
                       : ScanWith<kMaxCloseRadii>(lanes, bodies, stretches);
  }

  // `drives` is this vector's.
  HWY_INLINE void Steer(Mask members, Row first, Drive* drives) const {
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
    for (uint32_t left = Bits(members); left != 0; left &= left - 1) {
      const int lane = std::countr_zero(left);
      urges.Put(lane, rules_.Urge(boids[lane], close[lane]));
    }
    Vec2s urge = urges.All();
    // An urge from dead astern has no side to turn the heading to, so it turns right.
    Set((Cross(heading_, urge) == 0) & (Dot(heading_, urge) < 0), urge, urge + Left(urge));
    const Vec2s way = heading_ + urge;
    Drives drive = LoadRecords(drives);
    Set(members, drive.desired_velocity,
        OrZero(LengthSquared(way) > Square(kTiny), Normalized(way) * rules_.flock().speed));
    Store(drive, drives);
  }

 private:
  // A sum starts at +0 and so never becomes -0. Adding +0 for a stranger then changes no bit of it.
  template <size_t kCloseRadii>
  HWY_INLINE void ScanWith(Mask lanes, const Body* bodies, std::span<const Stretch> stretches) {
    const Flock& flock = rules_.flock();
    const Floats reach_squared = Select(lanes, flock.neighbor_radius * flock.neighbor_radius, -1);
    float per_radius[kMaxCloseRadii] = {};
    for (size_t i = 0; i < rules_.close_radii().size(); ++i)
      per_radius[i] = 1 / rules_.close_radii()[i];
    const Mate* const mates = mates_;
    const FlockId id = flock.id;
    const Vec2s position = position_;
    // In registers, which members would not be.
    Ints count = 0;
    Vec2s offsets{};
    Vec2s headings{};
    Vec2s away[kMaxCloseRadii] = {};
    for (const Stretch& stretch : stretches) {
      for (Row row = stretch.rows.begin, end = stretch.rows.end; row < end; ++row) {
        if (mates[row].flock != id) continue;
        const Vec2s apart = bodies[row].position - position;
        const Floats squared = LengthSquared(apart);
        const Mask mate = squared <= reach_squared;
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
  const Mate* mates_;
  const Vec2s heading_;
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
      const Mask members = FirstLanes(batch.end - first) & (flock == rules.flock().id);
      const uint32_t bits = Bits(members);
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
      flockmates.Steer(members, first, drives + first);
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
