#include "step/intent/target.h"

#include "base/vectors.h"
#include "model/outline.h"
#include "query/raycast.h"

namespace throng::internal {

bool Target::FindObstacle() {
  obstacle_ = inputs_->map.obstacles->Find(inputs_->intents.TermsOf(order_).obstacle).get();
  return obstacle_ != nullptr && CanBePursued(*obstacle_);
}

Target::Bearing Target::ToObstacleFrom(Vec2 point) const {
  Bearing nearest{.gap = INFINITY};
  ForEachEdge(*obstacle_, [&](const Segment& edge) {
    const Vec2 along = edge.b - edge.a;
    const float squared = Dot(along, along);
    const float share =
        squared > 0 ? std::clamp(Dot(point - edge.a, along) / squared, 0.F, 1.F) : 0;
    const Bearing bearing = Off(point - edge.a - along * share, edge.radius);
    if (bearing.gap < nearest.gap) nearest = bearing;
  });
  return nearest;
}

bool Target::IsSeenFrom(Place place, const Bearing& bearing) const {
  const ObstacleSet& obstacles = *inputs_->map.obstacles;
  if (is_agent() && agents_->IsOnLink(row_)) return false;
  if (obstacles.walls().items.empty()) return true;

  const Filter& filter = agents_->filters[pursuer_];
  const std::optional<uint32_t> blocked_by = inputs_->intents.TermsOf(order_).blocked_by;
  const float radius = agents_->bodies[pursuer_].radius;
  // It stops just short of the rim, which for an obstacle would be in its own way.
  constexpr float kShort = 0.05F;
  const Ray ray{.origin = place.position,
                .direction = -bearing.normal,
                .distance = std::max(bearing.gap + (1 - kShort) * radius - obstacles.inset(), 0.0F),
                .layer = blocked_by ? kAllLayers : filter.layer,
                .collision_mask = blocked_by.value_or(filter.collision_mask),
                .z = place.z};
  if (ray.distance > 0 && IsObstructed(obstacles, ray)) return false;

  const GroundMesh* ground = obstacles.ground();
  const std::optional<float> z = is_agent() ? agents_->LevelOf(row_) : obstacle_->z;
  if (ground == nullptr || !z) return true;
  // No edge was in the way, so the floor goes on to there.
  const std::optional<GroundMesh::Footprint> start = ground->FloorNear(place.position, place.z);
  const Vec2 end = ray.origin + ray.direction * ray.distance;
  return start && std::abs(ground->WalkTo(*start, end, nullptr).end.z - *z) < obstacles.reach();
}

Place Target::GoalFor(Place pursuer) const {
  if (is_agent()) return agents_->PlaceOf(row_);
  const Box bounds = BoundsOf(*obstacle_);
  const Vec2 middle = (bounds.low + bounds.high) / 2;
  const float z = obstacle_->z.value_or(pursuer.z);
  if (std::holds_alternative<Circle>(obstacle_->shape) ||
      (HasInside(*obstacle_) && !PolygonOf(*obstacle_)->inverted && Contains(*obstacle_, middle))) {
    return {middle, z};
  }
  const Bearing bearing = From(pursuer.position);
  return {ClampToWorld(pursuer.position - bearing.normal * bearing.gap), z};
}

}  // namespace throng::internal
