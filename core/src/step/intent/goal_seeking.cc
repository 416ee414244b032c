// The steering behaviours seek, arrive and leader following, with stuck detection. They turn
// destinations and leaders into desired velocities. arrival-inl.h says who counts as arrived.

#include "step/intent/goal_seeking.h"

#include "base/set_bits.h"
#include "query/raycast.h"
#include "step/intent/waypoints_and_leaders.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "step/intent/goal_seeking.cc"
#include "hwy/foreach_target.h"
// Once for each instruction set, so after foreach_target.h:
#include "agents/records-inl.h"
#include "step/intent/arrival-inl.h"

HWY_BEFORE_NAMESPACE();
namespace throng::internal::HWY_NAMESPACE {
namespace {

// Coming this many radii nearer is progress.
constexpr float kProgress = 0.5F;
// So is coming as far as this share of its speed would take it, or a slow agent would seem stuck.
constexpr float kSlowProgress = 0.25F;
// Being pushed back by more radii than this is written off, so that regaining them is progress.
constexpr float kWrittenOff = 6;

// Below this share of its speed, an agent that touches another is in a crowd.
constexpr float kSlowed = 0.75F;
// One that stands within this many summed radii of a target keeps others from it.
constexpr float kCoversTarget = 0.75F;

// A follower closes a gap over this many times its lag. Any fewer, and it overshoots.
constexpr float kFollowerDamping = 4;
// A leader slower than this share of the follower's speed is standing.
constexpr float kStanding = 0.05F;

struct Columns {
  const Goal* goals;
  const Progress* progresses;
  const SteeringInput* steering;
  Goal* new_goals;
  Progress* new_progresses;
  SteeringInput* new_steering;
};

// One vector of agents.
class GoalSeeker {
 public:
  HWY_INLINE GoalSeeker(const StepContext& step, const IntentInputs& inputs,
                        const AgentTable& agents, const Columns& columns, Row first, Mask lanes,
                        std::vector<Event>& events)
      : step_(step),
        inputs_(inputs),
        agents_(agents),
        columns_(columns),
        first_(first),
        events_(events),
        body_(LoadRecords(&agents_.bodies[first])),
        motion_(LoadRecords(&agents_.motions[first])),
        goal_(LoadRecords(columns.goals + first)),
        progress_(LoadRecords(columns.progresses + first)),
        // A pursuer that is closing in has chosen its own velocity.
        steered_(lanes & goal_.Is(IntentKind::kDestination, IntentKind::kFollow) &
                 ~(goal_.Is(Fact::kPursues) & goal_.Is(Aim::kOwnPlace))) {}

  HWY_INLINE void Run(float lag) {
    SteeringInputs input = LoadRecords(columns_.steering + first_);
    if (Any(steered_)) {
      lag_ = Select(AreUnsmoothed(motion_, agents_.locomotions, first_), 0, lag);
      const Mask was_waiting = goal_.Is(PathStatus::kAwaitingPath);
      UpdateTargets();
      const Floats own_speed = goal_.speed;
      if (!inputs_.speed_scales.empty())
        goal_.speed = Min(own_speed * Load(inputs_.speed_scales.data() + first_), kMaxSpeed);
      offset_ = goal_.target - body_.position;
      distance_ = Length(offset_);
      const Mask waiting = goal_.Is(PathStatus::kAwaitingPath);
      const Mask seeking =
          steered_ & ~goal_.Is(Activity::kAwaitingLeader) & ~waiting & (goal_.speed > 0);
      goal_.Apply(steered_ & (goal_.speed == 0), transition::kMakeProgress);
      WakeIfDisplaced(seeking);
      // It has kept its place through a new order.
      Report(EventKind::kArrived,
             goal_.Apply(seeking & goal_.Is(Activity::kResting), transition::kReportArrival) &
                 goal_.Is(IntentKind::kDestination));
      const Mask under_way = seeking & ~goal_.Is(Activity::kResting);
      MeasureProgress(under_way);
      const Mask chases = goal_.Is(Fact::kPursues) & ~goal_.Is(Reach::kUnreachable);
      const Mask rests = RestIfThere(
          under_way & ~chases &
          ~goal_.Is(Fact::kOnWaypointLeg, Aim::kOwnPlace, Aim::kCorner, PathStatus::kRevisingPath));
      // One that has just begun a leg keeps its pace, since the next step will give it a path.
      Set(steered_ & (was_waiting | ~waiting), input.desired_velocity,
          Select(under_way & ~rests, DesiredVelocity(), Vec2s()));
      goal_.speed = own_speed;
    }
    Store(goal_, columns_.new_goals + first_);
    Store(progress_, columns_.new_progresses + first_);
    Store(input, columns_.new_steering + first_);
  }

