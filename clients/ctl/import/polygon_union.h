#pragma once

#include <span>
#include <vector>

#include "import/level.h"

namespace throng::maps {

// The area that the rings cover, as polygons of at most kMostPoints.
std::vector<Shape> Union(std::span<const Ring> rings);

// The parts of `area` that none of `rectangles` covers.
std::vector<Shape> Uncovered(const Rectangle& area, std::span<const Rectangle> rectangles);

}  // namespace throng::maps
