#include "throng/obstacle.h"

#include <algorithm>
#include <array>
#include <span>

#include "absl/strings/str_format.h"
#include "base/box_tree.h"
#include "model/checks.h"
#include "model/outline.h"
#include "throng/agent.h"
#include "throng/area.h"
#include "throng/intent.h"

namespace throng {
namespace {

using internal::CheckAtMost;
using internal::FirstError;
using internal::Turn;

// These take as much memory as one edge.
constexpr size_t kCellsPerEdge = 512;

// Where two edges pass through each other. Touching is not crossing.
std::optional<Vec2> CrossingOf(const Segment& p, const Segment& q) {
  const double from = Turn(q.a, q.b, p.a);
  const double to = Turn(q.a, q.b, p.b);
  if (from * to >= 0 || Turn(p.a, p.b, q.a) * Turn(p.a, p.b, q.b) >= 0) return std::nullopt;
  return p.a + (p.b - p.a) * static_cast<float>(from / (from - to));
}

std::optional<Vec2> FindSelfCrossing(const Obstacle& obstacle) {
  std::vector<Segment> edges;
  std::vector<internal::Box> boxes;
  internal::ForEachEdge(obstacle, [&](const Segment& edge) {
    edges.push_back(edge);
    boxes.push_back(internal::BoundsOf(std::array{edge.a, edge.b}));
  });
  // Edges that follow each other lie near each other, which is the order that the tree needs.
  const internal::BoxTree tree(boxes);
  std::optional<Vec2> crossing;
  for (size_t i = 0; i < edges.size() && !crossing; ++i) {
    tree.ForEach([&](const internal::Box& box) { return !crossing && box.Overlaps(boxes[i]); },
                 [&](uint32_t other) {
                   if (other > i) crossing = CrossingOf(edges[i], edges[other]);
                 });
  }
  return crossing;
}

absl::Status CheckPoints(const char* field, std::span<const Vec2> points, size_t fewest) {
  if (points.size() < fewest || points.size() > kMaxObstaclePoints) {
    return absl::InvalidArgumentError(absl::StrFormat("%s has %d, but must have from %d to %d",
                                                      field, points.size(), fewest,
                                                      kMaxObstaclePoints));
  }
  for (size_t i = 0; i < points.size(); ++i) {
    if (ValidatePosition(field, points[i]).ok()) continue;
    return ValidatePosition(absl::StrFormat("%s[%d]", field, i).c_str(), points[i]);
  }
  return absl::OkStatus();
}

absl::Status Check(const Circle& circle) {
  return FirstError({ValidatePosition("circle.center", circle.center),
                     internal::CheckRange("circle.radius", circle.radius, kMinRadius, kMaxRadius)});
}

absl::Status Check(const Segment& segment) {
  return FirstError({ValidatePosition("segment.a", segment.a),
                     ValidatePosition("segment.b", segment.b),
                     CheckAtMost("segment.radius", segment.radius, kMaxRadius)});
}

absl::Status Check(const Polyline& polyline) {
  return FirstError({CheckPoints("polyline.points", polyline.points, 2),
                     CheckAtMost("polyline.radius", polyline.radius, kMaxRadius)});
}

absl::Status CheckOutline(const std::string& field, const std::vector<Vec2>& points) {
  absl::Status status = CheckPoints(field.c_str(), points, 3);
  // The halves of a figure of eight can cancel out.
  if (status.ok() && internal::SignedArea(points) == 0 &&
      !FindSelfCrossing({.shape = Polygon{points}})) {
    return absl::InvalidArgumentError(field + " enclose no area; a wall is a polyline");
  }
  return status;
}

size_t PointCount(const Polygon& polygon) {
  size_t count = polygon.points.size();
  for (const std::vector<Vec2>& hole : polygon.holes) count += hole.size();
  return count;
}

absl::Status Check(const Polygon& polygon) {
  absl::Status status = CheckOutline("polygon.points", polygon.points);
  if (status.ok() && PointCount(polygon) > kMaxObstaclePoints) {
    return absl::InvalidArgumentError(
        absl::StrFormat("polygon has %d points with its holes, but may have at most %d",
                        PointCount(polygon), kMaxObstaclePoints));
  }
  for (size_t i = 0; i < polygon.holes.size() && status.ok(); ++i)
    status = CheckOutline(absl::StrFormat("polygon.holes[%d].points", i), polygon.holes[i]);
  return status;
}

}  // namespace

absl::Status Validate(const Obstacle& obstacle) {
  if (absl::Status status = internal::CheckHeight("z", obstacle.z); !status.ok()) return status;
  // No TileGrid is invalid.
  if (obstacle.grid) return internal::CheckId(obstacle.id);
  return FirstError({internal::CheckId(obstacle.id),
                     std::visit([](const auto& shape) { return Check(shape); }, obstacle.shape)});
}

absl::Status Validate(const Area& area) {
  return FirstError(
      {internal::CheckId(area.id), Check(area.polygon),
       internal::CheckRange("cost", area.cost, kMinAreaCost, kMaxAreaCost),
       internal::CheckRange("speed_scale", area.speed_scale, 1 / kMaxSpeedScale, kMaxSpeedScale),
       internal::CheckHeight("z", area.z)});
}

size_t EdgeCount(const Area& area) { return PointCount(area.polygon); }

std::optional<std::string> WarningFor(const Obstacle& obstacle) {
  const Polygon* polygon = internal::PolygonOf(obstacle);
  if (polygon == nullptr) return std::nullopt;
  if (const std::optional<Vec2> crossing = FindSelfCrossing(obstacle)) {
    return absl::StrFormat(
        "obstacle %d: the polygon crosses itself at (%g, %g); ground that it encloses twice is "
        "open",
        obstacle.id, crossing->x, crossing->y);
  }
  for (size_t i = 0; i < polygon->holes.size(); ++i) {
    // Nothing crosses, so a hole is wholly in or out, but some of its points may be on the outline.
    const std::span first = std::span(polygon->holes[i]).first(3);
    if (std::none_of(first.begin(), first.end(),
                     [&](Vec2 point) { return internal::Encloses(polygon->points, point); })) {
      return absl::StrFormat("obstacle %d: polygon.holes[%d] lies outside the polygon's points",
                             obstacle.id, i);
    }
  }
  return std::nullopt;
}

bool DifferOnlyInCells(const Obstacle& a, const Obstacle& b) {
  return a.grid && b.grid && a.grid->layout() == b.grid->layout() && a.layer == b.layer &&
         a.collides_with == b.collides_with && a.z == b.z;
}

bool CanBePursued(const Obstacle& obstacle) {
  return !obstacle.grid && EdgeCount(obstacle) <= Pursue::kMaxEdges;
}

size_t EdgeCount(const Obstacle& obstacle) {
  if (obstacle.grid) {
    const TileGrid::Layout& layout = obstacle.grid->layout();
    return obstacle.grid->edge_count() +
           (size_t{layout.columns} * layout.rows + kCellsPerEdge - 1) / kCellsPerEdge;
  }
  if (const Polygon* polygon = internal::PolygonOf(obstacle)) return PointCount(*polygon);
  const auto* line = std::get_if<Polyline>(&obstacle.shape);
  return line != nullptr ? std::max<size_t>(line->points.size(), 1) - 1 : 1;
}

}  // namespace throng
