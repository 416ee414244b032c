#pragma once

#include <memory>

#include "throng/obstacle.h"
#include "throng/region.h"

namespace throng::server {

// Cuts the polygon off just outside `window`, which may leave it no points. Says whether any went.
bool Clip(Polygon& polygon, const Region& window);

// The obstacle as it is within `window`, cut off just outside. That is the same pointer if nothing
// had to go or it is a circle or a tile grid, and null if nothing is left.
std::shared_ptr<const Obstacle> Clipped(const std::shared_ptr<const Obstacle>& obstacle,
                                        const Region& window);

}  // namespace throng::server
