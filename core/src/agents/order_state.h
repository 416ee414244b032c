#pragma once

// How far an agent has got with its order, as a statechart. Activity, Aim, PathStatus and Reach are
// parallel regions: an agent is in exactly one state of each. All are packed into one word, with a
// bit for each state but the initial one, so that a kernel tests or changes a vector of agents in
// two instructions. Only the transitions at the end of this file change that word.

#include <cstdint>
#include <optional>

#include "base/assert.h"

namespace throng::internal {

// NOLINTBEGIN(performance-enum-size): all are bits of one word.

// Fixed for the life of an order.
enum class IntentKind : uint32_t {
  kNone = 0,
  kDestination = 1 << 0,
  kFollow = 1 << 1,
  kFlock = 1 << 2,
};

enum class Activity : uint32_t {
  kUnderWay = 0,
  kStuck = 1 << 3,           // It keeps trying.
  kResting = 1 << 4,         // It has arrived, and wants no velocity.
  kAwaitingLeader = 1 << 5,  // Its leader is inactive.
  kWaiting = 1 << 20,        // For its turn, in traffic.
};

// What Goal::target is.
enum class Aim : uint32_t {
  kRoutePoint = 0,       // A waypoint, the destination or the leader.
  kShortcut = 1 << 6,    // The same, but it left the previous waypoint before reaching it.
  kOwnPlace = 1 << 7,    // In its group's shape, or round what it pursues.
  kCorner = 1 << 8,      // A corner of its path.
  kBehindPack = 1 << 9,  // A destination out of its sight, behind agents that have arrived.
};

enum class PathStatus : uint32_t {
  kHasPath = 0,             // Or needs none.
  kAwaitingPath = 1 << 10,  // It stands meanwhile.
  kRevisingPath = 1 << 18,  // It has asked for another, and follows this one meanwhile.
};

enum class Reach : uint32_t {
  kReachable = 0,
  kUnreachable = 1 << 11,  // Its path ends short of where it was sent.
};

// Each of these is true or false on its own.
enum class Fact : uint32_t {
  kNavigates = 1 << 12,
  kOnWaypointLeg = 1 << 13,    // This leg of the route does not end at the destination.
  kNewOrder = 1 << 14,         // No step has seen the order yet.
  kPathOutdated = 1 << 15,     // The map has changed in a way that may call for another.
  kArrivalReported = 1 << 16,  // Or for a pursuer, that it is in range.
  kUnreachableReported = 1 << 17,
  kGoalMoved = 1 << 19,  // No step has seen the order, which is for a place near the last.
  kPursues = 1 << 21,    // The follower's leader is a Pursue's target.
  kWanders = 1 << 22,    // Its destination is Station::place.
};

// NOLINTEND(performance-enum-size)

// The bits of the region that a state belongs to.
constexpr uint32_t RegionOf(IntentKind /*state*/) { return 0b111 << 0; }
constexpr uint32_t RegionOf(Activity /*state*/) { return 0b111 << 3 | 1 << 20; }
constexpr uint32_t RegionOf(Aim /*state*/) { return 0b1111 << 6; }
constexpr uint32_t RegionOf(PathStatus /*state*/) { return 1 << 10 | 1 << 18; }
constexpr uint32_t RegionOf(Reach /*state*/) { return 1 << 11; }
constexpr uint32_t RegionOf(Fact fact) { return static_cast<uint32_t>(fact); }

template <typename T>
concept OrderStatePart = requires(T state) {
  RegionOf(state);
};

struct Transition;

class OrderState {
 public:
  static constexpr int kLegShift = 23;

  constexpr OrderState() = default;
  constexpr explicit OrderState(IntentKind kind) : bits_(static_cast<uint32_t>(kind)) {}

  // An initial state has no bit. To test for one, negate a test for the others of its region.
  static constexpr uint32_t BitsOf(OrderStatePart auto... states) {
    THRONG_ASSERT(((static_cast<uint32_t>(states) != 0) && ...));
    return (static_cast<uint32_t>(states) | ...);
  }

  // Whether it is in any of these.
  constexpr bool Is(OrderStatePart auto... states) const {
    return (bits_ & BitsOf(states...)) != 0;
  }

  constexpr IntentKind kind() const { return IntentKind{bits_ & RegionOf(IntentKind{})}; }
  // The index of the point of its route that it is on its way to.
  constexpr uint32_t leg() const { return bits_ >> kLegShift; }

  // False, with nothing changed, if the transition's guard forbids it.
  constexpr bool Apply(Transition transition);

  // Every region starts afresh on each leg of a route.
  constexpr void StartLeg(uint32_t leg, bool is_waypoint, bool navigates) {
    bits_ = (bits_ & BitsOf(Fact::kUnreachableReported)) | BitsOf(IntentKind::kDestination) |
            leg << kLegShift | (is_waypoint ? BitsOf(Fact::kOnWaypointLeg) : 0) |
            (navigates ? BitsOf(Fact::kNavigates, PathStatus::kAwaitingPath) : 0);
  }

  // Whether each region is in one state, and one that the kind of order allows.
  bool IsValid() const;

  // For snapshots, which leave out the kind and the facts that the intent says.
  // WithStored takes those from this state, and is empty if the result is not valid.
  constexpr uint32_t bits() const { return bits_; }
  std::optional<OrderState> WithStored(uint32_t stored) const;

