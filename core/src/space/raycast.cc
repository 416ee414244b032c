#include "space/raycast.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "absl/strings/str_format.h"
#include "model/checks.h"
#include "model/outline.h"
#include "space/sweep.h"

namespace throng {

absl::Status Validate(const Ray& ray) {
  // Enough to cross the world from corner to corner.
  constexpr float kMaxDistance = 3 * kMaxCoordinate;
  const Vec2 direction = ray.direction;
  if (!std::isfinite(direction.x) || !std::isfinite(direction.y) || direction == Vec2{}) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "direction is (%g, %g), but must be finite and not zero", direction.x, direction.y));
  }
  return internal::FirstError({ValidatePosition("origin", ray.origin),
                               internal::CheckRange("distance", ray.distance, 0, kMaxDistance),
                               internal::CheckRange("radius", ray.radius, 0, kMaxRadius)});
}

namespace internal {
namespace {

bool Before(const RaycastHit& a, const RaycastHit& b) {
  const auto order = [](const RaycastHit& hit) {
    return std::tuple(hit.distance, hit.agent | hit.obstacle, hit.obstacle);
  };
  return order(a) < order(b);
}

class Caster {
 public:
  Caster(const World& world, const Ray& ray, std::span<RaycastHit> hits)
      : world_(world), ray_(ray), path_(ray.origin, ray.direction, ray.distance), hits_(hits) {}

  RaycastResult Cast() {
    for (const Tier& tier : world_.grid.tiers.span()) {
      WalkGrid(world_.grid, tier, path_, double{ray_.radius} + tier.largest_radius, [&](Row row) {
        TryAgent(row);
        return true;
      });
    }
    return ray_.include_obstacles ? CastAtObstacles() : result_;
  }

  RaycastResult CastAtObstacles() {
    const ObstacleSet& obstacles = *world_.obstacles;
    obstacles.walls().tree.ForEach([&](const Box& box) { return Crosses(box); },
                                   [&](uint32_t i) { TryWall(obstacles.walls().items[i]); });
    obstacles.solids().tree.ForEach([&](const Box& box) { return box.Contains(ray_.origin); },
                                    [&](uint32_t i) { TrySolid(obstacles.solids().items[i]); });
    return result_;
  }

 private:
  bool Selects(uint32_t layer, uint32_t mask) const {
    return Collide(ray_.layer, ray_.collision_mask, layer, mask);
  }

  bool Crosses(const Box& box) const {
    Span span{0, path_.length};
    span.Clip(path_.x, path_.dx, double{box.low.x} - ray_.radius, double{box.high.x} + ray_.radius);
    span.Clip(path_.y, path_.dy, double{box.low.y} - ray_.radius, double{box.high.y} + ray_.radius);
    return !box.empty() && !span.empty();
  }

  void TryAgent(Row row) {
    const Body& body = world_.agents.bodies[row];
    const std::optional<double> distance =
        path_.DistanceTo(body.position.x, body.position.y, double{body.radius} + ray_.radius);
    if (!distance || *distance > path_.length) return;
    const Filter& filter = world_.agents.filters[row];
    const AgentId id = world_.agents.places[row].id;
    if (!Selects(filter.layer, filter.collision_mask) ||
        std::find(ray_.ignore.begin(), ray_.ignore.end(), id) != ray_.ignore.end()) {
      return;
    }
    Add(Touching({.agent = id}, *distance, body.position.x, body.position.y, body.radius));
  }

