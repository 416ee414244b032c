#pragma once

#include <algorithm>
#include <cmath>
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

// What the kernels need to know of the ground. The defaults are a flat world's.
struct Floors {
  // False if either is on a link.
  bool AreOne(float level, float other) const { return std::abs(level - other) < reach; }

  float reach = Heights::kUnbounded;  // Things meet if their levels differ by less than this.
  float inset = 0;                    // See Ground::inset.
};

}  // namespace throng::internal
