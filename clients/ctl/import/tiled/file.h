#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "import/document.h"

namespace throng::maps::tiled {

// A map, a tileset or a template, in XML or JSON. XML comes back in the shape that JSON has, so
// that one reader serves both.
Json Parse(std::string_view text);

// The global tile ids of `part`, which is the layer or one of its chunks, row after row.
std::vector<uint32_t> TilesOf(const Json& layer, const Json& part, int64_t columns, int64_t rows);

}  // namespace throng::maps::tiled
