#pragma once

#include <string_view>

#include "import/ground/ground_level.h"

namespace throng::maps {

// A Detour tile set as ground, areas and links. Throws a Refusal for a file that it cannot use.
GroundLevel ReadDetour(std::string_view bytes, const ImportOptions& options);

}  // namespace throng::maps
