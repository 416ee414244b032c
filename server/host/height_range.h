#pragma once

#include <cmath>

namespace throng::server {

// The heights that a view takes in, both ends included. By default, all.
struct HeightRange {
  bool all() const { return *this == HeightRange(); }
  bool Contains(float z) const { return z >= low && z <= high; }
  HeightRange Moved(float rise) const { return {low + rise, high + rise}; }

  float low = -INFINITY;
  float high = INFINITY;

  friend bool operator==(const HeightRange&, const HeightRange&) = default;
};

}  // namespace throng::server
