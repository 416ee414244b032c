#pragma once

#include <vector>

#include "obstacles/map.h"

namespace throng::internal {

// Boxes that hold every wall, solid cell, area and end of a link that one map has and the other has
// not. Both must have the same ground.
std::vector<Box> DifferenceOf(const Map& before, const Map& after);

}  // namespace throng::internal
