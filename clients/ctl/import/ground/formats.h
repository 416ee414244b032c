#pragma once

#include <optional>
#include <string_view>

#include "import/import.h"

namespace throng::maps {

// Nothing if the file is no kind of 3D level. Throws a Refusal if it is one that cannot be used.
std::optional<ImportedMap> ImportGround(std::string_view bytes, const ImportOptions& options);

// Throws a Refusal if a flag is given that is for 3D levels only.
void RefuseGroundFlags(const ImportOptions& options);

}  // namespace throng::maps
