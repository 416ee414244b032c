// What a vector of agents sees of its neighbours, and which of them it is about to run into.
//
// These two loops are the hottest of a step. Each is a function of its own, and has no branch that
// depends on an agent, so that its values stay in registers and several ranks are under way at
// once.

#if defined(THRONG_STEP_AVOID_PREDICTION_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef THRONG_STEP_AVOID_PREDICTION_INL_H_
#undef THRONG_STEP_AVOID_PREDICTION_INL_H_
#else
#define THRONG_STEP_AVOID_PREDICTION_INL_H_
#endif

#include <span>

#include "step/right_of_way-inl.h"

HWY_BEFORE_NAMESPACE();
namespace throng::internal::HWY_NAMESPACE {

// Two agents are on course to collide if they would pass within this many summed radii.
inline constexpr float kMissMargin = 1.05F;

// An agent predicts with its desired velocity, and this share of its real one. With the real one
// alone it stops swerving as soon as the swerve works, and weaves.
inline constexpr float kOwnVelocity = 0.3F;

// A pair set to miss by less than this share of their summed radii both keep right. Without it an
// exact head-on pair picks sides by rounding, and dances.
inline constexpr float kKeepRightBias = 0.25F;

// More of the same against one that is coming the other way, so that opposing crowds form two
// lanes and not many that end in each other.
inline constexpr float kOncomingBias = 0.3F;

// Cosine of the widest angle between two headings that are the same flow, or opposite ones.
inline constexpr float kSameFlow = 0.5F;

// The neighbours of one rank. An agent that has none there sees itself, which is not ahead.
struct Sighting {
  Vec2s offset;
  Floats radii;
  Vec2s velocity;
  Floats speed_squared;
  Mask avoided;  // Not set among peers, who avoid all.
};

// The agents who look.
struct Observer {
  Ints self;
  Bodies body;
  Motions motion;
  Floats stride;     // How much of a gap its own speed makes matter.
  Ints target_slot;  // Of the agent that it pursues.
  Mask closing_in;   // On that target, by a way of its own round those that stand firm.
};

struct Sight {
  uint32_t ranks;
  // A bit for each rank. At the others, the gap is wider than the preferred one, and than the
  // stride and the neighbour's own step together.
  uint32_t close_ranks;
};

template <bool kPeers>
HWY_NOINLINE Sight Look(const StepContext& step, const AgentTable& agents, const Observer& observer,
                        const RecordOffset* others, Sighting* HWY_RESTRICT sightings) {
  // (a + b)^2 is at most (1 + e) a^2 + (1 + 1 / e) b^2, which needs no root. This is e.
  constexpr float kSkew = 0.1F;
  // Just under the root of 1 + e. The preferred distance is no sum, so it is spared that factor.
  constexpr float kRootOfGrowth = 1.048F;
  const Floats preferred = step.settings.preferred_separation_multiplier / kRootOfGrowth;
  const Floats step_weight = step.seconds * step.seconds / kSkew;
  const Body* const bodies = agents.bodies.data();
  const Motion* const motions = agents.motions.data();
  Sight sight{};
  for (const uint32_t ranks = step.settings.maximum_neighbors; sight.ranks < ranks;
       ++sight.ranks, others += kLanes) {
    const Mask present = Load(others) != observer.self;
    if (!Any(present)) break;
    const Bodies other = FetchRecords(bodies, others);
    const Motions motion = FetchRecords(motions, others);
    Sighting& seen = sightings[sight.ranks];
    seen.offset = other.position - observer.body.position;
    seen.radii = observer.body.radius + other.radius;
    seen.velocity = motion.velocity;
    seen.speed_squared = LengthSquared(motion.velocity);
    const Floats reach = Max(seen.radii * preferred, seen.radii + observer.stride);
    const Mask close = LengthSquared(seen.offset) * (1 / (1 + kSkew)) <
                       Square(reach) + seen.speed_squared * step_weight;
    sight.close_ranks |= uint32_t{Any(present & close)} << sight.ranks;
    if (kPeers) continue;
    const RightOfWay way =
        RightOfWay::Between<kPeers>(step, observer.body.mass, observer.motion, other.mass, motion);
    seen.avoided = way.avoids();
    if (!step.has_stances) continue;
    seen.avoided = seen.avoided & (motion.slot != observer.target_slot) &
                   ~(observer.closing_in & way.gives_way);
  }
  return sight;
}

// Where the agents want to go.
struct Course {
  Vec2s heading;
  Vec2s expected_velocity;
  Floats per_speed;
};

struct Prediction {
  Floats sidestep;  // Positive is left.
  Floats urgency;   // 0 without a collision in sight, 1 for one that is due now.
  Floats drift;     // The mean sideways speed of those ahead that go its way.
};

// Goes by the closest approach, if the agent had its way and each neighbour went on as it is.
template <bool kPeers>
HWY_NOINLINE void Predict(const Course& course, float horizon_seconds,
                          std::span<const Sighting> sightings, Prediction& result) {
  const Floats per_horizon = 1 / horizon_seconds;
  const Floats per_oncoming = -course.per_speed;
  Floats sidestep = 0;
  Floats most_urgent = 0;
  Floats drift = 0;
  Ints leaders = 0;
  for (const Sighting& other : sightings) {
    // The lengths here are all times the relative speed, which saves taking its root.
    const Vec2s relative = course.expected_velocity - other.velocity;
    const Floats speed_squared = LengthSquared(relative);
    const Floats miss = Cross(relative, other.offset);
    const Floats radii_squared = Square(other.radii) * speed_squared;
    const Floats slack = radii_squared * (kMissMargin * kMissMargin) - Square(miss);
    const Floats overlap = Sqrt(Max(slack, 0));
    const Floats per_reach = per_horizon / Max(speed_squared, kTiny);
    const Floats to_closest = Dot(relative, other.offset);

    Mask ahead = Dot(course.heading, other.offset) > 0;
    if (!kPeers) ahead = ahead & other.avoided;
    const Floats pace = Dot(course.heading, other.velocity);
    const Mask leads =
        ahead & (pace > 0) & (Square(pace) > other.speed_squared * Square(kSameFlow));
    drift = drift + OrZero(leads, Cross(course.heading, other.velocity));
    leaders = leaders - AllOnesWhere(leads);

    const Floats bias = Saturate(pace * per_oncoming) * kOncomingBias + kKeepRightBias;
    const Mask keeps_right = (miss > 0) | (Square(miss) < radii_squared * Square(bias));
    const Floats urgency = OrZero(ahead & (Min(to_closest, slack) > 0),
                                  Saturate(1 - (to_closest - overlap) * per_reach));
    sidestep = sidestep + NegateWhere(keeps_right, urgency);
    most_urgent = Max(most_urgent, urgency);
  }
  result = {sidestep, most_urgent, drift * Inverse(ToFloats(leaders))};
}

}  // namespace throng::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