 private:
  HWY_INLINE void UpdateTargets() {
    const Floats reach = Max(body_.radius * kWaypointReach, goal_.speed * (lag_ + step_.seconds));
    const Mask held_up = LengthSquared(motion_.velocity) < Square(goal_.speed * kSlowed);
    const Mask crowded =
        held_up & HasAny(LoadRecords(&agents_.contacts[first_]).tally, ContactSummary::kAgents);
    // A waypoint that it cannot get to, such as one inside a pillar, must not hold it for ever.
    const Floats widest = Select(crowded | goal_.Is(Activity::kStuck),
                                 Max(reach, body_.radius * kCrowdedWaypointReach), reach);
    const Floats squared = LengthSquared(goal_.target - body_.position);
    const uint32_t turning =
        Bits(goal_.Is(Fact::kOnWaypointLeg) & ~goal_.Is(Aim::kCorner, PathStatus::kAwaitingPath) &
             (squared <= Square(widest)));
    const uint32_t astray = Bits(goal_.Is(Aim::kShortcut) & StalledFor(kHeldUp));
    const uint32_t closing_in =
        Bits(goal_.Is(Aim::kOwnPlace) & ((squared <= Square(reach)) | StalledFor(kHeldUp)));
    const uint32_t following = Bits(goal_.Is(IntentKind::kFollow) & ~goal_.Is(Fact::kPursues));
    const uint32_t lanes = Bits(steered_) & (turning | astray | closing_in | following);
    if (lanes == 0) return;

    Goal goals[kLanes];
    Progress progresses[kLanes];
    float reaches[kLanes];
    float keep[kLanes] = {};
    LaneArray leader_velocity(leader_velocity_);
    Store(goal_, goals);
    Store(progress_, progresses);
    Store(reach, reaches);
    for (const uint32_t lane : SetBits(lanes)) {
      const auto in = [&](uint32_t bits) { return (bits >> lane & 1) != 0; };
      if (in(turning))
        TryNextLeg(inputs_, agents_, first_ + lane, reaches[lane], goals[lane], progresses[lane],
                   events_);
      if (in(astray))
        RetraceIfCutOff(inputs_, agents_, first_ + lane, goals[lane], progresses[lane]);
      if (in(closing_in))
        inputs_.intents.StartLeg(goals[lane].state.leg(), goals[lane], progresses[lane]);
      if (!in(following)) continue;
      const Leader leader = TrackLeader(step_.settings, inputs_, agents_, first_ + lane,
                                        goals[lane], progresses[lane], events_);
      leader_velocity.Put(lane, leader.velocity);
      keep[lane] = leader.keep_distance;
    }
    goal_ = LoadRecords(goals);
    progress_ = LoadRecords(progresses);
    leader_velocity_ = leader_velocity.All();
    keep_distance_ = Load(keep);
  }

