#pragma once

#include "import/level.h"

namespace throng::maps {

// Scales a level and makes obstacles of it. It refuses one that a world could not take.
ImportedMap BuildScenario(Level level, double scale);

}  // namespace throng::maps
