// Local avoidance, in two parts. The first is predictive steering, in the family of Reynolds'
// unaligned collision avoidance: an agent sidesteps and brakes by the time to each collision, and
// its velocity is smoothed towards the result. The second projects that velocity onto a half-plane
// for each close neighbour, which limits how fast it closes the gap. That part is what keeps a
// pushing crowd from collapsing: two solver iterations cannot.

#include "step/avoid/steering.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "step/avoid/steering.cc"
#include "hwy/foreach_target.h"
// Once for each instruction set, so after foreach_target.h:
#include "step/avoid/right_of_way-inl.h"
#include "step/avoid/wall_lookahead-inl.h"

HWY_BEFORE_NAMESPACE();
namespace throng::internal::HWY_NAMESPACE {
namespace {

// Two agents are on course to collide if they would pass within this many summed radii.
constexpr float kMissMargin = 1.05F;

// An agent predicts with its desired velocity, and this share of its real one. With the real one
// alone it stops swerving as soon as the swerve works, and weaves.
constexpr float kOwnVelocity = 0.3F;

// A pair set to miss by less than this share of their summed radii both keep right. Without it an
// exact head-on pair picks sides by rounding, and dances.
constexpr float kKeepRightBias = 0.25F;

// More of the same against one that is coming the other way, so that opposing crowds form two
// lanes and not many that end in each other.
constexpr float kOncomingBias = 0.3F;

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

// Cosine of the widest angle between two headings that are the same flow, or opposite ones.
constexpr float kSameFlow = 0.5F;

// An agent is in a standoff below this share of its speed, facing one that wants the other way
// within this many summed radii. It then stops pressing, and sidesteps by this many lateral speeds.
constexpr float kHalted = 0.2F;
constexpr float kStandoffReach = 2.0F;
constexpr float kStandoffSidestep = 2.2F;

// Agents close in to this share of the minimum spacing, so that the solver has something to push
// with and a crowd can shear.
constexpr float kSoftSpacing = 0.985F;

// The share of the minimum spacing that no velocity may take a pair inside. Too near the soft one,
// and a crowd sets solid; too far, and it is crushed.
constexpr float kHardSpacing = 0.968F;

// The same for an agent without avoidance, which has no use for the give, and shivers in it.
constexpr float kRigidSpacing = 0.99F;

// How much of a neighbour's velocity an agent counts on when following it. With none, a convoy
// cannot keep its pace; with all, it piles up when the front stops.
constexpr float kSoftTrust = 0.85F;

// The share of the room before the hard spacing that an agent takes in one step. The other may be
// taking some too.
constexpr float kHardShare = 0.75F;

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

// How fast an agent may close on one neighbour.
struct ClosingLimit {
  Vec2s toward;
  Floats soft;
  Floats hard;
};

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
class Steering {
 public:
  HWY_INLINE Steering(const StepContext& step, const AgentTable& agents, Row first)
      : settings_(step.settings),
        agents_(agents),
        seconds_(step.seconds),
        has_stances_(step.has_stances),
        self_(CountFrom(first)),
        body_(LoadRecords(&agents_.bodies[first])),
        motion_(LoadRecords(&agents_.motions[first])),
        primary_partner_(LoadRecords(&agents_.constraints[first]).partner),
        free_(~motion_.Has(Motion::kDirect)),
        unsmoothed_(AreUnsmoothed(motion_, agents.drives, first)) {
    const SteeringInputs input = LoadRecords(&agents_.steering[first]);
    const ContactSummaries contacts = LoadRecords(&agents_.contacts[first]);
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

  HWY_INLINE void ConsiderNeighbors(const Row* rows) {
    PrefetchAhead(rows, size_t{kLanes} * settings_.maximum_neighbors);
    // Nothing that it sees makes an agent move which neither does nor wants to.
    if (!Any(top_speed_ > 0)) return;
    for (int rank = 0; rank < settings_.maximum_neighbors; ++rank, rows += kLanes) {
      const Mask present = Load(rows) != self_;
      if (!Any(present)) break;
      Consider(present, FetchRecords(agents_.bodies.data(), rows),
               FetchRecords(agents_.motions.data(), rows), rows);
    }
  }

  // An agent that has been stopped by one who wants the other way stops pressing and turns hard
  // right. That is what unlocks two crowds that have filled a passage from both ends.
  HWY_INLINE void ConsiderStandoff(const Row* rows) {
    const Floats halt = Saturate(1 - Dot(heading_, motion_.velocity) * per_speed_ * (1 / kHalted));
    const Mask halted = (pressure_ > 0) & (halt > 0) & (weight_ > 0);
    if (!Any(halted)) return;
    for (int rank = 0; rank < settings_.maximum_neighbors; ++rank, rows += kLanes) {
      const Bodies other = FetchRecords(agents_.bodies.data(), rows);
      const Vec2s offset = other.position - body_.position;
      const Vec2s theirs = FetchRecords(agents_.steering.data(), rows).desired_velocity;
      const Floats against = -Dot(heading_, theirs);
      Mask facing =
          halted & (Dot(heading_, offset) > 0) & (against > 0) &
          (Square(against) > LengthSquared(theirs) * Square(kSameFlow)) &
          (LengthSquared(offset) < Square((body_.radius + other.radius) * kStandoffReach));
      // One that is only getting back to its place is not trying to pass.
      if (agents_.has_goals() && Any(facing)) {
        const Goals goal = FetchRecords(agents_.goals.data(), rows);
        facing = facing &
                 ~(goal.Is(Fact::kArrivalReported) & (LengthSquared(goal.target - other.position) <
                                                      Square(other.radius * kStandoffReach)));
      }
      Set(facing, standoff_, halt);
    }
  }

  HWY_INLINE void ConsiderWalls(const WallColumns& walls, Row first, Mask lanes) {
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
    const WallsSeen seen = LookForWalls(
        walls.index, lanes, {body_.position, ClearanceOf(body_.radius, walls.inset), body_.mass},
        WallFilter(agents_.filters, agents_.footings, first), heading_,
        Select(weight_ > 0, sight, 0), leeway, walls.lists + NearWalls::ListAt(first));
    Store(leeway, walls.leeways + first);
    Store(seen.gap, walls.gaps + first);
    wall_limit_ = {.toward = -seen.normal, .soft = Max(seen.gap, 0) / seconds_};

    // Keeping to the chosen side stops it dithering where the nearer end changes, as at a corner.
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

  // `response` is the share of the way to the target that smoothing goes in this step.
  HWY_INLINE Vec2s Velocity(float response) const {
    const Vec2s target = Target();
    const Vec2s smoothed = motion_.velocity + (target - motion_.velocity) * response;
    const Vec2s velocity = WithinLimits(Select(unsmoothed_, target, smoothed));
    const Mask resting =
        (speed_ == 0) & (Length(velocity) * seconds_ < body_.radius * kRestingStep);
    return Select(resting, Vec2s(), velocity);
  }

 private:
  HWY_INLINE void Consider(Mask present, const Bodies& other, const Motions& other_motion,
                           const Row* rows) {
    const RightOfWay way(body_.mass, motion_, other.mass, other_motion,
                         settings_.dominant_mass_ratio_threshold, has_stances_);
    const Vec2s offset = other.position - body_.position;
    const Floats radii = body_.radius + other.radius;
    const Floats other_speed_squared = LengthSquared(other_motion.velocity);
    Mask avoids = present & way.avoids();
    if (has_stances_)
      avoids = avoids & (other_motion.slot != target_slot_) & ~(closing_in_ & way.gives_way);
    const Mask ahead = avoids & (Dot(heading_, offset) > 0);

    const Floats pace = Dot(heading_, other_motion.velocity);
    TimeToCollision(ahead, offset, radii, other_motion.velocity, pace);

    const Mask leader =
        ahead & (pace > 0) & (Square(pace) > other_speed_squared * Square(kSameFlow));
    Set(leader, leaders_drift_, leaders_drift_ + Cross(heading_, other_motion.velocity));
    Set(leader, leaders_, leaders_ + 1);

    // The rest matters only up close, which most ranks are not. No limit binds across a wider gap.
    const Floats preferred = radii * settings_.preferred_separation_multiplier;
    const Floats closing =
        top_speed_ * (1 / kHardShare) + Abs(other_motion.velocity.x) + Abs(other_motion.velocity.y);
    const Floats distance_squared = LengthSquared(offset);
    const Mask close =
        present & (distance_squared < Square(Max(preferred, radii + closing * seconds_)));
    if (!Any(close)) return;

    const Floats distance = Sqrt(distance_squared);
    const Vec2s toward = offset * Inverse(distance);
    const Floats crowding = Min((preferred - distance) * Inverse(preferred - radii), 1);
    Set(close & avoids & (distance < preferred), separation_, separation_ - toward * crowding);

    const Mask yields = close & free_ & way.yields();
    Mask nudges = yields & ~way.takes_all & (distance < radii) & (other_speed_squared == 0);
    if (Any(nudges)) {
      const Vec2s wanted = FetchRecords(agents_.steering.data(), rows).desired_velocity;
      nudges = nudges & (LengthSquared(wanted) == 0);
    }
    LimitClosing(yields, toward, distance, Select(nudges, radii * kNudge, radii), other_motion);
  }

  // Goes by the closest approach, if this agent had its way and the other went on as it is.
  // `pace` is the other's speed along this agent's heading.
  HWY_INLINE void TimeToCollision(Mask ahead, Vec2s offset, Floats radii, Vec2s other_velocity,
                                  Floats pace) {
    // The lengths here are all times the relative speed, which saves taking its root.
    const Vec2s relative = expected_ - other_velocity;
    const Floats speed_squared = LengthSquared(relative);
    const Floats to_closest = Dot(relative, offset);
    const Floats miss = Cross(relative, offset);
    const Floats radii_squared = Square(radii) * speed_squared;
    const Floats slack = radii_squared * (kMissMargin * kMissMargin) - Square(miss);
    const Floats per_horizon = per_prediction_time_ / Max(speed_squared, kTiny);
    const Floats urgency = Saturate(1 - (to_closest - Sqrt(Max(slack, 0))) * per_horizon);
    const Mask threat = ahead & (to_closest > 0) & (slack > 0);
    const Floats bias = Saturate(-pace * per_speed_) * kOncomingBias + kKeepRightBias;
    const Mask keep_right = (miss > 0) | (Square(miss) < radii_squared * Square(bias));
    Set(threat, sidestep_, sidestep_ + Select(keep_right, -urgency, urgency));
    Set(threat, urgency_, Max(urgency_, urgency));
  }

  HWY_INLINE void LimitClosing(Mask yields, Vec2s toward, Floats distance, Floats radii,
                               const Motions& other) {
    const Floats spacing = radii * settings_.minimum_spacing_ratio;
    const Floats receding = Dot(toward, other.velocity);
    const Floats soft =
        Max((distance - spacing * kSoftSpacing) * per_second_ + receding * kSoftTrust, 0);
    const Floats room = distance - spacing * Select(weight_ > 0, kHardSpacing, kRigidSpacing);
    const Floats hard = Max(room * per_second_ + Max(receding, 0), 0) * kHardShare;
    const Mask binds = yields & (Min(soft, hard) < top_speed_);
    limits_[limit_count_] = {toward, Select(binds, soft, kHuge), Select(binds, hard, kHuge)};
    limit_count_ += Any(binds);
    const Mask held = binds & (other.slot == primary_partner_);
    Set(held, primary_limit_.toward, toward);
    Set(held, primary_limit_.soft, soft);
  }

  HWY_INLINE Vec2s Target() const {
    const Floats forward =
        (1 - pressure_ * settings_.contact_slowdown) * (1 - urgency_ * Min(weight_, 1) * kBraking) -
        standoff_ * Min(weight_, 1);
    const Floats sidestep =
        Clamp(sidestep_, -1, 1) - pressure_ * kPressureSidestep - standoff_ * kStandoffSidestep;
    const Floats flow = leaders_drift_ * Inverse(leaders_) * settings_.lateral_flow_following;
    const Floats leftward = (sidestep * settings_.lateral_speed_ratio * speed_ + flow) * weight_;
    const Vec2s apart = ClampLength(separation_, 1) * (weight_ * settings_.separation_speed_ratio);
    const Vec2s target =
        desired_ * forward + Left(heading_) * leftward + (apart + wall_turn_) * speed_;
    return ClampLength(target, speed_);
  }

  HWY_INLINE static Vec2s SlideAlong(const ClosingLimit& limit, Vec2s velocity) {
    const Floats excess = Dot(velocity, limit.toward) - limit.soft;
    return Select(excess > 0, velocity - limit.toward * excess, velocity);
  }

  // Sliding along one limit can lead into another, so the last word is a slowdown that keeps all
  // the hard ones. Of the slides, the primary constraint's comes last, so it is the one that holds.
  HWY_INLINE Vec2s WithinLimits(Vec2s velocity) const {
    const std::span limits(limits_, limit_count_);
    Mask limited{};
    for (const ClosingLimit& limit : limits) {
      velocity = SlideAlong(limit, velocity);
      limited = limited | (limit.soft < kHuge);
    }
    velocity = SlideAlong(primary_limit_, velocity);
    Set(limited, velocity, SlideAlong(wall_limit_, velocity));
    Floats scale = 1;
    for (const ClosingLimit& limit : limits) {
      const Floats closing = Dot(velocity, limit.toward);
      Set(closing > limit.hard, scale, Min(scale, limit.hard * Inverse(closing)));
    }
    return velocity * scale;
  }

  const Settings& settings_;
  const AgentTable& agents_;
  const float seconds_;
  const bool has_stances_;
  const float per_second_ = 1 / seconds_;
  const float per_prediction_time_ = 1 / settings_.collision_prediction_time;
  const Ints self_;
  const Bodies body_;
  const Motions motion_;
  const Ints primary_partner_;
  const Mask free_;  // Not under direct control.
  const Mask unsmoothed_;
  Ints target_slot_ = kNoSlot;  // Of the agent that it pursues.
  Mask closing_in_{};           // On that target, by a way of its own round those that stand firm.
  Vec2s desired_{};
  Vec2s expected_{};  // The velocity that it predicts with.
  Vec2s heading_{};
  Floats speed_{};
  Floats per_speed_{};
  Floats top_speed_{};
  Floats weight_{};
  Floats pressure_{};

  Floats sidestep_{};  // Positive is left.
  Floats urgency_{};
  Floats standoff_{};
  Vec2s separation_{};
  Floats leaders_drift_{};
  Floats leaders_{};
  Vec2s wall_turn_{};
  ClosingLimit wall_limit_{};
  ClosingLimit primary_limit_{};
  size_t limit_count_ = 0;
  ClosingLimit limits_[kMaxNeighbors];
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
  const auto steer = [&](RowRange batch) HWY_ATTR {
    for (Row first = batch.begin; first < batch.end; first += kLanes) {
      Steering steering(step, agents, first);
      steering.ConsiderNeighbors(neighbors.OfVector(first));
      steering.ConsiderStandoff(neighbors.OfVector(first));
      if (has_walls) steering.ConsiderWalls(walls, first, FirstLanes(batch.end - first));
      const Vec2s velocity = steering.Velocity(response);
      Store(velocity.x, x + first);
      Store(velocity.y, y + first);
    }
  };
  step.ForEachBatch(rows, steer, [&](RowRange asleep) {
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
