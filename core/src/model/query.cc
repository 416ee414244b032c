#include "throng/query.h"

#include <cmath>

#include "absl/strings/str_format.h"
#include "base/angle.h"
#include "model/checks.h"
#include "throng/path.h"

namespace throng {
namespace {

absl::Status CheckDirection(Vec2 direction) {
  if (std::isfinite(direction.x) && std::isfinite(direction.y) && direction != Vec2{})
    return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrFormat(
      "direction is (%g, %g), but must be finite and not zero", direction.x, direction.y));
}

}  // namespace

absl::Status Validate(const Region& region) {
  if (region.low.x > region.high.x || region.low.y > region.high.y) {
    return absl::InvalidArgumentError(
        absl::StrFormat("low is (%g, %g), but must be at most high, which is (%g, %g)",
                        region.low.x, region.low.y, region.high.x, region.high.y));
  }
  return internal::FirstError({ValidatePosition("low", region.low),
                               ValidatePosition("high", region.high),
                               internal::CheckRange("radius", region.radius, 0, kMaxDistance)});
}

absl::Status Validate(const PathRequest& request) {
  return internal::FirstError(
      {ValidatePosition("start", request.start), ValidatePosition("goal", request.goal),
       internal::CheckRange("radius", request.radius, kMinRadius, kMaxRadius),
       internal::CheckHeight("start_z", request.start_z),
       internal::CheckHeight("goal_z", request.goal_z),
       internal::CheckSpeed("speed", request.speed)});
}

absl::Status Validate(const PlaceRequest& request) {
  return internal::FirstError(
      {ValidatePosition("point", request.near.position), internal::CheckHeight("z", request.near.z),
       internal::CheckRange("radius", request.radius, kMinRadius, kMaxRadius)});
}

absl::Status Validate(const Ray& ray) {
  return internal::FirstError({CheckDirection(ray.direction),
                               ValidatePosition("origin", ray.origin),
                               internal::CheckHeight("z", ray.z),
                               internal::CheckRange("distance", ray.distance, 0, kMaxDistance),
                               internal::CheckRange("radius", ray.radius, 0, kMaxRadius)});
}

absl::Status Validate(const Probe& probe) {
  if (absl::Status status = Validate(probe.region); !status.ok() || !probe.wedge) return status;
  if (probe.region.low != probe.region.high)
    return absl::InvalidArgumentError("wedge is set, but the region is not a circle");
  return internal::FirstError(
      {CheckDirection(probe.wedge->direction),
       internal::CheckRange("half_angle", probe.wedge->half_angle, 0, internal::kPi)});
}

absl::Status Validate(const SightLine& line) {
  return internal::FirstError({ValidatePosition("from_point", line.from),
                               internal::CheckHeight("from_point.z", line.z),
                               ValidatePosition("to_point", line.to)});
}

absl::Status Validate(const EnemySearch& search) {
  return internal::CheckRange("max_distance", search.max_distance, 0, kMaxDistance);
}

}  // namespace throng
