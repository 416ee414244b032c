// Swept-circle casts. Agents are found by walking the grid along the ray, and walls by descending
// their tree. Once the list of hits is full, each new hit shortens the ray.

#include "query/raycast.h"

#include <algorithm>
#include <cmath>

#include "model/outline.h"
#include "query/grid_walk.h"
#include "query/hit_list.h"

namespace throng::internal {
namespace {

class Caster {
 public:
  Caster(const Ray& ray, std::span<Hit> hits, size_t max_work)
      : ray_(ray), path_(ray.origin, ray.direction, ray.distance), list_(ray, hits, max_work) {}

  const Found& found() const { return list_.found(); }

  void CastAtAgents(const AgentTable& agents, const Grid& grid) {
    for (const Tier& tier : grid.tiers.span()) {
      const double reach = double{ray_.radius} + tier.largest_radius;
      const size_t strips = WalkGrid(grid, agents.bodies.data(), tier, path_, reach, [&](Row row) {
        TryAgent(agents, row);
        return list_.Spend(1);
      });
      if (!list_.Spend(strips)) break;
    }
  }

  void CastAtObstacles(const PatchedObstacles& obstacles) {
    obstacles.ForEachWall([&](const Box& box) { return Crosses(box) && list_.Spend(1); },
                          [&](const Wall& wall) { TryWall(wall); });
    obstacles.ForEachSolid(
        [&](const Box& box) { return box.Contains(ray_.origin) && list_.Spend(1); },
        [&](const Solid& solid) { TrySolid(solid); });
  }

 private:
  bool Crosses(const Box& box) const {
    Span span{0, path_.length};
    span.Clip(path_.x, path_.dx, double{box.low.x} - ray_.radius, double{box.high.x} + ray_.radius);
    span.Clip(path_.y, path_.dy, double{box.low.y} - ray_.radius, double{box.high.y} + ray_.radius);
    return !box.empty() && !span.empty();
  }

  void TryAgent(const AgentTable& agents, Row row) {
    const Body& body = agents.bodies[row];
    const std::optional<double> distance =
        path_.DistanceTo(body.position.x, body.position.y, double{body.radius} + ray_.radius);
    if (!distance || *distance > path_.length || !list_.Selects(agents, row)) return;
    list_.Add(Touching({.agent = agents.keys[row].id}, *distance, body.position.x, body.position.y,
                       body.radius));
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

  const Ray& ray_;
  SweepPath path_;
  HitList list_;
};

}  // namespace

Found Raycast(const WorldState& world, const Ray& ray, std::span<Hit> hits, size_t max_work) {
  Caster caster(ray, hits, max_work);
  caster.CastAtAgents(world.agents, world.grid);
  if (ray.include_obstacles) caster.CastAtObstacles({*world.map.obstacles, world.obstacle_patch.get()});
  return caster.found();
}

bool HasLineOfSight(const ObstacleSet& obstacles, const AgentTable& agents, Row row, Vec2 point,
                    float width) {
  const Body& body = agents.bodies[row];
  const Filter& filter = agents.filters[row];
  const Vec2 way = point - body.position;
  const Ray ray{body.position,       way,          Length(way),
                body.radius * width, filter.layer, filter.collision_mask};
  // With no room for hits, the first one ends the cast.
  Caster caster(ray, {}, SIZE_MAX);
  caster.CastAtObstacles({obstacles, nullptr});
  return !caster.found().truncated;
}

}  // namespace throng::internal
