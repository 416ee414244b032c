#include "nav/warnings.h"

#include "absl/strings/str_format.h"
#include "nav/places.h"
#include "throng/agent.h"

namespace throng::internal {

std::optional<std::string> WarningAbout(const ObstacleSet& obstacles, Place place) {
  const GroundMesh* ground = obstacles.ground();
  const bool is_valid = ValidatePosition("position", place.position).ok() && std::isfinite(place.z);
  if (ground == nullptr || !is_valid) return std::nullopt;
  const Place floor = PlaceOf(ground->Nearest(place));
  if (std::abs(floor.z - place.z) < ground->reach() &&
      Length(floor.position - place.position) < ground->reach()) {
    return std::nullopt;
  }
  return absl::StrFormat(
      "there is no floor near (%g, %g) at z %g; the nearest is at (%g, %g), z %g", place.position.x,
      place.position.y, place.z, floor.position.x, floor.position.y, floor.z);
}

std::optional<std::string> WarningAbout(const ObstacleSet& obstacles, const Link& link) {
  if (!Validate(link).ok()) return std::nullopt;
  for (const auto& [name, place] : {std::pair("start", link.start), {"end", link.end}}) {
    if (const std::optional<std::string> warning = WarningAbout(obstacles, place))
      return absl::StrFormat("the %s of link %d: %s", name, link.id, *warning);
    const Place floor = PlaceOf(FootprintOf(obstacles, place));
    Terrain terrain(obstacles, {kMinRadius, link.layers, kAllLayers}, floor.z);
    const Wall* wall = terrain.NearestWall(floor.position, -terrain.radius());
    if (terrain.IsInsideSolid(floor.position) || (wall != nullptr && !wall->is_ground_edge())) {
      return absl::StrFormat(
          "the %s of link %d, at (%g, %g), is inside an obstacle; agents that collide with it "
          "cannot use the link until it is gone",
          name, link.id, place.position.x, place.position.y);
    }
  }
  return std::nullopt;
}

}  // namespace throng::internal
