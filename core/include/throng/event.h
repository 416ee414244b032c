#pragma once

#include <compare>
#include <cstdint>

#include "throng/agent.h"

namespace throng {

// In the order in which one tick's events come.
enum class EventKind : uint8_t {
  // A touching pair has parted by more than the contact skin, or one of the two was despawned,
  // deactivated or no longer selected by a mask. Every enter gets exactly one.
  kContactExit,
  // Two circles touch, and either one's contact_event_mask has a bit of the other's layer.
  kContactEnter,
  // It is at its destination or in the pack round it, and is about to rest. Each destination gives
  // one.
  kArrived,
  // It has come no nearer to its target for three seconds, and is not waiting its turn. It keeps
  // trying, and reports again only after it has made progress or waited.
  kStuck,
  // `other`, whom it was following, does not exist. It has stopped.
  kLeaderLost,
  // No route leads to its destination. Each destination gives at most one.
  kUnreachable,
  // It has set off along the link whose id is `other`.
  kLinkEnter,
  // It has left that link: at its far end, or by a teleport, a despawn or a deactivation. Every
  // enter gets exactly one.
  kLinkExit,
  // Its sensor has lost `other`, or one of the two was despawned or deactivated. Every enter gets
  // exactly one.
  kSensorExit,
  // Its sensor has found `other`.
  kSensorEnter,
  // It is no longer in range of `other`, or no longer pursues it. Every kInRange gets exactly one.
  kOutOfRange,
  // It has come within range of what it pursues: `other`, which is 0 for an obstacle.
  kInRange,
  // What it pursued is missing or inactive, which ends the pursuit.
  kTargetLost,
  // It has reached the end of its leash, which ends its pursuit of `other`.
  kLeashed,
  // It has passed the point of its route whose index is `other`.
  kWaypoint,
};

// Whether Event::other is a link, and not an agent.
constexpr bool IsAboutLink(EventKind kind) {
  return kind == EventKind::kLinkEnter || kind == EventKind::kLinkExit;
}

// Whether Event::other is an agent, unless it is 0.
constexpr bool MayNameOtherAgent(EventKind kind) {
  return !IsAboutLink(kind) && kind != EventKind::kWaypoint;
}

struct Event {
  EventKind kind{};
  AgentId agent = 0;  // Of a pair, the lower id.
  AgentId other = 0;

  friend auto operator<=>(const Event&, const Event&) = default;
};

}  // namespace throng
