// Union-find over triangles, whose corners are sorted to bring those in one place together.

#include "import/ground/islands.h"

#include <numeric>
#include <tuple>

namespace throng::maps {

std::vector<uint32_t> IslandsOf(std::span<const Triangle> triangles, double max_step) {
  std::vector<std::tuple<float, float, float, uint32_t>> corners;
  for (uint32_t i = 0; i < triangles.size(); ++i) {
    for (const auto& [x, y, z] : triangles[i]) corners.emplace_back(x, y, z, i);
  }
  std::ranges::sort(corners);

  std::vector<uint32_t> parents(triangles.size());
  std::iota(parents.begin(), parents.end(), 0);
  const auto root_of = [&](uint32_t at) {
    while (parents[at] != at) at = parents[at] = parents[parents[at]];
    return at;
  };
  for (size_t i = 1; i < corners.size(); ++i) {
    const auto [x, y, z, triangle] = corners[i];
    const auto [last_x, last_y, last_z, last_triangle] = corners[i - 1];
    if (x == last_x && y == last_y && z - last_z <= max_step)
      parents[root_of(triangle)] = root_of(last_triangle);
  }
  for (uint32_t i = 0; i < parents.size(); ++i) parents[i] = root_of(i);
  return parents;
}

}  // namespace throng::maps
