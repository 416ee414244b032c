#pragma once

#include <algorithm>
#include <limits>
#include <span>

#include "throng/vec2.h"

namespace throng::internal {

// Axis-aligned. It starts out empty, overlapping nothing.
struct Box {
  static constexpr float kFar = std::numeric_limits<float>::max();

  Vec2 low{kFar, kFar};
  Vec2 high{-kFar, -kFar};

  bool empty() const { return low.x > high.x; }

  bool Contains(Vec2 point) const {
    return low.x <= point.x && point.x <= high.x && low.y <= point.y && point.y <= high.y;
  }

  bool Overlaps(const Box& other) const {
    return low.x <= other.high.x && other.low.x <= high.x && low.y <= other.high.y &&
           other.low.y <= high.y;
  }

  void Include(const Box& other) {
    low = {std::min(low.x, other.low.x), std::min(low.y, other.low.y)};
    high = {std::max(high.x, other.high.x), std::max(high.y, other.high.y)};
  }

  void Include(Vec2 point) { Include(Box{point, point}); }

  Box SharedWith(const Box& other) const {
    return {{std::max(low.x, other.low.x), std::max(low.y, other.low.y)},
            {std::min(high.x, other.high.x), std::min(high.y, other.high.y)}};
  }

  // 0 from inside.
  float DistanceTo(Vec2 point) const {
    return Length({std::max({low.x - point.x, point.x - high.x, 0.0F}),
                   std::max({low.y - point.y, point.y - high.y, 0.0F})});
  }

  Box Grown(float margin) const {
    return {low - Vec2{margin, margin}, high + Vec2{margin, margin}};
  }
};

inline Box BoxAround(Vec2 a, Vec2 b) {
  return {{std::min(a.x, b.x), std::min(a.y, b.y)}, {std::max(a.x, b.x), std::max(a.y, b.y)}};
}

inline Box BoundsOf(std::span<const Vec2> points) {
  Box box;
  for (const Vec2 point : points) box.Include(point);
  return box;
}

}  // namespace throng::internal
