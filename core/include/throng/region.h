#pragma once

#include <algorithm>

#include "absl/status/status.h"
#include "throng/vec2.h"

namespace throng {

// The points within `radius` of an upright box. That is a circle if the box is a point, and a
// rectangle if the radius is 0; and either, grown by a margin, is still a Region.
struct Region {
  static Region Circle(Vec2 center, float radius) { return {center, center, radius}; }
  static Region Rectangle(Vec2 low, Vec2 high) { return {low, high, 0}; }

  Region Grown(float margin) const { return {low, high, radius + margin}; }
  Region Moved(Vec2 offset) const { return {low + offset, high + offset, radius}; }
  Vec2 center() const { return (low + high) / 2; }

  // Whether a circle has any point in it.
  bool Touches(Vec2 circle_center, float circle_radius) const {
    const double x =
        std::max({double{low.x} - circle_center.x, double{circle_center.x} - high.x, 0.0});
    const double y =
        std::max({double{low.y} - circle_center.y, double{circle_center.y} - high.y, 0.0});
    const double reach = double{radius} + circle_radius;
    return x * x + y * y <= reach * reach;
  }

  Vec2 low;
  Vec2 high;
  float radius = 0;

  friend bool operator==(const Region&, const Region&) = default;
};

absl::Status Validate(const Region& region);

}  // namespace throng