  HWY_INLINE void WakeIfDisplaced(Mask lanes) {
    const Mask resting = lanes & goal_.Is(Activity::kResting);
    const Floats place = Max(progress_.nearest, keep_distance_);
    const Floats slack = Clamp(place, body_.radius * kArrivalReach, body_.radius * kDisplaced) +
                         Resolution(goal_.target);
    Mask displaced = resting & (distance_ > place + slack);
    // What kept it from its target may have gone. Checking now and then costs a resting crowd
    // little.
    if (step_.tick % kTicksBetweenChecks == 0) {
      const Mask far = resting & goal_.Is(IntentKind::kDestination) & ~goal_.Is(Aim::kBehindPack) &
                       (distance_ > body_.radius * kBeside + Resolution(goal_.target));
      if (Any(far))
        displaced =
            displaced | (far & ~WithinPack(CrowdRadius(far)) & ~HeldUp(far, kLooselyBeside));
    }
    goal_.Apply(displaced, transition::kSetOffAgain);
    Set(displaced, progress_.nearest, distance_);
  }

  HWY_INLINE void MeasureProgress(Mask lanes) {
    const Floats stride =
        Min(body_.radius * kProgress, goal_.speed * (kStuckSeconds * kSlowProgress));
    const Mask keeping_up =
        goal_.Is(IntentKind::kFollow) & (distance_ < keep_distance_ + body_.radius);
    const Mask nearer = lanes & ((distance_ < progress_.nearest - stride) | keeping_up);
    Set(lanes, progress_.nearest,
        Select(nearer, distance_, Max(progress_.nearest, distance_ - body_.radius * kWrittenOff)));
    Set(lanes, progress_.stalled_seconds,
        Select(nearer, 0, Min(progress_.stalled_seconds + step_.seconds, kLongestStall)));
    Set((nearer & ~goal_.Is(Fact::kArrivalReported)) | (lanes & ~TargetStands()),
        progress_.queued_seconds, 0);
    const Mask stuck = lanes & (progress_.stalled_seconds >= kStuckSeconds);
    Report(EventKind::kStuck, goal_.Apply(stuck, transition::kGetStuck));
    goal_.Apply(lanes & ~stuck & (nearer | goal_.Is(Activity::kStuck)), transition::kMakeProgress);
  }

  HWY_INLINE Mask RestIfThere(Mask lanes) {
    lanes = lanes & TargetStands();
    const Floats margin =
        keep_distance_ + Max(body_.radius * kArrivalReach, Resolution(goal_.target));
    const Floats aim = Select(goal_.Is(IntentKind::kFollow), margin,
                              body_.radius * kOnTarget + Resolution(goal_.target));
    Mask rests = lanes & (distance_ <= margin) &
                 (LengthSquared(offset_ - motion_.velocity * lag_) <= Square(aim));
    // Only an agent that has been slowed or turned can be queueing, which spares most agents the
    // search of their neighbours.
    const Mask hindered = lanes & ~rests & StalledFor(kHindered);
    if (Any(hindered)) rests = rests | JoinPack(HeldUp(hindered, kBeside));
    const Mask arrives =
        rests | in_pack_ | (circling_ & (progress_.stalled_seconds >= kOutsideQueueSeconds));
    goal_.Apply(rests, transition::kComeToRest);
    Report(EventKind::kArrived,
           goal_.Apply(arrives, transition::kReportArrival) & goal_.Is(IntentKind::kDestination));
    Set(rests, progress_.nearest, distance_);
    Set(rests, progress_.stalled_seconds, 0);
    // If it is pushed off its place, it takes the next that it comes to.
    Set(rests, progress_.queued_seconds, kOutsideQueueSeconds - kQueueSeconds);
    return rests;
  }

