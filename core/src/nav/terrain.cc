#include "nav/terrain.h"

#include <array>
#include <cmath>

#include "base/set_bits.h"

namespace throng::internal {
namespace {

constexpr float kMarginShare = 0.02F;

constexpr Work kTreeNodeWork = 2;
constexpr Work kFloorWork = 6;

double Squared(double x, double y) { return x * x + y * y; }

}  // namespace

Vec2 NearestOn(const Wall& wall, Vec2 point) {
  return wall.center + wall.axis * std::clamp(Dot(point - wall.center, wall.axis),
                                              -wall.half_length, wall.half_length);
}

Terrain::Terrain(const ObstacleSet& obstacles, const AgentTable& agents, Row row)
    : Terrain(obstacles, TypeOf(agents, row)) {
  if (ground_ == nullptr) return;
  z_ = agents.footings[row].z;
  standing_ = {agents.bodies[row].position, z_, agents.footings[row].face};
}

// Out of reach too, since on a slope the floor of a far point is.
std::optional<GroundMesh::Footprint> Terrain::FloorOf(Place place) {
  if (standing_ && standing_->position == place.position && standing_->z == place.z)
    return standing_;
  work += kFloorWork;
  const auto floors = ground_->FloorsAt(place.position);
  if (floors.empty()) return std::nullopt;
  return std::ranges::min(floors, {}, [&](const auto& at) { return std::abs(at.z - place.z); });
}

float Terrain::Margin(Vec2 point) const {
  return kMarginShare * radius_ + 0x1p-21F * (std::abs(point.x) + std::abs(point.y));
}

// In the wall's frame, where it lies along x.
bool Terrain::Stops(const Wall& wall, Vec2 from, Vec2 to) const {
  const auto in_frame = [&](Vec2 point) {
    const double x = double{point.x} - wall.center.x;
    const double y = double{point.y} - wall.center.y;
    return std::pair(x * wall.axis.x + y * wall.axis.y, y * wall.axis.x - x * wall.axis.y);
  };
  const auto [ax, ay] = in_frame(from);
  const auto [bx, by] = in_frame(to);
  const double half = wall.half_length;
  const double dx = bx - ax;
  const double dy = by - ay;
  if (ay * by < 0 && std::abs(ax - dx * ay / dy) <= half) return true;

  const auto from_wall = [&](double x, double y) {
    return Squared(std::max(std::abs(x) - half, 0.0), y);
  };
  double nearest = from_wall(bx, by);
  const double length = Squared(dx, dy);
  for (const double end : {-half, half}) {
    const double along = (end - ax) * dx - ay * dy;
    const double aside = (end - ax) * dy + ay * dx;
    if (along > 0 && along < length) nearest = std::min(nearest, aside * aside / length);
  }
  const double reach = double{radius_} + wall.radius;
  if (nearest >= reach * reach) return false;
  return std::sqrt(nearest) <
         std::min(reach, std::sqrt(from_wall(ax, ay))) - kTouchTolerance * radius_;
}

bool Terrain::IsClear(Place from, Place to) {
  const std::optional<float> z = HeightAfter(from, to.position);
  return z && std::abs(*z - to.z) < obstacles_->reach();
}

std::optional<float> Terrain::HeightAfter(Place start, Vec2 to) {
  const Vec2 from = start.position;
  float end_z = start.z;
  GroundMesh::Profile profile;
  if (ground_ != nullptr) {
    const std::optional<GroundMesh::Footprint> floor = FloorOf(start);
    if (!floor) return std::nullopt;
    const GroundMesh::Walk walk = ground_->WalkTo(*floor, to, &profile);
    work += walk.faces;
    if (walk.blocked) return std::nullopt;
    end_z = walk.end.z;
  }
  const auto is_level_with = [&](const Wall& wall) {
    if (ground_ == nullptr) return true;
    const double share = SegmentsCross(from, to, wall.a, wall.b)
                             ? CrossingShare(from, to, wall.a, wall.b)
                             : NearestShare(from, to, wall.center);
    return wall.heights.Contains(profile.HeightAt(share)) ||
           wall.heights.Contains(profile.HeightAt(NearestShare(from, to, wall.a))) ||
           wall.heights.Contains(profile.HeightAt(NearestShare(from, to, wall.b)));
  };
  const Vec2 way = to - from;
  const float reach = radius_ + Margin(from) + Margin(to);
  Box bounds{from, from};
  bounds.Include(to);
  bounds = bounds.Grown(reach);
  const float width = 2 * reach * (std::abs(way.x) + std::abs(way.y));
  const SpatialIndex<Wall>& walls = obstacles_->walls();
  for (BoxTree::Walk walk(walls.tree); !walk.done();) {
    // The compiler makes vectors of this, which changes no result.
    const BoxTree::Node& node = walk.node();
    uint32_t crossed = 0;
    for (uint32_t i = 0; i < BoxTree::kFanOut; ++i) {
      const float low_x = node.low_x[i] - from.x;
      const float low_y = node.low_y[i] - from.y;
      const float high_x = node.high_x[i] - from.x;
      const float high_y = node.high_y[i] - from.y;
      const bool overlaps = (node.low_x[i] <= bounds.high.x) & (node.high_x[i] >= bounds.low.x) &
                            (node.low_y[i] <= bounds.high.y) & (node.high_y[i] >= bounds.low.y);
      const bool straddles =
          std::abs(way.x * (low_y + high_y) - way.y * (low_x + high_x)) <=
          std::abs(way.x) * (high_y - low_y) + std::abs(way.y) * (high_x - low_x) + width;
      crossed |= BoxTree::kBits[i] & -static_cast<uint32_t>(overlaps & straddles);
    }
    work += kTreeNodeWork;
    for (const uint32_t i : SetBits(walk.at_items() ? crossed : 0)) {
      const Wall& wall = walls.items[walk.first_item() + i];
      if (BlocksAtAnyHeight(wall) && Stops(wall, from, to) && is_level_with(wall))
        return std::nullopt;
      ++work;
    }
    walk.Next(crossed);
  }
  return end_z;
}

Vec2 Terrain::Furthest(Vec2 from, Vec2 to) {
  if (IsClear(from, to)) return to;
  const Vec2 start = from;
  while (Length(to - from) > Margin(from)) {
    const Vec2 middle = (from + to) / 2;
    (IsClear(start, middle) ? from : to) = middle;
  }
  return from;
}

void Terrain::ForEachWallNear(Vec2 point, float& horizon,
                              absl::FunctionRef<void(const Wall&, float)> visit) {
  const SpatialIndex<Wall>& walls = obstacles_->walls();
  for (BoxTree::Walk walk(walls.tree); !walk.done() && horizon > -INFINITY;) {
    const float reach = radius_ + std::max(horizon, 0.0F) + Margin(point);
    const uint32_t near = BoxTree::Overlapping(walk.node(), Box{point, point}.Grown(reach));
    work += kTreeNodeWork;
    for (const uint32_t i : SetBits(walk.at_items() ? near : 0)) {
      const Wall& wall = walls.items[walk.first_item() + i];
      const float gap = Length(point - NearestOn(wall, point)) - wall.radius - radius_;
      if (gap < horizon && Blocks(wall)) visit(wall, gap);
      ++work;
    }
    walk.Next(near);
  }
}

const Wall* Terrain::NearestWall(Vec2 point, float horizon) {
  const Wall* nearest = nullptr;
  ForEachWallNear(point, horizon, [&](const Wall& wall, float gap) {
    nearest = &wall;
    horizon = gap;
  });
  return nearest;
}

bool Terrain::Fits(Vec2 point) {
  if (std::max(std::abs(point.x), std::abs(point.y)) > kMaxCoordinate) return false;
  const float own_z = z_;
  if (ground_ != nullptr) {
    const std::optional<GroundMesh::Footprint> floor = FloorOf({point, z_});
    if (!floor) return false;
    z_ = floor->z;
  }
  const Wall* wall = NearestWall(point, static_cast<float>(-kTouchTolerance / 2 * radius_));
  z_ = own_z;
  return wall == nullptr;
}

bool Terrain::IsInsideSolid(Vec2 point) {
  bool inside = ground_ != nullptr && !ground_->FloorNear(point, z_);
  if (inside) return true;
  obstacles_->solids().tree.ForEachIn({point, point}, [&](uint32_t i) {
    const Solid& solid = obstacles_->solids().items[i];
    if (Collide(type_.layer, type_.collision_mask, solid.layer, solid.collides_with) &&
        solid.heights.Contains(z_)) {
      inside = obstacles_->Contains(*solid.shape, point, work);
    }
    return !inside;
  });
  return inside;
}

}  // namespace throng::internal
