#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "import/ground/triangle.h"

namespace throng::maps {

// The connected components of a ground: for each triangle, the index of one triangle that stands
// for its whole island. Triangles are connected if they have a corner in the same place on the
// plane, at heights no more than `max_step` apart.
std::vector<uint32_t> IslandsOf(std::span<const Triangle> triangles, double max_step);

}  // namespace throng::maps