  // Those of the queueing `lanes` that come to rest. The others walk on round the pack, to where it
  // is thinner, for as long as they can move and have not been all round it.
  HWY_INLINE Mask JoinPack(Mask lanes) {
    if (!Any(lanes)) return lanes;
    const Floats crowd = CrowdRadius(lanes);
    const Mask follows = goal_.Is(IntentKind::kFollow);
    const Mask inside = ~follows & WithinPack(crowd) & (distance_ <= crowd * kTightPack);
    circling_ = lanes & ~inside & (follows | (crowd > body_.radius * kLeastPack));
    in_pack_ = circling_ & WithinPack(crowd);
    const Floats round = Cross(offset_, motion_.velocity) * Inverse(distance_);
    way_round_ = Select(round > 0, 1, Floats(-1));

    constexpr float kLap = 6;
    const Floats lap = Min(distance_ * kLap * Inverse(PaceRound()), kLongestLapSeconds);
    Floats patience = Select(follows, kFollowerQueueSeconds, Floats(kOutsideQueueSeconds));
    Set(inside | (in_pack_ & (crowd > body_.radius * kBigPack)), patience, kQueueSeconds);
    Set(circling_ & (Abs(round) > PaceRound() * kWalkingRound), patience,
        Max(lap, kOutsideQueueSeconds));
    Set(lanes, progress_.queued_seconds,
        progress_.queued_seconds + (step_.seconds * kOutsideQueueSeconds) / patience);
    // It is not stuck, but must go on counting as hindered.
    const Floats hindered = body_.radius * (2 * kHindered) * Inverse(goal_.speed);
    Set(circling_, progress_.stalled_seconds,
        Min(progress_.stalled_seconds, Max(hindered, kWaitingStallSeconds)));
    return lanes & (progress_.queued_seconds >= kOutsideQueueSeconds);
  }

  HWY_INLINE Mask TargetStands() const {
    return LengthSquared(leader_velocity_) <= Square(goal_.speed * kStanding);
  }

  HWY_INLINE Floats PaceRound() const { return Min(goal_.speed, body_.radius * kPaceRound); }

  // Whether it could have gone so many radii since it last made progress, or is stuck.
  HWY_INLINE Mask StalledFor(float radii) const {
    return HasStalledFor(radii, body_, goal_, progress_) | goal_.Is(Activity::kStuck);
  }

  HWY_INLINE Floats CrowdRadius(Mask lanes) const {
    const LaneArray targets(goal_.target);
    float crowd_radius[kLanes] = {};
    for (const uint32_t lane : SetBits(Bits(lanes))) {
      crowd_radius[lane] = inputs_.stats.CrowdRadiusAt(targets.Get(lane));
    }
    return Load(crowd_radius);
  }

  HWY_INLINE Mask WithinPack(Floats crowd) const {
    return (crowd > body_.radius * kPackSpread) &
           (distance_ <= crowd * kPackSpread + body_.radius * 2);
  }

  // The lanes that are behind an agent which rests at the same target or stands on it, and those
  // that a wall keeps from a target which is under them.
  HWY_INLINE Mask HeldUp(Mask lanes, float beside_within) const {
    const Settings& settings = step_.settings;
    const RecordOffset* rows = inputs_.neighbors.OfVector(first_);
    Mask held = lanes & (distance_ < body_.radius * kBeside);
    for (int rank = 0; rank < settings.maximum_neighbors; ++rank, rows += kLanes) {
      const Bodies other = FetchRecords(agents_.bodies.data(), rows);
      const Floats radii = body_.radius + other.radius;
      const Mask beside =
          lanes & (Load(rows) != OffsetsFrom(first_)) & AreBeside(body_, other, beside_within);
      if (!Any(beside)) continue;
      const Goals theirs = FetchRecords(columns_.goals, rows);
      const Floats from_target = LengthSquared(goal_.target - other.position);
      const Mask packed =
          RestsAt(goal_.target, body_, other, theirs) & (from_target < Square(distance_));
      // One that is only passing, or has been pushed here, will make room.
      const Mask stays =
          ~theirs.Is(IntentKind::kDestination) | (LengthSquared(theirs.target - goal_.target) <
                                                  Square(radii * settings.minimum_spacing_ratio));
      const Mask in_the_way =
          stays & (from_target < Square(Max(other.radius, radii * kCoversTarget)));
      const Mask blocked = beside & ~held & (packed | in_the_way);
      held = held | InSight(blocked, other.position);
    }
    return held;
  }

  // Those of `lanes` with no wall between them and `points`. Arrival must not spread through one.
  HWY_INLINE Mask InSight(Mask lanes, Vec2s points) const {
    if (!Any(lanes) || inputs_.map.obstacles->walls().items.empty()) return lanes;
    const LaneArray seen(points);
    int32_t hidden[kLanes] = {};
    for (const uint32_t lane : SetBits(Bits(lanes))) {
      hidden[lane] =
          !HasLineOfSight(*inputs_.map.obstacles, agents_, first_ + lane, seen.Get(lane));
    }
    return lanes & (Load(hidden) == 0);
  }

