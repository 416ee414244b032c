#include "nav/terrain.h"

#include <array>
#include <bit>
#include <cmath>

#include "model/outline.h"

namespace throng::internal {
namespace {

// Of the radius: an agent that slides along a wall is this much inside it at times.
constexpr double kTouchTolerance = 1e-3;
constexpr float kMarginShare = 0.02F;

constexpr Work kTreeNodeWork = 2;
constexpr size_t kEdgesPerWork = 16;  // Of a polygon that a point is tested against.

constexpr auto kBits = [] {
  std::array<uint32_t, BoxTree::kFanOut> bits{};
  for (uint32_t i = 0; i < bits.size(); ++i) bits[i] = 1U << i;
  return bits;
}();

double Squared(double x, double y) { return x * x + y * y; }

}  // namespace

AgentType AgentType::SizeClass() const {
  constexpr uint32_t kFineBits = (1 << 19) - 1;
  return {std::bit_cast<float>((std::bit_cast<uint32_t>(radius) + kFineBits) & ~kFineBits), layer,
          collision_mask};
}

Vec2 NearestOn(const Wall& wall, Vec2 point) {
  return wall.center + wall.axis * std::clamp(Dot(point - wall.center, wall.axis),
                                              -wall.half_length, wall.half_length);
}

bool Terrain::Blocks(uint32_t layer, uint32_t collides_with) const {
  return Collide(type_.layer, type_.collision_mask, layer, collides_with);
}

float Terrain::Margin(Vec2 point) const {
  return kMarginShare * type_.radius + 0x1p-21F * (std::abs(point.x) + std::abs(point.y));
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
  const double reach = double{type_.radius} + wall.radius;
  if (nearest >= reach * reach) return false;
  return std::sqrt(nearest) <
         std::min(reach, std::sqrt(from_wall(ax, ay))) - kTouchTolerance * type_.radius;
}

bool Terrain::IsClear(Vec2 from, Vec2 to) {
  const Vec2 way = to - from;
  const float reach = type_.radius + Margin(from) + Margin(to);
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
      crossed |= kBits[i] & -static_cast<uint32_t>(overlaps & straddles);
    }
    work += kTreeNodeWork;
    for (uint32_t left = walk.at_items() ? crossed : 0; left != 0; left &= left - 1, ++work) {
      const Wall& wall = walls.items[walk.first_item() + std::countr_zero(left)];
      if (Blocks(wall.layer, wall.collides_with) && Stops(wall, from, to)) return false;
    }
    walk.Next(crossed);
  }
  return true;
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
  size_t boxes = 0;
  walls.tree.ForEach(
      [&](const Box& box) {
        ++boxes;
        return horizon > -INFINITY &&
               box.Grown(type_.radius + std::max(horizon, 0.0F) + Margin(point)).Contains(point) &&
               !box.empty();
      },
      [&](uint32_t i) {
        const Wall& wall = walls.items[i];
        const float gap = Length(point - NearestOn(wall, point)) - wall.radius - type_.radius;
        if (gap < horizon && Blocks(wall.layer, wall.collides_with)) visit(wall, gap);
        ++work;
      });
  work += kTreeNodeWork * boxes / BoxTree::kFanOut;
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
  return std::max(std::abs(point.x), std::abs(point.y)) <= kMaxCoordinate &&
         NearestWall(point, static_cast<float>(-kTouchTolerance / 2 * type_.radius)) == nullptr;
}

bool Terrain::IsInsideSolid(Vec2 point) {
  bool inside = false;
  obstacles_->solids().tree.ForEach([&](const Box& box) { return !inside && box.Contains(point); },
                                    [&](uint32_t i) {
                                      const Solid& solid = obstacles_->solids().items[i];
                                      if (!Blocks(solid.layer, solid.collides_with)) return;
                                      work += 1 + ContainsWork(*solid.shape) / kEdgesPerWork;
                                      inside = Contains(*solid.shape, point);
                                    });
  return inside;
}

}  // namespace throng::internal
