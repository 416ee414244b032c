// Local avoidance by predictive steering, in the family of Reynolds' unaligned collision avoidance:
// an agent sidesteps and brakes by the time to each collision, and its velocity is smoothed towards
// the result. That velocity is then kept within the closing limits.

#include "step/avoid/steering.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "step/avoid/steering.cc"
#include "hwy/foreach_target.h"
// Once for each instruction set, so after foreach_target.h:
#include "simd/tile-inl.h"
#include "step/avoid/closing_limits-inl.h"
#include "step/avoid/prediction-inl.h"
#include "step/avoid/wall_lookahead-inl.h"

HWY_BEFORE_NAMESPACE();
namespace throng::internal::HWY_NAMESPACE {
namespace {

// Share of its speed that an agent gives up for a collision that is due now. Hard braking jams.
constexpr float kBraking = 0.05F;

// The same for the part of its speed that leads into a wall, which cannot step aside.
constexpr float kWallBraking = 0.5F;

// Sidestep along a wall, in lateral speeds. It must outweigh the pull back towards a goal behind
// the wall, or the agent stalls short of the end.
constexpr float kWallSidestep = 1.4F;

// Sidestep to the right at full contact pressure, in lateral speeds. It turns a deadlock into a
// roundabout.
constexpr float kPressureSidestep = 1.3F;

// An agent is in a standoff below this share of its speed, facing one that wants the other way
// within this many summed radii. It then stops pressing, and sidesteps by this many lateral speeds.
constexpr float kHalted = 0.2F;
constexpr float kStandoffReach = 2.0F;
constexpr float kStandoffSidestep = 2.2F;

// Against an idle agent both spacings shrink to this share, which pushes it aside at a useful pace.
constexpr float kNudge = 0.95F;

// How long an agent keeps its side of an obstacle after last seeing it, in prediction times.
constexpr float kSideMemory = 1.25F;

// The share of its heading that must lead the other way for an agent to give up that side.
constexpr float kWrongWay = 0.15F;

// It gives it up only at this urgency or more, or it would do so whenever it set off from rest.
constexpr float kCloseToWall = 0.5F;

// It looks for walls only up to this many radii short of its target, so that it can stop beside
// one.
constexpr float kRoomAtTarget = 1.5F;

// The furthest that an agent looks for walls, in radii. It bounds the work for a very fast one.
constexpr float kMaxWallSight = 100;

// In radii. It bounds how far the solver moves an agent in any but a crushed crowd.
constexpr float kSolverLeeway = 0.5F;

// A step shorter than this many radii is rest. Smoothing alone would decay into slow denormals.
constexpr float kRestingStep = 1e-6F;

// What ConsiderWalls reads and writes.
struct WallColumns {
  const SpatialIndex<Wall>& index;
  float inset;
  const float* old_sides;
  float* sides;
  float* leeways;
  float* gaps;
  uint32_t* lists;
};

// One vector of agents.
template <bool kPeers>
class Steering {
 public:
  HWY_INLINE Steering(const StepContext& step, const AgentTable& agents,
                      const RecordOffset* neighbors, Row first)
      : step_(step),
        settings_(step.settings),
        neighbors_(neighbors),
        first_(first),
        agents_(agents),
        seconds_(step.seconds),
        has_stances_(!kPeers && step.has_stances),
        self_(OffsetsFrom(first)),
        body_(LoadRecords(&agents_.bodies[first])),
        motion_(LoadRecords(&agents_.motions[first])),
        free_(~(kPeers ? Mask{} : motion_.Has(Motion::kDirect))),
        unsmoothed_(AreUnsmoothed(motion_, agents.locomotions, first)) {
    const SteeringInputs input = LoadRecords(&agents_.steering[first]);
    const ContactSummaries contacts = LoadRecords(&agents_.contacts[first]);
    primary_partner_ = contacts.partner;
    desired_ = input.desired_velocity;
    expected_ = desired_ + (motion_.velocity - desired_) * kOwnVelocity;
    speed_ = Length(desired_);
    per_speed_ = Inverse(speed_);
    heading_ = desired_ * per_speed_;
    top_speed_ = Max(speed_, Length(motion_.velocity));
    // A player who has clicked on a place has no keys to steer round a bystander with.
    Mask avoids = free_;
    if (Any(~free_) && agents_.has_goals()) {
      avoids = avoids |
               LoadRecords(&agents_.goals[first]).Is(IntentKind::kDestination, IntentKind::kFollow);
    }
    weight_ = Select(avoids, input.avoidance_weight, 0);
    if (has_stances_ && agents_.has_goals() && !agents_.quarries.empty()) {
      const Goals goal = LoadRecords(&agents_.goals[first]);
      Set(goal.Is(Fact::kPursues), target_slot_, LoadTargetSlots(&agents_.quarries[first]));
      closing_in_ = goal.Is(Fact::kPursues) & goal.Is(Aim::kOwnPlace);
    }
    const Floats blocking =
        ToFloats(ShiftRight<ContactSummary::kBlockingShift>(contacts.tally) & 0xFF);
    const Floats crowding = Min(blocking / settings_.contacts_for_maximum_slowdown, 1);
    pressure_ = Select(free_, Max(crowding, contacts.forward_penetration), 0);
  }

