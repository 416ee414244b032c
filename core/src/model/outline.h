#pragma once

#include <span>
#include <variant>

#include "throng/obstacle.h"

namespace throng::internal {

// Calls `visit(const Segment&)` for each capsule that makes up the obstacle's outline.
template <typename Visitor>
void ForEachEdge(const Obstacle& obstacle, Visitor&& visit) {
  if (const auto* circle = std::get_if<Circle>(&obstacle.shape)) {
    visit(Segment{circle->center, circle->center, circle->radius});
  } else if (const auto* segment = std::get_if<Segment>(&obstacle.shape)) {
    visit(*segment);
  } else if (const auto* line = std::get_if<Polyline>(&obstacle.shape)) {
    for (size_t i = 1; i < line->points.size(); ++i) {
      visit(Segment{line->points[i - 1], line->points[i], line->radius});
    }
  } else if (const auto* polygon = std::get_if<Polygon>(&obstacle.shape)) {
    for (size_t i = 0; i < polygon->points.size(); ++i) {
      visit(Segment{polygon->points[i], polygon->points[(i + 1) % polygon->points.size()], 0});
    }
  }
}

// Positive for an anticlockwise outline.
double SignedArea(std::span<const Vec2> outline);

// By the even-odd rule.
bool Encloses(std::span<const Vec2> outline, Vec2 point);

}  // namespace throng::internal
