#pragma once

#include <span>

#include "state/world.h"
#include "throng/raycast.h"

namespace throng::internal {

// The ray must be valid.
RaycastResult Raycast(const World& world, const Ray& ray, std::span<RaycastHit> hits);

// Looks at no agents.
bool HitsObstacle(const World& world, const Ray& ray);

}  // namespace throng::internal
