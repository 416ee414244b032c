#include "model/outline.h"

namespace throng::internal {
namespace {

// Twice the signed area of a triangle. Doubles keep it right for a small one far from the origin.
double Turn(Vec2 a, Vec2 b, Vec2 c) {
  return (double{b.x} - a.x) * (double{c.y} - a.y) - (double{b.y} - a.y) * (double{c.x} - a.x);
}

}  // namespace

double SignedArea(std::span<const Vec2> outline) {
  double doubled = 0;
  for (size_t i = 2; i < outline.size(); ++i) {
    doubled += Turn(outline[0], outline[i - 1], outline[i]);
  }
  return doubled / 2;
}

bool Encloses(std::span<const Vec2> outline, Vec2 point) {
  bool inside = false;
  Vec2 a = outline.back();
  for (const Vec2 b : outline) {
    const bool straddles = (a.y > point.y) != (b.y > point.y);
    if (straddles && (Turn(a, b, point) > 0) == (b.y > a.y)) inside = !inside;
    a = b;
  }
  return inside;
}

}  // namespace throng::internal
