// Turns destinations and leaders into desired velocities, and decides who has arrived.
//
// A crowd sent to one point needs no slots. The first to reach it rests, and so does each agent
// that has been held up for a moment by one that rests there. In that moment it slides round the
// pack, which keeps the pack round.

#include <bit>

#include "step/exponential.h"
#include "step/phases.h"
#include "step/wayfinding.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "step/goal_pursuit.cc"
#include "hwy/foreach_target.h"
#include "simd/records-inl.h"

HWY_BEFORE_NAMESPACE();
namespace throng::internal::HWY_NAMESPACE {
namespace {

// Lengths are in the agent's radii.

// Within this of its target, and set to coast to within the second, an agent is there.
constexpr float kThere = 0.25F;
constexpr float kOnTarget = 0.02F;
// Pushed this much further from its target than it came to rest, it walks back. Any less, and a
// pack would never stop shuffling. One that rests on its target is stricter.
constexpr float kDisplaced = 1;
// Within this of a waypoint, it goes on to the next.
constexpr float kWaypointReach = 2;
// So that a crowd need not file over one spot, one that is held up may go on from this far.
constexpr float kCrowdedWaypointReach = 12;
// Coming this much nearer is progress.
constexpr float kProgress = 0.5F;
// Being pushed back further than this is written off, so that regaining it counts as progress.
constexpr float kWrittenOff = 6;

constexpr float kStuckSeconds = 3;
// How long an agent works its way round a pack before it joins it.
constexpr float kQueueSeconds = 0.06F;
// The same outside the circle that the whole crowd would fill, where there is room further round.
constexpr float kOutsideQueueSeconds = 0.75F;
// That circle's radius over that of one with the same area as the agents.
constexpr float kPackSpread = 1.15F;

// An agent that would have gone this many radii since its last progress is being hindered.
constexpr float kHindered = 1.0F;
// After this many, it gives up a shortcut or its place in the army's shape.
constexpr float kAstray = 2.5F;
// A neighbour within this many summed radii can be what holds an agent up.
constexpr float kBeside = 1.35F;
// At rest it goes on counting as held up to here, or it would keep starting and stopping.
constexpr float kLooselyBeside = 2;
// A leader slower than this share of the follower's speed is standing.
constexpr float kStanding = 0.05F;

// Two agents can wedge each other between the posts of a narrow door. One that has been held at a
// post for this long steps back in one spell of every few, picked by lot.
constexpr float kWedgedSeconds = 1;
constexpr float kSpellSeconds = 0.4F;
constexpr uint64_t kSpellsPerRetreat = 3;

struct Columns {
  const Goal* goals;
  const Progress* progresses;
  const Drive* drives;
  Goal* new_goals;
  Progress* new_progresses;
  Drive* new_drives;
};

// One vector of agents.
class Pursuit {
 public:
  HWY_INLINE Pursuit(const Tick& tick, const Columns& columns, Row first, Mask lanes,
                     std::vector<Event>& events)
      : tick_(tick),
        agents_(tick.world.agents),
        columns_(columns),
        first_(first),
        events_(events),
        body_(LoadRecords(&agents_.bodies[first])),
        motion_(LoadRecords(&agents_.motions[first])),
        goal_(LoadRecords(columns.goals + first)),
        progress_(LoadRecords(columns.progresses + first)),
        steered_(lanes & goal_.Has(Goal::kDestination | Goal::kFollow)) {}

  // `lag` is how many seconds' worth of its velocity an agent coasts when it stops wanting to move.
  HWY_INLINE void Run(float lag) {
    Drives drive = LoadRecords(columns_.drives + first_);
    if (Any(steered_)) {
      lag_ = Select(motion_.Has(Motion::kImmediate), 0, lag);
      UpdateTargets();
      offset_ = goal_.target - body_.position;
      distance_ = Length(offset_);
      const Mask pursuing =
          steered_ & goal_.Has(Goal::kDestination | Goal::kFollow) & ~goal_.Has(Goal::kWaiting);
      WakeIfDisplaced(pursuing);
      const Mask under_way = pursuing & ~goal_.Has(Goal::kResting);
      MeasureProgress(under_way);
      const Mask rests = RestIfThere(
          under_way & ~goal_.Has(Goal::kPassing | Goal::kAbreast | Goal::kDetour | Goal::kLost));
      Set(steered_, drive.desired_velocity, Select(under_way & ~rests, DesiredVelocity(), Vec2s()));
      Set(Retreating(under_way & ~rests), drive.desired_velocity, drive.desired_velocity * -0.5F);
    }
    Store(goal_, columns_.new_goals + first_);
    Store(progress_, columns_.new_progresses + first_);
    Store(drive, columns_.new_drives + first_);
  }

