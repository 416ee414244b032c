#pragma once

#include "step/intent/nav_agent.h"

namespace throng::internal {

// Takes in the traffic that the agent meets on its way to a corner. Call it about twice a second.
// Returns whether it changed anything.
bool AdjustBerth(const NavContext& nav, NavAgent& agent, bool is_held_up);

// How far outward of its next corner it should pass.
float BerthAt(NavAgent& agent, const Waypoint& corner);

// The least that this can be where there is room, for one that passes along `forward`. It needs no
// search of the walls.
float LeastBerth(const NavAgent& agent, const Waypoint& corner, Vec2 forward);

}  // namespace throng::internal
