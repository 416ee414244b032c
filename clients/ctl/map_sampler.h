#pragma once

#include <array>
#include <random>
#include <vector>

#include "import/import.h"

namespace throng::ctl {

// Draws places evenly by area: from every floor of a 3D level, or from the extent of a flat map.
class MapSampler {
 public:
  explicit MapSampler(const maps::ImportedMap& map);

  // As seen from above, with each floor counted.
  double area() const { return areas_up_to_.back(); }
  // On a flat map, its z is 0.
  v1::Place Draw(std::mt19937& random) const;

 private:
  struct Corner {
    float x = 0;
    float y = 0;
    float z = 0;
  };
  using Triangle = std::array<Corner, 3>;

  void Add(const Triangle& triangle);

  std::vector<Triangle> triangles_;
  std::vector<double> areas_up_to_;  // Of the triangles up to and including each.
};

}  // namespace throng::ctl