 private:
  HWY_INLINE void UpdateTargets() {
    const Floats reach = Max(body_.radius * kWaypointReach, goal_.speed * (lag_ + tick_.seconds));
    const Mask held_up = LengthSquared(motion_.velocity) < Square(goal_.speed * 0.75F);
    const Mask crowded =
        held_up & HasAny(LoadRecords(&agents_.touches[first_]).tally, 0xFF << Touch::kAgentsShift);
    // A waypoint that it cannot get to, such as one inside a pillar, must not hold it for ever.
    const Floats widest = Select(crowded | goal_.Has(Goal::kStuck),
                                 Max(reach, body_.radius * kCrowdedWaypointReach), reach);
    const Floats squared = LengthSquared(goal_.target - body_.position);
    const uint32_t turning =
        Bits(goal_.Has(Goal::kPassing) & ~goal_.Has(Goal::kDetour | Goal::kLost) &
             (squared <= Square(widest)));
    const uint32_t astray = Bits(goal_.Has(Goal::kCutCorner) & StalledFor(kAstray));
    const uint32_t closing_in =
        Bits(goal_.Has(Goal::kAbreast) & ((squared <= Square(reach)) | StalledFor(kAstray)));
    const uint32_t following = Bits(goal_.Has(Goal::kFollow));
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
    for (uint32_t left = lanes; left != 0; left &= left - 1) {
      const int lane = std::countr_zero(left);
      const auto in = [&](uint32_t bits) { return (bits >> lane & 1) != 0; };
      const World& world = tick_.world;
      if (in(turning))
        TryNextLeg(world, first_ + lane, reaches[lane], goals[lane], progresses[lane]);
      if (in(astray)) RetraceIfCutOff(world, first_ + lane, goals[lane], progresses[lane]);
      if (in(closing_in)) world.orders.StartLeg(goals[lane].leg(), goals[lane], progresses[lane]);
      if (!in(following)) continue;
      const Leader leader =
          TrackLeader(tick_, first_ + lane, goals[lane], progresses[lane], events_);
      leader_velocity.Put(lane, leader.velocity);
      keep[lane] = leader.keep_distance;
    }
    goal_ = LoadRecords(goals);
    progress_ = LoadRecords(progresses);
    leader_velocity_ = leader_velocity.All();
    keep_distance_ = Load(keep);
  }

  HWY_INLINE void WakeIfDisplaced(Mask lanes) {
    const Mask resting = lanes & goal_.Has(Goal::kResting);
    const Floats place = Max(progress_.nearest, keep_distance_);
    const Floats slack =
        Clamp(place, body_.radius * kThere, body_.radius * kDisplaced) + Resolution(goal_.target);
    Mask displaced = resting & (distance_ > place + slack);
    // What kept it from its target may have gone. Looking now and then costs a resting crowd
    // little.
    if (tick_.world.tick % kTicksBetweenLooks == 0) {
      const Mask far = resting & goal_.Has(Goal::kDestination) & ~goal_.Has(Goal::kHidden) &
                       (distance_ > body_.radius * kBeside + Resolution(goal_.target));
      if (Any(far)) displaced = displaced | (far & ~WithinPack(far) & ~HeldUp(far, kLooselyBeside));
    }
    Set(displaced, goal_.state, goal_.state & ~Goal::kResting);
    Set(displaced, progress_.nearest, distance_);
  }

  HWY_INLINE void MeasureProgress(Mask lanes) {
    // A slow agent needs to have come only as far as a quarter of its speed would take it.
    const Floats stride = Min(body_.radius * kProgress, goal_.speed * (kStuckSeconds / 4));
    const Mask keeping_up = goal_.Has(Goal::kFollow) & (distance_ < keep_distance_ + body_.radius);
    const Mask nearer = lanes & ((distance_ < progress_.nearest - stride) | keeping_up);
    Set(lanes, progress_.nearest,
        Select(nearer, distance_, Max(progress_.nearest, distance_ - body_.radius * kWrittenOff)));
    Set(lanes, progress_.stalled_seconds,
        Select(nearer, 0, Min(progress_.stalled_seconds + tick_.seconds, kStuckSeconds)));
    Set(nearer & ~keeping_up, progress_.queued_seconds, 0);
    const Mask stuck = lanes & (progress_.stalled_seconds >= kStuckSeconds);
    Report(EventKind::kStuck, stuck & ~goal_.Has(Goal::kStuck));
    Set(lanes, goal_.state, (goal_.state & ~Goal::kStuck) | Where(stuck, Goal::kStuck));
  }

