#pragma once

#include <functional>
#include <span>

#include "import/ground/triangle.h"

namespace throng::maps {

// The level's faces that are over a point, or beside it as far as the ground's triangle there goes.
using FacesNear = std::function<std::span<const Triangle* const>(Point)>;

// Whether an island of ground is inside a wall, a rock or the like. Recast voxelizes surfaces, so
// it takes the floor in a tall solid for a room. `eye_height` must be within the island's headroom.
bool IsInsideSolid(std::span<const Triangle> island, double eye_height,
                   const FacesNear& faces_near);

}  // namespace throng::maps
