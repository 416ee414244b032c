#pragma once

#include "import/level.h"

namespace throng::maps {

// Replaces the level's grids by polygons in which staircases are slopes. It only adds solid, so no
// passage opens, and it leaves every gap at least 98% as wide as it was.
void SmoothStaircases(Level& level);

}  // namespace throng::maps