  HWY_INLINE Mask RestIfThere(Mask lanes) {
    lanes = lanes & (LengthSquared(leader_velocity_) <= Square(goal_.speed * kStanding));
    const Floats margin = keep_distance_ + Max(body_.radius * kThere, Resolution(goal_.target));
    const Floats aim = Select(goal_.Has(Goal::kFollow), margin,
                              body_.radius * kOnTarget + Resolution(goal_.target));
    Mask rests = lanes & (distance_ <= margin) &
                 (LengthSquared(offset_ - motion_.velocity * lag_) <= Square(aim));
    // Only an agent that has been slowed or turned can be queueing, which spares most the look
    // round.
    const Mask hindered = lanes & ~rests & StalledFor(kHindered);
    if (Any(hindered)) {
      const Mask queueing = HeldUp(hindered, kBeside);
      Set(queueing, progress_.queued_seconds, progress_.queued_seconds + tick_.seconds);
      rests =
          rests | (queueing & (progress_.queued_seconds >=
                               Select(WithinPack(queueing), kQueueSeconds, kOutsideQueueSeconds)));
    }
    Report(EventKind::kArrived,
           rests & goal_.Has(Goal::kDestination) & ~goal_.Has(Goal::kAnnounced | Goal::kCutOff));
    Set(rests, goal_.state,
        (goal_.state & ~(Goal::kStuck | Goal::kCutCorner)) | Goal::kResting |
            Where(~goal_.Has(Goal::kCutOff), Goal::kAnnounced));
    Set(rests, progress_.nearest, distance_);
    Set(rests, progress_.stalled_seconds, 0);
    Set(rests, progress_.queued_seconds, 0);
    return rests;
  }

  // Whether it could have gone so many radii since it last made progress, or is stuck.
  HWY_INLINE Mask StalledFor(float radii) const {
    return (progress_.stalled_seconds * goal_.speed > body_.radius * radii) |
           goal_.Has(Goal::kStuck);
  }

  HWY_INLINE Mask WithinPack(Mask lanes) const {
    const LaneArray targets(goal_.target);
    float crowd_radius[kLanes] = {};
    for (uint32_t left = Bits(lanes); left != 0; left &= left - 1) {
      const int lane = std::countr_zero(left);
      crowd_radius[lane] = tick_.editor.census().CrowdRadiusAt(targets.Get(lane));
    }
    const Floats crowd = Load(crowd_radius);
    return (crowd > body_.radius * kPackSpread) &
           (distance_ <= crowd * kPackSpread + body_.radius * 2);
  }

  // The lanes that are behind an agent which rests at the same target or stands on it, and those
  // that a wall keeps from a target which is under them.
  HWY_INLINE Mask HeldUp(Mask lanes, float beside_within) const {
    const Settings& settings = tick_.world.settings;
    const Row* rows = &tick_.scratch.neighbors[NeighborsAt(settings, first_)];
    Mask held = lanes & (distance_ < body_.radius * kBeside);
    for (int rank = 0; rank < settings.maximum_neighbors; ++rank, rows += kLanes) {
      const Bodies other = FetchRecords(agents_.bodies.data(), rows);
      const Floats radii = body_.radius + other.radius;
      const Mask beside =
          lanes & (Load(rows) != CountFrom(first_)) &
          (LengthSquared(other.position - body_.position) < Square(radii * beside_within));
      if (!Any(beside)) continue;
      const Goals theirs = FetchRecords(columns_.goals, rows);
      const Floats from_target = LengthSquared(goal_.target - other.position);
      const Mask packed = theirs.Has(Goal::kResting) & (from_target < Square(distance_)) &
                          (LengthSquared(theirs.target - goal_.target) < Square(radii * 0.5F));
      // One that is only passing, or has been pushed here, will make room.
      const Mask stays =
          ~theirs.Has(Goal::kDestination) | (LengthSquared(theirs.target - goal_.target) <
                                             Square(radii * settings.minimum_spacing_ratio));
      const Mask in_the_way = stays & (from_target < Square(Max(other.radius, radii * 0.75F)));
      const Mask blocked = beside & ~held & (packed | in_the_way);
      held = held | InSight(blocked, other.position);
    }
    return held;
  }

