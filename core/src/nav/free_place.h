#pragma once

#include <optional>

#include "nav/terrain.h"

namespace throng::internal {

// Whether an agent at `point` is in a solid, wholly or in part, or in a pillar from which one push
// would not free it.
bool IsTrapped(Terrain& terrain, Vec2 point);

// The nearest place to `point` where the agent is in no solid and overlaps no wall. Unless it
// starts inside a solid, it stays on its own side of segments and polylines. Empty if there is no
// such place, or Terrain::work passes `max_work` first.
std::optional<Vec2> NearestFreePlace(Terrain& terrain, Vec2 point, Work max_work);

}  // namespace throng::internal
