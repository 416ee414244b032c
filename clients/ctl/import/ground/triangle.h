#pragma once

#include <array>
#include <utility>

#include "import/geometry.h"

namespace throng::maps {

// In the world, z is up.
struct Point3 {
  // The point as seen from above.
  Point plan() const { return {x, y}; }
  bool IsFinite() const { return std::isfinite(x) && std::isfinite(y) && std::isfinite(z); }

  float x = 0;
  float y = 0;
  float z = 0;

  friend bool operator==(const Point3&, const Point3&) = default;

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const Point3& point) {
    return Hash::combine(std::move(hash), point.x, point.y, point.z);
  }
};

// Anticlockwise when seen from its front.
using Triangle = std::array<Point3, 3>;

// It points out of the front, and its length is twice the area.
inline std::array<double, 3> NormalOf(const Triangle& triangle) {
  const auto& [a, b, c] = triangle;
  const Point u = b.plan() - a.plan();
  const Point v = c.plan() - a.plan();
  const double u_rise = double{b.z} - a.z;
  const double v_rise = double{c.z} - a.z;
  return {u.y * v_rise - u_rise * v.y, u_rise * v.x - u.x * v_rise, Cross(u, v)};
}

// The area as seen from above. Negative if the triangle faces down.
inline double PlanArea(const Triangle& triangle) { return NormalOf(triangle)[2] / 2; }

// Of the plane that the triangle lies in, which must not be vertical.
inline double HeightAt(const Triangle& triangle, Point point) {
  const auto [x, y, z] = NormalOf(triangle);
  return triangle[0].z - Dot({x, y}, point - triangle[0].plan()) / z;
}

inline Rectangle PlanBounds(const Triangle& triangle) {
  Rectangle bounds;
  for (const Point3& corner : triangle) bounds.Include(corner.plan());
  return bounds;
}

}  // namespace throng::maps
