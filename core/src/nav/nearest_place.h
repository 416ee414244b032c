#pragma once

#include "nav/corner_graph.h"

namespace throng::internal {

// The place nearest to `goal` that an agent at `eye` can reach, when it cannot reach the goal. It
// searches from both ends and not everywhere, so on a tangled map it may miss a nearer one. If the
// agent sees a corner, the result is the same from all over that corner's region.
Vec2 NearestPlace(const CornerGraph& graph, Vec2 eye, const Sighting& sighting, Vec2 goal,
                  Work& work);

// An agent this many radii from its goal has reached it as well as a wall allows.
inline constexpr float kAsGoodAsThere = 1.5F;

}  // namespace throng::internal