 private:
  uint32_t bits_ = 0;
};

struct Transition {
  constexpr Transition Enter(OrderStatePart auto state) const {
    return {unless, clear | RegionOf(state),
            (set & ~RegionOf(state)) | static_cast<uint32_t>(state)};
  }
  // Back to the initial state of the region, if it is in one of these.
  constexpr Transition Leave(OrderStatePart auto... states) const {
    return {unless, clear | OrderState::BitsOf(states...), set};
  }
  // The guard.
  constexpr Transition Unless(OrderStatePart auto... states) const {
    return {unless | OrderState::BitsOf(states...), clear, set};
  }

  uint32_t unless = 0;
  uint32_t clear = 0;
  uint32_t set = 0;
};

constexpr bool OrderState::Apply(Transition transition) {
  if ((bits_ & transition.unless) != 0) return false;
  bits_ = (bits_ & ~transition.clear) | transition.set;
  return true;
}

// Most transitions with a guard stand for an event, which the caller reports if it applies.
namespace transition {

// ---- Any order ----

inline constexpr auto kIssue = Transition().Enter(Fact::kNewOrder);
inline constexpr auto kBegin = Transition().Leave(Fact::kNewOrder);
inline constexpr auto kTakeShortcut = Transition().Enter(Aim::kShortcut);
inline constexpr auto kKeepGroupOffset = Transition().Enter(Aim::kOwnPlace);

inline constexpr auto kGetStuck = Transition().Enter(Activity::kStuck).Unless(Activity::kStuck);
inline constexpr auto kWaitForTurn =
    Transition().Enter(Activity::kWaiting).Unless(Activity::kResting, Activity::kAwaitingLeader);
inline constexpr auto kMakeProgress = Transition().Leave(Activity::kStuck, Activity::kWaiting);
inline constexpr auto kComeToRest = Transition().Enter(Activity::kResting).Leave(Aim::kShortcut);
inline constexpr auto kReportArrival =
    Transition().Enter(Fact::kArrivalReported).Unless(Fact::kArrivalReported, Reach::kUnreachable);
// It has a new destination, which is as good as the old.
inline constexpr auto kKeepPlace = Transition().Leave(Fact::kArrivalReported);
// It was pushed off its place, or its way has cleared.
inline constexpr auto kSetOffAgain = Transition().Leave(Activity::kResting);
// It has another target, or was teleported.
inline constexpr auto kRestart =
    Transition().Leave(Activity::kResting, Activity::kStuck, Activity::kWaiting);

// Its destination has become a waypoint.
inline constexpr auto kGoOnBeyond = kRestart.Enter(Fact::kOnWaypointLeg);

// ---- Followers ----

inline constexpr auto kLeaderDeactivated =
    Transition().Enter(Activity::kAwaitingLeader).Leave(Fact::kArrivalReported);
inline constexpr auto kLeaderActive = Transition().Leave(Activity::kAwaitingLeader);

// ---- Pursuers ----

inline constexpr auto kStartPursuing = Transition().Enter(Fact::kPursues);
// It is near enough to need no path.
inline constexpr auto kCloseIn = Transition()
                                     .Enter(Aim::kOwnPlace)
                                     .Enter(PathStatus::kHasPath)
                                     .Enter(Reach::kReachable)
                                     .Leave(Fact::kPathOutdated, Activity::kStuck);
inline constexpr auto kFallBehind = kRestart.Enter(Aim::kRoutePoint);
inline constexpr auto kComeInRange =
    Transition().Enter(Fact::kArrivalReported).Unless(Fact::kArrivalReported);
inline constexpr auto kGoOutOfRange = Transition().Leave(Fact::kArrivalReported);

// ---- Agents that navigate ----

inline constexpr auto kStartNavigating =
    kIssue.Enter(Fact::kNavigates).Enter(PathStatus::kAwaitingPath);
inline constexpr auto kMoveGoal =
    Transition().Enter(Fact::kGoalMoved).Leave(Fact::kUnreachableReported);
inline constexpr auto kNoteMovedGoal = Transition().Leave(Fact::kGoalMoved);
inline constexpr auto kMapChanged = Transition().Enter(Fact::kPathOutdated);
inline constexpr auto kRevisePath =
    Transition().Enter(PathStatus::kRevisingPath).Unless(PathStatus::kAwaitingPath);
inline constexpr auto kDropPath = Transition()
                                      .Enter(PathStatus::kAwaitingPath)
                                      .Enter(Aim::kRoutePoint)
                                      .Leave(Fact::kPathOutdated);
inline constexpr auto kAcceptPath =
    Transition().Enter(PathStatus::kHasPath).Leave(Fact::kPathOutdated);
inline constexpr auto kHeadForEnd = Transition().Enter(Aim::kRoutePoint);
inline constexpr auto kHeadForCorner = Transition().Enter(Aim::kCorner).Leave(Activity::kResting);
inline constexpr auto kRestBehindPack = kComeToRest.Enter(Aim::kBehindPack);

inline constexpr auto kProveReachable = Transition().Enter(Reach::kReachable);
inline constexpr auto kProveUnreachable = Transition().Enter(Reach::kUnreachable);
inline constexpr auto kReportUnreachable =
    Transition().Enter(Fact::kUnreachableReported).Unless(Fact::kUnreachableReported);

// ---- Wanderers ----

// It has nothing to report, ever.
inline constexpr auto kStartWandering = kIssue.Enter(Fact::kWanders)
                                            .Enter(Fact::kNavigates)
                                            .Enter(Fact::kArrivalReported)
                                            .Enter(Fact::kUnreachableReported)
                                            .Enter(Activity::kResting);
inline constexpr auto kWanderOn = kDropPath.Enter(Activity::kUnderWay);
inline constexpr auto kStopShort =
    kAcceptPath.Enter(Aim::kRoutePoint).Enter(Activity::kResting).Enter(Reach::kReachable);

}  // namespace transition
}  // namespace throng::internal