  // Smoothing carries an agent `lag_` seconds further whatever it wants. Steering the point where
  // it would come to rest, and not the agent, brings it in at full speed and never past the target.
  HWY_INLINE Vec2s DesiredVelocity() const {
    const Vec2s from_rest = offset_ - motion_.velocity * lag_;
    const Vec2s toward = offset_ * Inverse(distance_);
    const Vec2s arriving = ClampLength(from_rest * (1 / step_.seconds), goal_.speed);
    // A follower matches its leader's pace and closes the rest gently, or it would brake and
    // sprint.
    const Floats closing =
        (distance_ - keep_distance_) / Max(lag_ * kFollowerDamping, step_.seconds);
    const Vec2s following = toward * Clamp(Dot(leader_velocity_, toward) + closing, 0, goal_.speed);
    // With long ticks, full speed could carry it past a corner and out of sight of the next.
    const Vec2s onward =
        Select(goal_.Is(Aim::kCorner), toward * Min(goal_.speed, distance_ / step_.seconds),
               Select(goal_.Is(IntentKind::kFollow), following,
                      Select(goal_.Is(Fact::kOnWaypointLeg, Aim::kOwnPlace), toward * goal_.speed,
                             arriving)));
    if (!Any(circling_)) return onward;
    return Select(circling_, Normalized(toward * kInward + Left(toward) * way_round_) * PaceRound(),
                  onward);
  }

  HWY_INLINE void Report(EventKind kind, Mask lanes) const {
    for (const uint32_t lane : SetBits(Bits(lanes)))
      events_.push_back({kind, agents_.keys[first_ + lane].id});
  }

  const StepContext& step_;
  const IntentInputs& inputs_;
  const AgentTable& agents_;
  const Columns& columns_;
  const Row first_;
  std::vector<Event>& events_;
  const Bodies body_;
  const Motions motion_;
  Goals goal_;
  Progresses progress_;
  const Mask steered_;
  Floats lag_{};
  Vec2s offset_{};
  Floats distance_{};
  Vec2s leader_velocity_{};
  Floats keep_distance_{};
  Mask circling_{};     // Round a pack.
  Mask in_pack_{};      // Of those, the ones that are within its bounds.
  Floats way_round_{};  // 1 if it goes round the pack to its left, -1 to its right.
};

}  // namespace

void SeekGoalsWide(const StepContext& step, const IntentInputs& inputs, AgentTable& agents,
                   EventBuffers& events) {
  const size_t rows = agents.size();
  const Rewrite goals(agents.goals, rows);
  const Rewrite progresses(agents.progresses, rows);
  const Rewrite steering(agents.steering, rows);
  const Columns columns{goals.before, progresses.before, steering.before,
                        goals.after,  progresses.after,  steering.after};
  const float lag = step.lag();
  step.workers.ForEachBlock(BlockCount(rows), [&](uint32_t block) HWY_ATTR {
    events[block].reserve(kBlockRows / 8);
    const auto seek = [&](RowRange run) HWY_ATTR {
      for (Row first = run.begin; first < run.end; first += kLanes)
        GoalSeeker(step, inputs, agents, columns, first, FirstLanes(run.end - first), events[block])
            .Run(lag);
    };
    step.sleep.Split(RowsOfBlock(block, rows), seek, Keep(goals, progresses, steering));
  });
}

}  // namespace throng::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace throng::internal {

HWY_EXPORT(SeekGoalsWide);

void SeekGoals(const StepContext& step, const IntentInputs& inputs, AgentTable& agents,
               EventBuffers& events) {
  THRONG_ASSERT(agents.has_goals());
  THRONG_DISPATCH(step.simd, SeekGoalsWide)(step, inputs, agents, events);
}

}  // namespace throng::internal
#endif
