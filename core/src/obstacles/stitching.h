#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "base/point.h"
#include "throng/ground.h"

namespace throng::internal {

// A triangle of the ground, anticlockwise. Side `i` runs from corner `i` to the next.
struct Face {
  static constexpr uint32_t kNone = 0xFFFFFFFF;

  Place Corner(int index) const { return {corners[index], heights[index]}; }

  bool Contains(Point point) const {
    const Point a = Point(corners[0]) - point;
    const Point b = Point(corners[1]) - point;
    const Point c = Point(corners[2]) - point;
    return (a.Cross(b) >= 0) & (b.Cross(c) >= 0) & (c.Cross(a) >= 0);
  }

  // Never beyond its corners' heights, even for a point outside it.
  float HeightAt(Point point) const {
    const Point u = Point(corners[1]) - corners[0];
    const Point v = Point(corners[2]) - corners[0];
    const Point to = point - corners[0];
    const double rise =
        (to.Cross(v) * (heights[1] - heights[0]) + u.Cross(to) * (heights[2] - heights[0])) /
        u.Cross(v);
    const auto [low, high] = std::minmax({heights[0], heights[1], heights[2]});
    return std::clamp(static_cast<float>(heights[0] + rise), low, high);
  }

  std::array<Vec2, 3> corners;
  std::array<float, 3> heights;
  std::array<uint32_t, 3> neighbors{kNone, kNone, kNone};
};

struct StitchedGround {
  std::vector<Face> faces;  // Along a Hilbert curve.

  // Of the triangles given.
  size_t degenerate = 0;
  size_t repeated = 0;
  size_t flipped = 0;  // Wound against most of the others.
};

// Finds which triangles are neighbours. The ground must be valid. Fails if none has any area.
absl::StatusOr<StitchedGround> Stitch(const Ground& ground);

}  // namespace throng::internal
