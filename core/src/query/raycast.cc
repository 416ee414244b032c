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
  Caster(const Ray& ray, const ObstacleSet& obstacles, std::span<Hit> hits, size_t max_work)
      : ray_(ray),
        path_(ray.origin, ray.direction, ray.distance),
        list_(ray, obstacles, hits, max_work) {
    if (list_.has_floor()) FollowFloor(*obstacles.ground());
  }

  const Found& found() const { return list_.found(); }
  void set_obstacle_layers(std::optional<uint32_t> layers) { list_.set_obstacle_layers(layers); }

  // For a ray with a height.
  float EndHeight() const {
    return floor_ && on_floor_ > 0 ? floor_->HeightAt(std::min(on_floor_ / ray_.distance, 1.0))
                                   : *ray_.z;
  }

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
  // The ray goes up and down with the floor that it starts on, and level beyond that floor's edge.
  void FollowFloor(const GroundMesh& ground) {
    const std::optional<GroundMesh::Footprint> start = ground.FloorNear(ray_.origin, *ray_.z);
    if (!start) return;
    const Point end = start->position + Point{path_.dx, path_.dy} * path_.length;
    const GroundMesh::Walk walk = ground.WalkTo(*start, end, &floor_.emplace());
    on_floor_ = std::sqrt((walk.end.position - start->position).LengthSquared());
    list_.Spend(walk.faces);
  }

  // Whether the list wants what the ray meets after `distance`.
  bool Selects(double distance, const auto&... what) {
    if (floor_ && on_floor_ > 0)
      list_.set_z(floor_->HeightAt(std::min(distance, on_floor_) / ray_.distance));
    return list_.Selects(what...);
  }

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
    if (!distance || *distance > path_.length || !Selects(*distance, agents, row)) return;
    list_.Add(Touching({.agent = agents.keys[row].id}, *distance, body.position.x, body.position.y,
                       body.radius));
    Shorten();
  }

  void TryWall(const Wall& wall) {
    if (!list_.has_floor() && !list_.Selects(wall)) return;
    const float radius = list_.RadiusOf(wall);
    const double reach = wall.is_ground_edge() ? std::max(ray_.radius - list_.inset(), 0.0F)
                                               : double{radius} + ray_.radius;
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
    if (!distance || !Selects(*distance, wall)) return;

    const auto [x, y] = point_at(std::clamp(along + forward * *distance, -half, half));
    Hit hit = Touching({.obstacle = wall.obstacle}, *distance, x, y, radius);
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
    if (Selects(0, solid) && list_.Spend(ContainsWork(*solid.shape)) &&
        Contains(*solid.shape, ray_.origin)) {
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
  std::optional<GroundMesh::Profile> floor_;
  double on_floor_ = 0;  // How far the ray runs over it.
};

}  // namespace

Found Raycast(const WorldState& world, const Ray& ray, std::span<Hit> hits, size_t max_work) {
  Caster caster(ray, *world.map.obstacles, hits, max_work);
  caster.CastAtAgents(world.agents, world.grid);
  if (ray.include_obstacles)
    caster.CastAtObstacles({*world.map.obstacles, world.obstacle_patch.get()});
  return caster.found();
}

Sight CastSight(const WorldState& world, const Ray& ray, std::optional<uint32_t> layers,
                std::optional<float> end_z, size_t max_work) {
  const ObstacleSet& obstacles = *world.map.obstacles;
  Hit first;
  Caster caster(ray, obstacles, {&first, 1}, max_work);
  caster.set_obstacle_layers(layers);
  caster.CastAtObstacles({obstacles, world.obstacle_patch.get()});
  const size_t work = 1 + caster.found().work;
  if (caster.found().hit_count > 0) return {.blocker = first, .work = work};
  return {.visible = !end_z || Floors{obstacles.reach()}.AreOne(caster.EndHeight(), *end_z),
          .work = work};
}

bool HasLineOfSight(const ObstacleSet& obstacles, const AgentTable& agents, Row row, Vec2 point,
                    float width) {
  const Body& body = agents.bodies[row];
  const Filter& filter = agents.filters[row];
  const Vec2 way = point - body.position;
  const Ray ray{.origin = body.position,
                .direction = way,
                .distance = Length(way),
                .radius = body.radius * width,
                .layer = filter.layer,
                .collision_mask = filter.collision_mask,
                .z = agents.has_levels() ? agents.footings[row].z : 0};
  return !IsObstructed(obstacles, ray);
}

bool IsObstructed(const ObstacleSet& obstacles, const Ray& ray) {
  // With no room for hits, the first one ends the cast.
  Caster caster(ray, obstacles, {}, SIZE_MAX);
  caster.CastAtObstacles({obstacles, nullptr});
  return caster.found().truncated;
}

}  // namespace throng::internal
