#pragma once

#include <span>

#include "state/world.h"
#include "throng/query.h"

namespace throng::internal {

// The ray must be valid. It gives up soon after its work passes `max_work`.
Found Raycast(const World& world, const Ray& ray, std::span<Hit> hits, size_t max_work);

// Looks at no agents.
bool HitsObstacle(const World& world, const Ray& ray);

}  // namespace throng::internal