  HWY_INLINE void LookAround() {
    PrefetchAhead(neighbors_, kLanes * NeighborLists::kUsualRanks);
    // Nothing that it sees makes an agent move which neither does nor wants to.
    if (!Any(top_speed_ > 0)) return;
    const Observer observer{self_,        body_,      motion_, top_speed_ * (seconds_ / kHardShare),
                            target_slot_, closing_in_};
    sight_ = Look<kPeers>(step_, agents_, observer, neighbors_, sightings_);
    Predict<kPeers>({heading_, expected_, per_speed_}, settings_.collision_prediction_time,
                    {sightings_, sight_.ranks}, prediction_);
  }

  HWY_INLINE void ConsiderCloseNeighbors() {
    for (const uint32_t rank : SetBits(sight_.close_ranks))
      KeepClear(sightings_[rank], NeighborsOfRank(rank));
    ConsiderStandoff({sightings_, sight_.ranks});
  }

  HWY_INLINE void ConsiderWalls(const WallColumns& walls, WallShortlist& shortlist, Row end) {
    const Row first = first_;
    const Mask lanes = FirstLanes(end - first);
    Floats sight = Min(speed_ * settings_.collision_prediction_time, body_.radius * kMaxWallSight);
    if (agents_.has_goals()) {
      // A wall at or beyond where it is going is not in its way.
      const Goals goal = LoadRecords(&agents_.goals[first]);
      const Floats to_go =
          Max(Length(goal.target - body_.position) - body_.radius * kRoomAtTarget, 0);
      Set(goal.Is(IntentKind::kDestination, IntentKind::kFollow), sight, Min(sight, to_go));
    }
    const Floats leeway = Min(top_speed_ * seconds_, body_.radius * kMaxWallSight) +
                          body_.radius * (settings_.contact_skin_ratio + kSolverLeeway);
    const WallsSeen seen =
        WallLookahead(walls.index, body_.position, ClearanceOf(body_.radius, walls.inset), heading_,
                      Select(weight_ > 0, sight, 0), leeway)
            .Look(shortlist, lanes, WallFilter(agents_, step_.stats.all_collide(), first),
                  walls.lists + NearWalls::ListAt(first));
    Store(leeway, walls.leeways + first);
    Store(seen.gap, walls.gaps + first);
    limits_.SetWall(-seen.normal, Max(seen.gap, 0) / seconds_);

    // Keeping to the chosen side stops it dithering where the nearer end changes, as at a corner.
    PrefetchAhead(walls.old_sides + first);
    const Floats kept = Load(walls.old_sides + first);
    const Vec2s normal = seen.ahead.normal;
    Floats side = Select(kept == 0, seen.ahead.side, Select(kept > 0, 1, Floats(-1)));
    // A side that has only led it away from its heading, until the two cancel, was the wrong one.
    const Mask balked = (LengthSquared(motion_.velocity) < Square(speed_ * kHalted)) &
                        (seen.ahead.urgency > kCloseToWall) &
                        (Dot(heading_, Left(normal)) * side > kWrongWay);
    Set(balked, side, -side);
    const Floats memory =
        Select(seen.ahead.urgency > 0, settings_.collision_prediction_time * kSideMemory,
               Max(Abs(kept) - seconds_, 0));
    Store(Select(memory > 0, side * memory, 0), walls.sides + first);

    const Floats head_on = Max(-Dot(heading_, normal), 0) * Square(seen.ahead.urgency);
    wall_turn_ =
        normal * (head_on * Min(weight_, 1) * kWallBraking) -
        Left(normal) * (side * head_on * weight_ * (settings_.lateral_speed_ratio * kWallSidestep));
  }