  // Those of `lanes` with no wall between them and `points`. Arrival must not spread through one.
  HWY_INLINE Mask InSight(Mask lanes, Vec2s points, float girth = kUsualGirth) const {
    if (!Any(lanes) || tick_.world.obstacles->by_id().empty()) return lanes;
    const LaneArray seen(points);
    int32_t hidden[kLanes] = {};
    for (uint32_t left = Bits(lanes); left != 0; left &= left - 1) {
      const int lane = std::countr_zero(left);
      hidden[lane] = !Sees(tick_.world, first_ + lane, seen.Get(lane), girth);
    }
    return lanes & (Load(hidden) == 0);
  }

  HWY_INLINE Mask Retreating(Mask lanes) const {
    lanes = lanes & (progress_.stalled_seconds > kWedgedSeconds);
    if (!Any(lanes)) return lanes;
    const Ints tally = LoadRecords(&agents_.touches[first_]).tally;
    lanes = lanes & HasAny(tally, 0xFF << Touch::kObstaclesShift) &
            HasAny(tally, 0xFF << Touch::kAgentsShift);
    const auto spell = static_cast<uint64_t>(static_cast<double>(tick_.world.tick % (1 << 30)) *
                                             tick_.seconds / kSpellSeconds);
    int32_t drawn[kLanes] = {};
    for (uint32_t left = Bits(lanes); left != 0; left &= left - 1) {
      const int lane = std::countr_zero(left);
      drawn[lane] =
          Scramble(Scramble(agents_.places[first_ + lane].id) + spell) % kSpellsPerRetreat == 0;
    }
    // At a post, and not along the wall, the way ahead is open.
    return InSight(lanes & (Load(drawn) != 0),
                   body_.position + offset_ * (Inverse(distance_) * body_.radius * kWaypointReach),
                   0);
  }

  // Smoothing carries an agent `lag_` seconds further whatever it wants. Steering the point where
  // it would come to rest, and not the agent, brings it in at full speed and never past the target.
  HWY_INLINE Vec2s DesiredVelocity() const {
    const Vec2s from_rest = offset_ - motion_.velocity * lag_;
    const Vec2s toward = offset_ * Inverse(distance_);
    const Vec2s arriving = ClampLength(from_rest * (1 / tick_.seconds), goal_.speed);
    // A follower matches its leader's pace and closes the rest gently, or it would brake and
    // sprint.
    const Floats closing = (distance_ - keep_distance_) / Max(lag_ * 4, tick_.seconds);
    const Vec2s following = toward * Clamp(Dot(leader_velocity_, toward) + closing, 0, goal_.speed);
    return Select(goal_.Has(Goal::kFollow), following,
                  Select(goal_.Has(Goal::kPassing | Goal::kAbreast | Goal::kDetour),
                         toward * goal_.speed, arriving));
  }

  HWY_INLINE void Report(EventKind kind, Mask lanes) const {
    for (uint32_t left = Bits(lanes); left != 0; left &= left - 1) {
      events_.push_back({kind, agents_.places[first_ + std::countr_zero(left)].id});
    }
  }

  const Tick& tick_;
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
};

}  // namespace

void PursueGoalsWide(const Tick& tick) {
  AgentTable& agents = tick.world.agents;
  const size_t rows = agents.size();
  const Rewrite goals(agents.goals, rows);
  const Rewrite progresses(agents.progresses, rows);
  const Rewrite drives(agents.drives, rows);
  const Columns columns{goals.before, progresses.before, drives.before,
                        goals.after,  progresses.after,  drives.after};
  // With no response at all the lag would be infinite, and no order could move the agent anyway.
  const float response =
      std::max(ApproachShare(double{tick.world.settings.velocity_response} * tick.seconds), 1e-6F);
  const float lag = tick.seconds * (1 - response) / response;

  std::vector<EventBlock>& blocks = tick.scratch.goal_events;
  if (blocks.size() < BlockCount(rows)) blocks.resize(BlockCount(rows));
  tick.ForEachBlock(BlockCount(rows), [&](uint32_t index) HWY_ATTR {
    std::vector<Event>& events = blocks[index].events;
    events.reserve(kBlockRows / 8);
    const auto pursue = [&](RowRange run) HWY_ATTR {
      for (Row first = run.begin; first < run.end; first += kLanes)
        Pursuit(tick, columns, first, FirstLanes(run.end - first), events).Run(lag);
    };
    tick.scratch.sleep.Split(RowsOfBlock(index, rows), pursue, Keep(goals, progresses, drives));
  });
}

}  // namespace throng::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace throng::internal {

HWY_EXPORT(PursueGoalsWide);

void PursueGoals(const Tick& tick) {
  if (tick.world.agents.has_goals()) THRONG_DISPATCH(tick.simd, PursueGoalsWide)(tick);
}

}  // namespace throng::internal
#endif
