#pragma once

#include <algorithm>
#include <limits>

namespace throng::internal {

// The heights of the agents that something concerns. By default, all.
struct Heights {
  static constexpr float kUnbounded = std::numeric_limits<float>::infinity();

  bool Contains(float z) const { return low <= z && z <= high; }
  bool Contains(Heights other) const { return low <= other.low && other.high <= high; }
  bool Overlaps(Heights other) const { return low <= other.high && other.low <= high; }
  Heights SharedWith(Heights other) const {
    return {std::max(low, other.low), std::min(high, other.high)};
  }

  friend auto operator<=>(const Heights&, const Heights&) = default;

  float low = -kUnbounded;
  float high = kUnbounded;
};

}  // namespace throng::internal
