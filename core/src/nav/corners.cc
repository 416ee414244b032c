// Corners and gates: all that a route needs to know of the walls, whatever the agent's size.
//
// A gate is a bottleneck, or a saddle point of the distance to the walls: the shortest line from a
// corner to another wall, with no third wall in the circle on it. These are the Gabriel edges of
// the walls. A disc can get from one place to another exactly if a point can do so without crossing
// a gate that is narrower than the disc. So one graph for a point serves every radius.

#include "nav/corners.h"

#include <algorithm>
#include <tuple>

#include "absl/container/inlined_vector.h"

namespace throng::internal {
namespace {

// A thick wall's polygon stands off it by this share of Profile::unit, or of its radius if that is
// more. The second limits the polygon to about 256 sides.
constexpr double kRoundness = 1e-3;
constexpr double kRoundnessOfRadius = 1e-4;

// The sine below which two directions count as one.
constexpr double kStraight = 1e-5;

class Outliner {
 public:
  Outliner(const Wall& wall, const Profile& profile, const Box& region,
           absl::FunctionRef<bool(const Barrier&)> visit)
      : wall_(wall),
        region_(region),
        visit_(visit),
        radius_(wall.radius +
                std::max(kRoundness * profile.unit, kRoundnessOfRadius * wall.radius)) {}

  bool Run() const {
    const Point axis = wall_.axis;
    const Point left = axis.Left();
    return Arc(wall_.a, left, -axis) && Arc(wall_.a, -axis, -left) && Arc(wall_.b, -left, axis) &&
           Arc(wall_.b, axis, left) &&
           (wall_.a == wall_.b || (Side(OnRim(wall_.a, left), OnRim(wall_.b, left)) &&
                                   Side(OnRim(wall_.a, -left), OnRim(wall_.b, -left))));
  }

 private:
  Point OnRim(Point center, Point direction) const { return center + direction * radius_; }

  bool Side(Point a, Point b) const {
    return !BoxAround(a.Rounded(), b.Rounded()).Overlaps(region_) ||
           visit_({.a = a, .b = b, .heights = wall_.heights});
  }

  bool Arc(Point center, Point first, Point last) const {
    const Point middle = (first + last).Unit();
    const double inner = radius_ * middle.Dot(first);
    if (inner >= wall_.radius) return Side(OnRim(center, first), OnRim(center, last));
    const Box chord = BoxAround(OnRim(center, first).Rounded(), OnRim(center, last).Rounded());
    return !chord.Grown(static_cast<float>(2 * (radius_ - inner))).Overlaps(region_) ||
           (Arc(center, first, middle) && Arc(center, middle, last));
  }

  const Wall& wall_;
  const Box& region_;
  const absl::FunctionRef<bool(const Barrier&)> visit_;
  const double radius_;
};

struct WallEnd {
  auto key() const { return std::tie(vertex, wall->radius, wall->heights, wall); }

  Point vertex;
  Point other;
  const Barrier* wall;
};

// The directions that lead away from all the walls at a vertex: its normal cone.
struct Cone {
  // For one more wall that leaves the vertex along `direction`. False once nothing is left.
  bool Narrow(Point direction) {
    if (direction == Point()) return true;
    const Point normal = direction.Left();
    if (first == Point()) {
      first = normal;
      last = -normal;
      return true;
    }
    const bool first_stays = first.Dot(direction) <= kStraight;
    const bool last_stays = last.Dot(direction) <= kStraight;
    if (!first_stays) first = normal;
    if (!last_stays) last = -normal;
    // A wall that goes straight on leaves a single direction on either side.
    return (first_stays || last_stays) && middle().Dot(direction) < -kStraight;
  }

  Point middle() const { return (first - last).Left().Unit(); }

