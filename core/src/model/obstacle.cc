#include "throng/obstacle.h"

#include <algorithm>
#include <span>

#include "absl/strings/str_format.h"
#include "model/checks.h"
#include "model/outline.h"
#include "throng/agent.h"

namespace throng {
namespace {

using internal::CheckAtMost;
using internal::FirstError;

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

absl::Status Check(const Polygon& polygon) {
  absl::Status status = CheckPoints("polygon.points", polygon.points, 3);
  if (status.ok() && internal::SignedArea(polygon.points) == 0) {
    return absl::InvalidArgumentError("polygon.points enclose no area; a wall is a polyline");
  }
  return status;
}

}  // namespace

absl::Status Validate(const Obstacle& obstacle) {
  return FirstError({internal::CheckId(obstacle.id),
                     std::visit([](const auto& shape) { return Check(shape); }, obstacle.shape)});
}

size_t EdgeCount(const Obstacle& obstacle) {
  size_t count = 0;
  internal::ForEachEdge(obstacle, [&](const Segment& /*edge*/) { ++count; });
  return count;
}

}  // namespace throng
