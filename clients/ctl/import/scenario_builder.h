#pragma once

#include "import/level.h"

namespace throng::maps {

// Scales a level and makes obstacles of it. It refuses one that a world could not take.
ImportedMap BuildScenario(Level level, double scale);

// Raises the world's max_obstacles, with a warning, if `count` is above the usual limit. `what` is
// such as "edges".
void AllowObstacleCount(size_t count, const char* what, ImportedMap& map);

}  // namespace throng::maps
