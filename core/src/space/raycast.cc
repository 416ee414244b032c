#include "space/raycast.h"

#include <algorithm>
#include <cmath>

#include "model/outline.h"
#include "space/hit_list.h"
#include "space/sweep.h"

namespace throng::internal {
namespace {

class Caster {
 public:
  Caster(const World& world, const Ray& ray, std::span<Hit> hits, size_t max_work)
      : world_(world),
        ray_(ray),
        path_(ray.origin, ray.direction, ray.distance),
        list_(ray, hits, max_work) {}

  Found Cast() {
    for (const Tier& tier : world_.grid.tiers.span()) {
      const double reach = double{ray_.radius} + tier.largest_radius;
      const size_t strips =
          WalkGrid(world_.grid, world_.agents.bodies.data(), tier, path_, reach, [&](Row row) {
            TryAgent(row);
            return list_.Spend(1);
          });
      if (!list_.Spend(strips)) break;
    }
    return ray_.include_obstacles ? CastAtObstacles() : list_.found();
  }

  Found CastAtObstacles() {
    const PatchedObstacles obstacles(*world_.obstacles, world_.obstacle_patch.get());
    obstacles.ForEachWall([&](const Box& box) { return Crosses(box) && list_.Spend(1); },
                          [&](const Wall& wall) { TryWall(wall); });
    obstacles.ForEachSolid(
        [&](const Box& box) { return box.Contains(ray_.origin) && list_.Spend(1); },
        [&](const Solid& solid) { TrySolid(solid); });
    return list_.found();
  }

 private:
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
    if (!distance || *distance > path_.length || !list_.Selects(world_.agents, row)) return;
    list_.Add(Touching({.agent = world_.agents.places[row].id}, *distance, body.position.x,
                       body.position.y, body.radius));
    Shorten();
  }

  void TryWall(const Wall& wall) {
    if (!list_.Selects(wall.layer, wall.collides_with)) return;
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
    Hit hit = Touching({.obstacle = wall.obstacle}, *distance, x, y, wall.radius);
    if (reach == 0) {
      // A line meets a line at a point, which gives no direction.
      const double facing = wall.axis.x * path_.dy - wall.axis.y * path_.dx;
      hit.normal =
          facing == 0 || half == 0 ? Backwards() : Left(wall.axis) * (facing > 0 ? -1.0F : 1.0F);
    }
    list_.AddObstacle(hit);
    Shorten();
  }

  void TrySolid(const Solid& solid) {
    if (list_.Selects(solid.layer, solid.collides_with) &&
        list_.Spend(ContainsWork(*solid.shape)) && Contains(*solid.shape, ray_.origin)) {
      list_.AddObstacle({.obstacle = solid.obstacle, .point = ray_.origin, .normal = Backwards()});
    }
  }

  void Shorten() { path_.length = std::min(path_.length, list_.horizon()); }

  Vec2 Backwards() const {
    return {static_cast<float>(0 - path_.dx), static_cast<float>(0 - path_.dy)};
  }

  // Fills in a hit on the circle at `x`, `y`.
  Hit Touching(Hit hit, double distance, double x, double y, double radius) const {
    hit.distance = static_cast<float>(distance);
    return OnCircle(hit, x, y, radius, path_.x + path_.dx * distance - x,
                    path_.y + path_.dy * distance - y, Backwards());
  }

  const World& world_;
  const Ray& ray_;
  Path path_;
  HitList list_;
};

}  // namespace

Found Raycast(const World& world, const Ray& ray, std::span<Hit> hits, size_t max_work) {
  return Caster(world, ray, hits, max_work).Cast();
}

bool HitsObstacle(const World& world, const Ray& ray) {
  return Caster(world, ray, {}, SIZE_MAX).CastAtObstacles().truncated;
}

}  // namespace throng::internal
