#pragma once

#include "import/ground/ground_level.h"
#include "import/ground/triangle_soup.h"

namespace throng::maps {

// Finds where an agent can stand on a model. `kind` is such as "an OBJ model".
GroundLevel Bake(const TriangleSoup& soup, const char* kind, const ImportOptions& options);

}  // namespace throng::maps
