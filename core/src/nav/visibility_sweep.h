#pragma once

#include <array>
#include <span>

#include "nav/corners.h"

namespace throng::internal {

// What can be seen from one point: each corner that has no nearer one within about 15 degrees of
// it. Linking each corner to those is enough to connect all that can reach each other, by paths
// only a little longer than the shortest, with a few links each.
struct Sighting {
  static constexpr int kMostCorners = 21;

  std::span<const uint32_t> corners() const { return {indexes.data(), count}; }

  std::array<uint32_t, kMostCorners> indexes;  // Nearest first.
  uint32_t count = 0;
  Box depends_on;  // No change to walls or corners outside it can change this sighting.
};

// `tree` has a box for each of `corners`.
Sighting LookAround(Vec2 eye, std::span<const Corner> corners, const BoxTree& tree,
                    Terrain& terrain);

}  // namespace throng::internal
