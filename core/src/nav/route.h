#pragma once

#include <vector>

#include "throng/area.h"
#include "throng/ground.h"

namespace throng::internal {

// A point of a route, between its start and its end.
struct Waypoint {
  bool is_at_corner() const { return outward != Vec2{}; }

  Place place;
  // Away from the corner that the route rounds here. Zero where the route is held by an area or a
  // link, and so must not be cut short.
  Vec2 outward;
  float room = 0;         // How far outward a crowd may spread.
  float length_left = 0;  // From here to the end.
  LinkId link = 0;        // That leads to the next waypoint.
};

struct Route {
  std::vector<Waypoint> waypoints;
  Place end;
  bool reached = true;  // If not, `end` is as near to the goal as can be reached.
};

}  // namespace throng::internal