  Point first;
  Point last;
};

// The corners on the inside of a solid would only slow the graph down.
bool IsInsideOwnSolid(const Map& map, const Profile& profile, const Barrier& wall,
                      const Corner& corner) {
  const double offset = profile.unit / 256;
  if (wall.obstacle == 0 ||
      0x1p-20 * (std::abs(corner.vertex.x) + std::abs(corner.vertex.y)) > offset)
    return false;
  const std::shared_ptr<const Obstacle> obstacle = map.obstacles->Find(wall.obstacle);
  const Vec2 beside = (corner.vertex + Point(corner.outward) * offset).Rounded();
  Work unbudgeted = 0;
  return obstacle != nullptr && map.obstacles->Contains(*obstacle, beside, unbudgeted);
}

void AddOnEachFloor(const GroundMesh& ground, const Profile& profile, Corner corner,
                    std::vector<Corner>& corners) {
  for (const auto& floor :
       ground.FloorsAt(corner.vertex + Point(corner.outward) * profile.nudge())) {
    corner.z = floor.z;
    if (corner.heights.Contains(floor.z)) corners.push_back(corner);
  }
}

}  // namespace

void ForEachWallIn(const Map& map, const Profile& profile, const Box& region,
                   absl::FunctionRef<bool(const Barrier&)> visit) {
  const SpatialIndex<Wall>& walls = map.obstacles->walls();
  // A polygon reaches a little beyond its wall's box.
  const Box near = region.Grown(static_cast<float>(profile.unit / 16));
  walls.tree.ForEachIn(near, [&](uint32_t index) {
    const Wall& wall = walls.items[index];
    if (!profile.Blocks(wall)) return true;
    if (wall.radius > profile.unit / 2) return Outliner(wall, profile, near, visit).Run();
    return visit({.a = wall.a,
                  .b = wall.b,
                  .heights = wall.heights,
                  .radius = wall.radius,
                  .obstacle = wall.is_ground_edge() ? 0 : wall.obstacle});
  });
}

std::vector<Corner> FindCorners(const Map& map, const Profile& profile,
                                std::span<const Barrier> walls, const Box& region) {
  std::vector<WallEnd> ends;
  ends.reserve(2 * walls.size());
  for (const Barrier& wall : walls) {
    if (region.Contains(wall.a.Rounded())) ends.push_back({wall.a, wall.b, &wall});
    if (region.Contains(wall.b.Rounded())) ends.push_back({wall.b, wall.a, &wall});
  }
  std::sort(ends.begin(), ends.end(),
            [](const WallEnd& a, const WallEnd& b) { return a.key() < b.key(); });

  std::vector<Corner> corners;
  for (auto end = ends.begin(); end != ends.end();) {
    const Barrier& wall = *end->wall;
    Corner corner{.vertex = end->vertex, .radius = wall.radius, .z = 0};
    Cone cone;
    bool open = true;
    for (; end != ends.end() && end->vertex == corner.vertex &&
           end->wall->radius == corner.radius && end->wall->heights.Overlaps(corner.heights);
         ++end) {
      corner.heights = corner.heights.SharedWith(end->wall->heights);
      open = open && cone.Narrow((end->other - end->vertex).Unit());
    }
    if (!open) continue;
    corner.first = cone.first.Rounded();
    corner.last = cone.last.Rounded();
    corner.outward = cone.middle().Rounded();
    if (IsInsideOwnSolid(map, profile, wall, corner)) continue;
    map.ground() != nullptr ? AddOnEachFloor(*map.ground(), profile, corner, corners)
                            : corners.push_back(corner);
  }
  return corners;
}

void FindGates(const Profile& profile, std::span<const Barrier> walls, Corner& corner,
               std::vector<Barrier>& gates) {
  struct Near {
    const Barrier* wall;
    Point point;
    double distance;
  };
  const Point vertex = corner.vertex;
  absl::InlinedVector<Near, 64> near;
  for (const Barrier& wall : walls) {
    const double reach = profile.widest_gate() + corner.radius + wall.radius;
    if ((std::min(wall.a.x, wall.b.x) > vertex.x + reach) |
        (std::max(wall.a.x, wall.b.x) < vertex.x - reach) |
        (std::min(wall.a.y, wall.b.y) > vertex.y + reach) |
        (std::max(wall.a.y, wall.b.y) < vertex.y - reach)) {
      continue;
    }
    const Point point = NearestOnSegment(wall.a, wall.b, vertex);
    const double squared = (point - vertex).LengthSquared();
    if (squared > 0 && squared <= reach * reach && wall.heights.Overlaps(corner.heights))
      near.push_back({&wall, point, std::sqrt(squared)});
  }

  for (const auto& [wall, point, distance] : near) {
    const Point direction = (point - vertex) * (1 / distance);
    if (Point(corner.first).Cross(direction) < -kStraight ||
        direction.Cross(corner.last) < -kStraight || direction.Dot(corner.outward) < -kStraight) {
      continue;
    }
    const double width = distance - (double{corner.radius} + wall->radius);
    const Heights heights = corner.heights.SharedWith(wall->heights);
    const Point middle = vertex + direction * (corner.radius + width / 2);
    // A wall that only touches the circle leaves the gate in place.
    constexpr double kInside = 0.4999;
    const auto is_in_circle = [&](const Near& other) {
      const double reach = kInside * width + other.wall->radius;
      return other.distance - other.wall->radius < corner.radius + width &&
             other.wall->heights.Contains(heights) &&
             (NearestOnSegment(other.wall->a, other.wall->b, middle) - middle).LengthSquared() <
                 reach * reach;
    };
    if (width > 0 && std::ranges::any_of(near, is_in_circle)) continue;
    gates.push_back(
        {static_cast<float>(width), std::min(vertex, point), std::max(vertex, point), heights});
    corner.narrowest_gate = std::min(corner.narrowest_gate, static_cast<float>(width));
  }
}

}  // namespace throng::internal
