#pragma once

#include "step/intent/nav_agent.h"

namespace throng::internal {

// What becomes of a route when the map changes or the goal moves. Each returns whether it changed
// the agent.

// Asks for another path if the change has blocked this one, or may have opened a shorter.
bool ReviewRoute(NavAgent& agent, const MapChange& change, const Map& map);

// Whether the change concerns the link from `route[0]` to `route[1]`.
bool ChangesLink(const MapChange& change, std::span<const Waypoint> route, float radius);

// Keeps as much of the route as still leads to where its leader or its new destination is.
bool TrackGoal(NavAgent& agent, const Map& map);

}  // namespace throng::internal
