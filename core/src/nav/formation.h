#pragma once

#include <span>
#include <vector>

#include "nav/terrain.h"
#include "throng/formation.h"

namespace throng::internal {

// A place for each of `bodies`, from `center`. `terrain` is that of the largest agent. Once
// its work reaches `max_work`, the remaining places ignore obstacles.
std::vector<Vec2> Arrange(std::span<const Body> bodies, Vec2 center, const Formation& formation,
                          Terrain& terrain, Work max_work);

}  // namespace throng::internal