  HWY_INLINE void Aim() {
    const Floats forward = (1 - pressure_ * settings_.contact_slowdown) *
                               (1 - prediction_.urgency * Min(weight_, 1) * kBraking) -
                           standoff_ * Min(weight_, 1);
    const Floats sidestep = Clamp(prediction_.sidestep, -1, 1) - pressure_ * kPressureSidestep -
                            standoff_ * kStandoffSidestep;
    const Floats flow = prediction_.drift * settings_.lateral_flow_following;
    const Floats leftward = (sidestep * settings_.lateral_speed_ratio * speed_ + flow) * weight_;
    const Vec2s apart = ClampLength(separation_, 1) * (weight_ * settings_.separation_speed_ratio);
    velocity_ = desired_ * forward + Left(heading_) * leftward + (apart + wall_turn_) * speed_;
  }

  // `response` is the share of the way to the target that smoothing goes in this step.
  HWY_INLINE void Smooth(float response) {
    const Vec2s target = ClampLength(velocity_, speed_);
    velocity_ =
        Select(unsmoothed_, target, motion_.velocity + (target - motion_.velocity) * response);
  }

  HWY_INLINE void Finish(bool has_walls, float* x, float* y) const {
    Vec2s velocity = limits_.Apply(velocity_, has_walls);
    if (Any(speed_ == 0))
      Set((speed_ == 0) & (Length(velocity) * seconds_ < body_.radius * kRestingStep), velocity,
          Vec2s{});
    Store(velocity.x, x + first_);
    Store(velocity.y, y + first_);
  }

 private:
  HWY_INLINE const RecordOffset* NeighborsOfRank(size_t rank) const {
    return neighbors_ + rank * kLanes;
  }

  HWY_INLINE RightOfWay WayAgainst(const Bodies& other, const Motions& motion) const {
    return RightOfWay::Between<kPeers>(step_, body_.mass, motion_, other.mass, motion);
  }

  HWY_INLINE void KeepClear(const Sighting& seen, const RecordOffset* others) {
    const Floats distance = Length(seen.offset);
    const Mask present = Load(others) != self_;
    const Motions motion = FetchRecords(agents_.motions.data(), others);
    const RightOfWay way = WayAgainst(FetchRecords(agents_.bodies.data(), others), motion);
    const Floats radii = seen.radii;
    const Floats preferred = radii * settings_.preferred_separation_multiplier;
    const Vec2s toward = seen.offset * Inverse(distance);
    const Floats crowding = Min((preferred - distance) * Inverse(preferred - radii), 1);
    separation_ =
        separation_ - OrZero((kPeers ? present : present & seen.avoided) & (distance < preferred),
                             toward * crowding);

    const Mask yields = present & free_ & way.yields();
    Mask nudges = yields & ~way.takes_all & (seen.speed_squared == 0);
    if (Any(nudges)) {
      const Vec2s wanted = FetchRecords(agents_.steering.data(), others).desired_velocity;
      nudges = nudges & (distance < radii) & (LengthSquared(wanted) == 0);
    }
    const Floats spacing = Select(nudges, radii * kNudge, radii) * settings_.minimum_spacing_ratio;
    const ClosingLimit limit =
        ClosingLimit::For(toward, distance, spacing, motion.velocity, weight_ > 0, per_second_);
    limits_.Add(yields & (Min(limit.soft, limit.hard) < top_speed_), limit,
                motion.slot == primary_partner_);
  }

  // An agent that has been stopped by one who wants the other way stops pressing and turns hard
  // right. That is what unlocks two crowds that have filled a passage from both ends.
  HWY_INLINE void ConsiderStandoff(std::span<const Sighting> seen) {
    const Floats halt = Saturate(1 - Dot(heading_, motion_.velocity) * per_speed_ * (1 / kHalted));
    const Mask halted = (pressure_ > 0) & (halt > 0) & (weight_ > 0);
    if (!Any(halted)) return;
    const auto is_in_front = [&](const Sighting& other) HWY_ATTR {
      return halted & (Dot(heading_, other.offset) > 0) &
             (LengthSquared(other.offset) < Square(other.radii * kStandoffReach));
    };
    uint32_t in_front = 0;
    for (size_t rank = 0; rank < seen.size(); ++rank)
      in_front |= uint32_t{Any(is_in_front(seen[rank]))} << rank;
    for (const uint32_t rank : SetBits(in_front)) {
      const RecordOffset* others = NeighborsOfRank(rank);
      const Vec2s theirs = FetchRecords(agents_.steering.data(), others).desired_velocity;
      const Floats against = -Dot(heading_, theirs);
      Mask facing = is_in_front(seen[rank]) & (against > 0) &
                    (Square(against) > LengthSquared(theirs) * Square(kSameFlow));
      // One that is only getting back to its place is not trying to pass.
      if (agents_.has_goals()) {
        const Bodies other = FetchRecords(agents_.bodies.data(), others);
        const Goals goal = FetchRecords(agents_.goals.data(), others);
        facing = facing &
                 ~(goal.Is(Fact::kArrivalReported) & (LengthSquared(goal.target - other.position) <
                                                      Square(other.radius * kStandoffReach)));
      }
      Set(facing, standoff_, halt);
    }
  }

