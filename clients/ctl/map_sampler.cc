#include "map_sampler.h"

#include <algorithm>
#include <cmath>

namespace throng::ctl {

MapSampler::MapSampler(const maps::ImportedMap& map) {
  for (const v1::GroundPiece& piece : map.scenario.ground()) {
    const auto corner = [&](int i) {
      const float* vertex = piece.vertices().data() + size_t{3} * piece.triangles(i);
      return Corner{vertex[0], vertex[1], vertex[2]};
    };
    for (int i = 0; i < piece.triangles_size(); i += 3)
      Add({corner(i), corner(i + 1), corner(i + 2)});
  }
  if (!triangles_.empty()) return;
  const Corner low{map.extent.low().x(), map.extent.low().y()};
  const Corner high{map.extent.high().x(), map.extent.high().y()};
  Add({low, Corner{high.x, low.y}, high});
  Add({low, high, Corner{low.x, high.y}});
}

v1::Place MapSampler::Draw(std::mt19937& random) const {
  const auto chosen =
      std::ranges::lower_bound(areas_up_to_, std::uniform_real_distribution(0.0, area())(random));
  const auto& [a, b, c] = triangles_[chosen - areas_up_to_.begin()];
  std::uniform_real_distribution<float> share;
  float u = share(random);
  float v = share(random);
  // Half of the parallelogram is outside the triangle, and is folded onto it.
  if (u + v > 1) {
    u = 1 - u;
    v = 1 - v;
  }
  v1::Place place;
  place.set_x(a.x + u * (b.x - a.x) + v * (c.x - a.x));
  place.set_y(a.y + u * (b.y - a.y) + v * (c.y - a.y));
  place.set_z(a.z + u * (b.z - a.z) + v * (c.z - a.z));
  return place;
}

void MapSampler::Add(const Triangle& triangle) {
  const auto& [a, b, c] = triangle;
  const double doubled = double{b.x - a.x} * (c.y - a.y) - double{b.y - a.y} * (c.x - a.x);
  areas_up_to_.push_back((triangles_.empty() ? 0 : area()) + std::abs(doubled) / 2);
  triangles_.push_back(triangle);
}

}  // namespace throng::ctl
