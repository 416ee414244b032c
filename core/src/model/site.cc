#include "throng/site.h"

#include "absl/strings/str_format.h"
#include "model/checks.h"
#include "model/outline.h"

namespace throng {

absl::Status Validate(const Obstacle& obstacle, const SiteRules& rules) {
  if (absl::Status status = Validate(obstacle); !status.ok()) return status;
  if (obstacle.grid)
    return absl::InvalidArgumentError("obstacle.grid is set, but a tile grid cannot be built");
  if (const Polygon* polygon = internal::PolygonOf(obstacle);
      polygon != nullptr && polygon->inverted) {
    return absl::InvalidArgumentError(
        "obstacle.polygon.inverted is set, but the bounds of a map cannot be built");
  }
  if (EdgeCount(obstacle) > SiteRules::kMaxEdges) {
    return absl::InvalidArgumentError(
        absl::StrFormat("obstacle has %d edges, but one that is built may have at most %d",
                        EdgeCount(obstacle), SiteRules::kMaxEdges));
  }
  return internal::CheckRange("tolerance", rules.tolerance.value_or(0), 0, kMaxRadius);
}

}  // namespace throng