  const StepContext& step_;
  const Settings& settings_;
  const RecordOffset* const neighbors_;
  const Row first_;
  const AgentTable& agents_;
  const float seconds_;
  const bool has_stances_;
  const float per_second_ = 1 / seconds_;
  const Ints self_;
  const Bodies body_;
  const Motions motion_;
  const Mask free_;  // Not under direct control.
  const Mask unsmoothed_;
  Ints target_slot_ = kNoSlot;  // Of the agent that it pursues.
  Mask closing_in_{};           // On that target, by a way of its own round those that stand firm.
  Ints primary_partner_;
  Vec2s desired_;
  Vec2s expected_;  // The velocity that it predicts with.
  Vec2s heading_{};
  Floats speed_{};
  Floats per_speed_{};
  Floats top_speed_{};
  Floats weight_{};
  Floats pressure_{};

  Sight sight_{};
  Sighting sightings_[kMaxNeighbors];
  Prediction prediction_{};
  Floats standoff_{};
  Vec2s separation_{};
  Vec2s wall_turn_{};
  Vec2s velocity_;
  ClosingLimits limits_;
};

}  // namespace

void SteerWide(const StepContext& step, const SpatialIndex<Wall>& index,
               const NeighborLists& neighbors, AgentTable& agents, SteeredVelocities& velocities,
               NearWalls& near_walls) {
  const size_t rows = agents.size();
  const bool has_walls = !index.items.empty();
  const size_t wall_rows = has_walls ? rows : 0;
  has_walls ? agents.Enable(Feature::kWalls) : agents.wall_sides.Drop();
  const Rewrite sides(agents.wall_sides, wall_rows);
  const WallColumns walls{
      .index = index,
      .inset = step.floors.inset,
      .old_sides = sides.before,
      .sides = sides.after,
      .leeways = near_walls.leeways.Overwrite(wall_rows),
      .gaps = near_walls.gaps.Overwrite(wall_rows),
      .lists = near_walls.lists.Overwrite(wall_rows * NearWalls::kRoomPerAgent)};
  float* const x = velocities.x.Overwrite(rows);
  float* const y = velocities.y.Overwrite(rows);
  const float response = step.response();
  const auto steer = [&]<bool kPeers>(std::bool_constant<kPeers>, RowRange batch) HWY_ATTR {
    WallShortlist shortlist(index);
    using Kernel = Steering<kPeers>;
    ForEachTile(
        batch.begin, batch.end,
        [&](Row first) HWY_ATTR { return Kernel(step, agents, neighbors.OfVector(first), first); },
        [&](Kernel& steering) HWY_ATTR { steering.LookAround(); },
        [&](Kernel& steering) HWY_ATTR { steering.ConsiderCloseNeighbors(); },
        [&](Kernel& steering) HWY_ATTR {
          if (has_walls) steering.ConsiderWalls(walls, shortlist, batch.end);
        },
        [&](Kernel& steering) HWY_ATTR { steering.Aim(); },
        [&](Kernel& steering) HWY_ATTR { steering.Smooth(response); },
        [&](Kernel& steering) HWY_ATTR { steering.Finish(has_walls, x, y); });
  };
  const auto awake = [&](RowRange batch) HWY_ATTR {
    step.all_are_peers ? steer(std::true_type(), batch) : steer(std::false_type(), batch);
  };
  step.ForEachBatch(rows, awake, [&](RowRange asleep) {
    std::fill_n(x + asleep.begin, asleep.size(), 0);
    std::fill_n(y + asleep.begin, asleep.size(), 0);
    if (!has_walls) return;
    sides.Keep(asleep.begin, asleep.end);
    walls.lists[NearWalls::ListAt(asleep.begin)] = 0;
  });
}

}  // namespace throng::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace throng::internal {

HWY_EXPORT(SteerWide);

void Steer(const StepContext& step, const SpatialIndex<Wall>& walls, const NeighborLists& neighbors,
           AgentTable& agents, SteeredVelocities& velocities, NearWalls& near_walls) {
  THRONG_DISPATCH(step.simd, SteerWide)(step, walls, neighbors, agents, velocities, near_walls);
}

}  // namespace throng::internal
#endif
