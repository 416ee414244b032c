#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace throng::maps {

struct Point {
  Point operator+(Point other) const { return {x + other.x, y + other.y}; }
  Point operator-(Point other) const { return {x - other.x, y - other.y}; }
  Point operator*(double scale) const { return {x * scale, y * scale}; }
  // Each coordinate by its own.
  Point operator*(Point other) const { return {x * other.x, y * other.y}; }
  Point operator/(Point other) const { return {x / other.x, y / other.y}; }

  double x = 0;
  double y = 0;

  friend auto operator<=>(const Point&, const Point&) = default;
};

inline double Dot(Point a, Point b) { return a.x * b.x + a.y * b.y; }
// Positive when `b` points to the left of `a`, with y upwards.
inline double Cross(Point a, Point b) { return a.x * b.y - a.y * b.x; }
inline double Length(Point v) { return std::sqrt(Dot(v, v)); }

using Ring = std::vector<Point>;

// Positive if the inside is on the left.
inline double SignedArea(const Ring& ring) {
  double doubled = 0;
  for (size_t i = 2; i < ring.size(); ++i)
    doubled += Cross(ring[i - 1] - ring[0], ring[i] - ring[0]);
  return doubled / 2;
}

// Upright. It starts out empty.
struct Rectangle {
  bool empty() const { return low.x >= high.x || low.y >= high.y; }
  Ring corners() const { return {low, {high.x, low.y}, high, {low.x, high.y}}; }

  bool Overlaps(const Rectangle& other) const {
    return low.x < other.high.x && other.low.x < high.x && low.y < other.high.y &&
           other.low.y < high.y;
  }

  void Include(Point point) {
    low = {std::min(low.x, point.x), std::min(low.y, point.y)};
    high = {std::max(high.x, point.x), std::max(high.y, point.y)};
  }

  void Include(const Rectangle& other) {
    if (other.empty()) return;
    Include(other.low);
    Include(other.high);
  }

  Point low{INFINITY, INFINITY};
  Point high{-INFINITY, -INFINITY};
};

}  // namespace throng::maps
