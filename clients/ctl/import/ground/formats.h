#pragma once

#include <string_view>

#include "import/import.h"
#include "throng/proto/map_format.h"

namespace throng::maps {

// Whether it is a kind of 3D level.
bool HasGround(proto::MapFormat format);

// Throws a Refusal for a file that it cannot use.
ImportedMap ImportGround(proto::MapFormat format, std::string_view bytes,
                         const ImportOptions& options);

// Throws a Refusal if a flag is given that is for 3D levels only.
void RefuseGroundFlags(const ImportOptions& options);

}  // namespace throng::maps