  void TryWall(const Wall& wall) {
    if (!Selects(wall.layer, wall.collides_with)) return;
    const double reach = double{wall.radius} + ray_.radius;
    const double to_x = path_.x - wall.center.x;
    const double to_y = path_.y - wall.center.y;
    const double along = to_x * wall.axis.x + to_y * wall.axis.y;
    const double forward = path_.dx * wall.axis.x + path_.dy * wall.axis.y;
    const auto point_at = [&](double offset) {
      return std::pair(wall.center.x + wall.axis.x * offset, wall.center.y + wall.axis.y * offset);
    };

    // A capsule is a rectangle and two circles. The rectangle takes in the rounding of its length,
    // or a thin ray could slip through the joint of two walls.
    const double half = wall.half_length;
    const double rounding = 0x1p-22 * (std::abs(wall.center.x) + std::abs(wall.center.y) + half);
    Span span{0, path_.length};
    span.Clip(along, forward, -half - rounding, half + rounding);
    span.Clip(wall.axis.x * to_y - wall.axis.y * to_x,
              wall.axis.x * path_.dy - wall.axis.y * path_.dx, -reach, reach);
    std::optional<double> distance;
    if (!span.empty()) distance = span.enter;
    for (const double end : {-half, half}) {
      const auto [x, y] = point_at(end);
      const std::optional<double> to_end = path_.DistanceTo(x, y, reach);
      if (to_end && *to_end <= distance.value_or(path_.length)) distance = to_end;
    }
    if (!distance) return;

    const auto [x, y] = point_at(std::clamp(along + forward * *distance, -half, half));
    RaycastHit hit = Touching({.obstacle = wall.obstacle}, *distance, x, y, wall.radius);
    if (reach == 0) {
      // A line meets a line at a point, which gives no direction.
      const double facing = wall.axis.x * path_.dy - wall.axis.y * path_.dx;
      hit.normal =
          facing == 0 || half == 0 ? Backwards() : Left(wall.axis) * (facing > 0 ? -1.0F : 1.0F);
    }
    AddObstacle(hit);
  }

  void TrySolid(const Solid& solid) {
    if (!Selects(solid.layer, solid.collides_with) || !Encloses(solid.outline, ray_.origin)) return;
    AddObstacle({.obstacle = solid.obstacle, .point = ray_.origin, .normal = Backwards()});
  }

  Vec2 Backwards() const {
    return {static_cast<float>(0 - path_.dx), static_cast<float>(0 - path_.dy)};
  }

  // Fills in a hit on the circle at `x`, `y`.
  RaycastHit Touching(RaycastHit hit, double distance, double x, double y, double radius) const {
    const double out_x = path_.x + path_.dx * distance - x;
    const double out_y = path_.y + path_.dy * distance - y;
    const double length = std::sqrt(out_x * out_x + out_y * out_y);
    hit.distance = static_cast<float>(distance);
    hit.normal = length > 0
                     ? Vec2{static_cast<float>(out_x / length), static_cast<float>(out_y / length)}
                     : Backwards();
    hit.point = {static_cast<float>(x + hit.normal.x * radius),
                 static_cast<float>(y + hit.normal.y * radius)};
    return hit;
  }

  // An obstacle is hit once, at the nearest of its walls.
  void AddObstacle(const RaycastHit& hit) {
    const std::span found = hits_.first(result_.hit_count);
    const auto same = std::find_if(found.begin(), found.end(), [&](const RaycastHit& other) {
      return other.obstacle == hit.obstacle;
    });
    if (same != found.end()) {
      if (same->distance <= hit.distance) return;
      std::move(same + 1, found.end(), same);
      --result_.hit_count;
    }
    Add(hit);
  }

  void Add(const RaycastHit& hit) {
    if (result_.hit_count == hits_.size()) {
      result_.truncated = true;
      // Now that the list is known to be cut, nothing beyond its last hit matters. The margin keeps
      // hits that round to the same distance.
      const double furthest = hits_.empty() ? 0 : hits_.back().distance * (1 + 0x1p-22);
      path_.length = std::min(path_.length, furthest);
      if (hits_.empty() || !Before(hit, hits_.back())) return;
      --result_.hit_count;
    }
    const std::span found = hits_.first(++result_.hit_count);
    const auto place = std::upper_bound(found.begin(), found.end() - 1, hit, Before);
    std::move_backward(place, found.end() - 1, found.end());
    *place = hit;
  }

  const World& world_;
  const Ray& ray_;
  Path path_;
  const std::span<RaycastHit> hits_;
  RaycastResult result_;
};

}  // namespace

RaycastResult Raycast(const World& world, const Ray& ray, std::span<RaycastHit> hits) {
  return Caster(world, ray, hits).Cast();
}

bool HitsObstacle(const World& world, const Ray& ray) {
  return Caster(world, ray, {}).CastAtObstacles().truncated;
}

}  // namespace internal
}  // namespace throng
