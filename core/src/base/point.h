#pragma once

#include <algorithm>
#include <cmath>

#include "base/box.h"
#include "throng/vec2.h"

namespace throng::internal {

// A Vec2 in doubles, for geometry that floats are too coarse for.
struct Point {
  constexpr Point() = default;
  constexpr Point(double x_value, double y_value) : x(x_value), y(y_value) {}
  constexpr Point(Vec2 v) : x(v.x), y(v.y) {}

  Point operator+(Point other) const { return {x + other.x, y + other.y}; }
  Point operator-(Point other) const { return {x - other.x, y - other.y}; }
  Point operator-() const { return {-x, -y}; }
  Point operator*(double scale) const { return {x * scale, y * scale}; }
  double Dot(Point other) const { return x * other.x + y * other.y; }
  // Positive when `other` points to the left of this.
  double Cross(Point other) const { return x * other.y - y * other.x; }
  double LengthSquared() const { return Dot(*this); }
  double Length() const { return std::sqrt(Dot(*this)); }
  Point Left() const { return {-y, x}; }
  // Zero stays zero.
  Point Unit() const {
    const double length = Length();
    return length > 0 ? *this * (1 / length) : Point();
  }
  Vec2 Rounded() const { return {static_cast<float>(x), static_cast<float>(y)}; }

  friend auto operator<=>(const Point&, const Point&) = default;

  double x = 0;
  double y = 0;
};

// Where the segment from `a` to `b` comes nearest to `point`, as a share of its length.
inline double NearestShare(Point a, Point b, Point point) {
  const double squared = (b - a).LengthSquared();
  return squared > 0 ? std::clamp((point - a).Dot(b - a) / squared, 0.0, 1.0) : 0;
}

// An end of the segment is returned exactly.
inline Point NearestOnSegment(Point a, Point b, Point point) {
  const double share = NearestShare(a, b, point);
  return share < 1 ? a + (b - a) * share : b;
}

// Whether two segments cross. A point on a line counts as being to its right. So a chain of
// segments cannot slip through another at a joint of either.
inline bool SegmentsCross(Point from, Point to, Point a, Point b) {
  const Point way = to - from;
  return ((way.Cross(a - from) > 0) != (way.Cross(b - from) > 0)) &
         (((b - a).Cross(from - a) > 0) != ((b - a).Cross(to - a) > 0));
}

// For segments that cross: where, as a share of the first.
inline double CrossingShare(Point from, Point to, Point a, Point b) {
  const double before = (b - a).Cross(from - a);
  return before / (before - (b - a).Cross(to - a));
}

// Whether the segment from `a` to `b` meets the box.
inline bool Touches(const Box& box, Point a, Point b) {
  if (!BoxAround(a.Rounded(), b.Rounded()).Overlaps(box)) return false;
  const Point way = b - a;
  const Point size = Point(box.high) - box.low;
  return std::abs(way.Cross(Point(box.low) + box.high - a * 2)) <=
         std::abs(way.x) * size.y + std::abs(way.y) * size.x;
}

}  // namespace throng::internal
