#pragma once

#include <optional>
#include <span>
#include <variant>

#include "absl/functional/function_ref.h"
#include "model/grid_outline.h"
#include "throng/obstacle.h"

namespace throng::internal {

// Null for any other kind of obstacle.
inline const Polygon* PolygonOf(const Obstacle& obstacle) {
  return obstacle.grid ? nullptr : std::get_if<Polygon>(&obstacle.shape);
}

// Whether its edges have solid on one side.
inline bool HasInside(const Obstacle& obstacle) {
  return obstacle.grid || PolygonOf(obstacle) != nullptr;
}

using EdgeVisitor = absl::FunctionRef<void(const Segment&)>;

// Visits each capsule that makes up the obstacle's outline.
void ForEachEdge(const Obstacle& obstacle, EdgeVisitor visit);
void ForEachEdge(const Polygon& polygon, EdgeVisitor visit);

// Visits the edges that go and come when one obstacle replaces another. Either may be null. Between
// two states of one tile grid, those that stay are left out.
void ForEachChangedEdge(const Obstacle* before, const Obstacle* after, EdgeVisitor removed,
                        EdgeVisitor added);

// Whether the point is in the solid part of a polygon, by the even-odd rule, or of a tile grid.
bool Contains(const Obstacle& obstacle, Vec2 point);
bool Contains(const Polygon& polygon, Vec2 point);
// How many edges that looks at.
size_t ContainsWork(const Obstacle& obstacle);

// Twice the area of a triangle; positive if it turns anticlockwise. Doubles keep it right for a
// small one far from the origin.
inline double Turn(Vec2 a, Vec2 b, Vec2 c) {
  return (double{b.x} - a.x) * (double{c.y} - a.y) - (double{b.y} - a.y) * (double{c.x} - a.x);
}

// Whether the edge crosses the ray that leaves `point` along the x axis. Of two edges that meet on
// the ray and go on across it, one does.
inline bool CrossesRayFrom(Vec2 point, Vec2 a, Vec2 b) {
  return (a.y > point.y) != (b.y > point.y) && (Turn(a, b, point) > 0) == (b.y > a.y);
}

// Positive for an anticlockwise outline.
double SignedArea(std::span<const Vec2> outline);

// By the even-odd rule.
bool Encloses(std::span<const Vec2> outline, Vec2 point);

}  // namespace throng::internal
