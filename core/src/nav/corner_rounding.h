#pragma once

#include <span>
#include <vector>

#include "nav/route.h"
#include "nav/string_pulling.h"

namespace throng::internal {

// Turns a taut path for a point into one for the agent, and appends the waypoints between its ends.
// Only the ends are without a corner, and the agent must fit at both.
void RoundCorners(const NavGraph& graph, std::span<const Pivot> path, Terrain& terrain,
                  std::vector<Waypoint>& waypoints);

}  // namespace throng::internal
