#pragma once

#include <cstdint>

#include "nav/route.h"

namespace throng::internal {

// What a navigating agent knows of its route, besides its Goal.
struct Corridor {
  static constexpr uint32_t kOffsetTurns = 1 << 0;  // `group_offset` is in the frame of its travel.
  static constexpr uint32_t kOwnSearch = 1 << 1;    // It no longer shares its formation's route.
  static constexpr uint32_t kPartial = 1 << 2;      // The route goes on beyond its last waypoint.
  static constexpr uint32_t kRounding = 1 << 3;     // The route bends round the next waypoint.
  static constexpr uint32_t kPlanned = 1 << 4;      // `end` and `anchor` have been set.
  static constexpr uint32_t kQueued = 1 << 5;       // It has asked for a route.
  static constexpr uint32_t kBlocked = 1 << 6;      // Something has been put on it, further on.
  static constexpr uint32_t kDetour = 1 << 7;       // It is not the shortest, but avoids a queue.

  bool Has(uint32_t flag) const { return (flags & flag) != 0; }

  Place end;     // Of this leg, or the nearest that it can get to that.
  Place anchor;  // What the route was planned for: the leg's end, or the middle of a formation.
  Vec2 forward;  // It has passed its next waypoint once it is beyond it in this direction.
  Vec2 group_offset;  // From the middle of its group: ahead, and to the left.
  // Its waypoints in the RoutePool, from the one that Goal::target is at or beside.
  uint32_t next = 0;
  uint32_t stop = 0;
  float length_left = 0;  // Of its route, when it came to rest behind others.
  float berth = 0;        // How wide a road the traffic round it calls for.
  uint32_t since = 0;     // The tick when it asked for a route, if kQueued, or else got this one.
  uint32_t flags = 0;
};

// An agent's way along a link.
struct Transit {
  LinkId link = 0;
  Place from;
  Place to;
  float seconds = 0;
};

}  // namespace throng::internal
