#include "model/outline.h"

#include <utility>
#include <vector>

namespace throng::internal {
namespace {

void ForEachEdgeRound(std::span<const Vec2> outline, EdgeVisitor visit) {
  for (size_t i = 0; i < outline.size(); ++i)
    visit({outline[i], outline[(i + 1) % outline.size()]});
}

}  // namespace

void ForEachEdge(const Obstacle& obstacle, EdgeVisitor visit) {
  if (obstacle.grid) {
    ForEachGridEdge(*obstacle.grid, [&](const GridEdge& edge) { visit(edge.In(*obstacle.grid)); });
  } else if (const auto* circle = std::get_if<Circle>(&obstacle.shape)) {
    visit({circle->center, circle->center, circle->radius});
  } else if (const auto* segment = std::get_if<Segment>(&obstacle.shape)) {
    visit(*segment);
  } else if (const auto* line = std::get_if<Polyline>(&obstacle.shape)) {
    for (size_t i = 1; i < line->points.size(); ++i)
      visit({line->points[i - 1], line->points[i], line->radius});
  } else if (const auto* polygon = std::get_if<Polygon>(&obstacle.shape)) {
    ForEachEdge(*polygon, visit);
  }
}

void ForEachEdge(const Polygon& polygon, EdgeVisitor visit) {
  ForEachEdgeRound(polygon.points, visit);
  for (const std::vector<Vec2>& hole : polygon.holes) ForEachEdgeRound(hole, visit);
}

void ForEachChangedEdge(const Obstacle* before, const Obstacle* after, EdgeVisitor removed,
                        EdgeVisitor added) {
  if (before == nullptr || after == nullptr || !DifferOnlyInCells(*before, *after)) {
    if (before != nullptr) ForEachEdge(*before, removed);
    if (after != nullptr) ForEachEdge(*after, added);
    return;
  }
  const TileGrid& grid = *after->grid;
  std::vector<GridEdge> old_edges;
  old_edges.reserve(before->grid->edge_count());
  ForEachGridEdge(*before->grid, [&](const GridEdge& edge) { old_edges.push_back(edge); });
  auto old = old_edges.begin();
  ForEachGridEdge(grid, [&](const GridEdge& edge) {
    while (old != old_edges.end() && *old < edge) removed(old++->In(grid));
    if (old != old_edges.end() && *old == edge) {
      ++old;
    } else {
      added(edge.In(grid));
    }
  });
  while (old != old_edges.end()) removed(old++->In(grid));
}

bool Contains(const Obstacle& obstacle, Vec2 point) {
  if (obstacle.grid) return obstacle.grid->IsSolidAt(point);
  const Polygon* polygon = PolygonOf(obstacle);
  return polygon != nullptr && Contains(*polygon, point);
}

bool Contains(const Polygon& polygon, Vec2 point) {
  bool inside = Encloses(polygon.points, point) != polygon.inverted;
  for (const std::vector<Vec2>& hole : polygon.holes) inside ^= Encloses(hole, point);
  return inside;
}

size_t ContainsWork(const Obstacle& obstacle) { return obstacle.grid ? 1 : EdgeCount(obstacle); }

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
  for (const Vec2 b : outline) inside ^= CrossesRayFrom(point, std::exchange(a, b), b);
  return inside;
}

}  // namespace throng::internal
