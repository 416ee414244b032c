// A vector of agents against one wall, and finding the walls to try.
//
// A wall may be tried only because another lane is near it. So whatever is done with a wall must
// leave the lanes that are out of its reach as they were. Walls always come in the index's order.

#if defined(THRONG_OBSTACLES_WALL_GEOMETRY_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef THRONG_OBSTACLES_WALL_GEOMETRY_INL_H_
#undef THRONG_OBSTACLES_WALL_GEOMETRY_INL_H_
#else
#define THRONG_OBSTACLES_WALL_GEOMETRY_INL_H_
#endif

#include "agents/agent_table.h"
#include "agents/records-inl.h"
#include "obstacles/obstacle_set.h"

HWY_BEFORE_NAMESPACE();
namespace throng::internal::HWY_NAMESPACE {

// A point as a wall sees it. Working in the wall's frame keeps a very long one exact. A loop over
// walls keeps each lane's best view with Select, and takes roots and normals only afterwards.
struct WallView {
  HWY_INLINE static WallView Of(Vec2s center, Vec2s axis, Floats half_length, Vec2s point) {
    const Vec2s offset = point - center;
    return {axis, half_length, Dot(offset, axis), Cross(axis, offset)};
  }

  HWY_INLINE static WallView Of(const Wall& wall, Vec2s point) {
    return Of(wall.center, wall.axis, wall.half_length, point);
  }

  HWY_INLINE WallView Moved(Vec2s by) const {
    return {axis, half_length, along + Dot(by, axis), across + Cross(axis, by)};
  }

  HWY_INLINE Floats PastEnd() const { return along - Clamp(along, -half_length, half_length); }

  // To the centre line.
  HWY_INLINE Floats Distance() const { return Sqrt(Square(PastEnd()) + Square(across)); }

  // Unit vector from the wall to the point; the wall's left for a point on it.
  HWY_INLINE Vec2s Normal() const {
    const Floats distance = Distance();
    const Vec2s normal = (axis * PastEnd() + Left(axis) * across) * Inverse(distance);
    return Select(distance > kTiny, normal, Left(axis));
  }

  // How far the point can go along the unit vector `direction` before it is within `reach` of the
  // wall's centre line; kHuge if it never is. It must start further off than that.
  HWY_INLINE Floats FreeTravel(Vec2s direction, Floats reach) const {
    const Floats forward = Dot(direction, axis);
    const Floats sideways = Cross(axis, direction);
    const Floats closing = Select(across < 0, sideways, -sideways);
    const Floats outside_band = Abs(across) - reach;

    // Where the path enters the band along the wall says which part it can hit: flank or end.
    const Floats to_band = Max(outside_band, 0) * Inverse(closing);
    const Floats entry = along + forward * to_band;
    const Floats end = Clamp(entry, -half_length, half_length);
    const Mask flank = (end == entry) & (outside_band > 0);

    const Floats to_closest = -((along - end) * forward + across * sideways);
    const Floats slack = Square(reach) - Square((along - end) * sideways - across * forward);
    const Floats to_end = Max(to_closest - Sqrt(Max(slack, 0)), 0);
    const Mask hits = (flank & (closing > 0)) | (~flank & (slack > 0) & (to_closest > 0));
    return Select(hits, Select(flank, to_band, to_end), kHuge);
  }

  Vec2s axis;
  Floats half_length;
  Floats along;
  Floats across;  // Positive on the wall's left.
};

HWY_INLINE WallView Select(Mask mask, const WallView& yes, const WallView& no) {
  return {Select(mask, yes.axis, no.axis), Select(mask, yes.half_length, no.half_length),
          Select(mask, yes.along, no.along), Select(mask, yes.across, no.across)};
}

// Which walls block each agent of a vector.
class WallFilter {
 public:
  // `all_collide` is as in PopulationStats.
  HWY_INLINE WallFilter(const AgentColumns& agents, bool all_collide, Row first)
      : filters_(&agents.filters[first]),
        all_collide_(all_collide),
        has_levels_(agents.has_levels()) {
    if (!all_collide_) filter_ = LoadRecords(filters_);
    if (has_levels_) level_ = LoadLevels(&agents.footings[first]);
  }

  HWY_INLINE Mask BlockedBy(const Wall& wall) const {
    Mask collides = ~Mask{};
    if (!all_collide_) {
      collides = filter_.CollidesWith(wall.layer, wall.collides_with);
    } else if (wall.layer == 0 || wall.collides_with != kAllLayers) [[unlikely]] {
      collides = LoadRecords(filters_).CollidesWith(wall.layer, wall.collides_with);
    }
    if (!has_levels_) return collides;
    const Mask level = (level_ >= wall.heights.low) & (level_ <= wall.heights.high);
    return wall.is_ground_edge() ? level : level & collides;
  }

 private:
  Filters filter_{};
  Floats level_{};
  const Filter* const filters_;
  const bool all_collide_;
  const bool has_levels_;
};

// As GroundMesh::ClearanceOf.
HWY_INLINE Floats ClearanceOf(Floats radius, float inset) {
  return Max(radius - inset, radius * GroundMesh::kLeastShare);
}

// A box for each lane.
struct Boxes {
  // Round the line from `a` to `b`, by `margin`. Empty outside `lanes`.
  HWY_INLINE Boxes(Mask lanes, Vec2s a, Vec2s b, Floats margin) {
    margin = Select(lanes, margin * 1.001F + Resolution(a), -kHuge);
    low = {Min(a.x, b.x) - margin, Min(a.y, b.y) - margin};
    high = {Max(a.x, b.x) + margin, Max(a.y, b.y) + margin};
  }

  HWY_INLINE Box Bounds() const {
    return {{LeastLane(low.x), LeastLane(low.y)}, {GreatestLane(high.x), GreatestLane(high.y)}};
  }

  HWY_INLINE Mask Overlap(const Box& box) const {
    return (low.x <= box.high.x) & (high.x >= box.low.x) & (low.y <= box.high.y) &
           (high.y >= box.low.y);
  }

  Vec2s low;
  Vec2s high;
};

// As BoxTree::Overlapping.
HWY_INLINE uint32_t OverlappingBoxes(const BoxTree::Node& node, const Box& region) {
  uint32_t chosen = 0;
  for (uint32_t i = 0; i < BoxTree::kFanOut; i += kLanes) {
    chosen |=
        Bits((Load(node.low_x + i) <= region.high.x) & (Load(node.high_x + i) >= region.low.x) &
             (Load(node.low_y + i) <= region.high.y) & (Load(node.high_y + i) >= region.low.y))
        << i;
  }
  return chosen;
}

// Calls `visit(index)` for each item that overlaps the box of some lane.
template <typename Item, typename Visitor>
HWY_INLINE void ForEachOverlapping(const SpatialIndex<Item>& index, const Boxes& boxes,
                                   const Visitor& visit) {
  const Box bounds = boxes.Bounds();
  // One box round all lanes rules out most of a node at once. It is not enough alone, since a
  // vector that spans two strips is as wide as the world.
  for (BoxTree::Walk walk(index.tree); !walk.done();) {
    const BoxTree::Node& node = walk.node();
    uint32_t chosen = 0;
    for (const uint32_t i : SetBits(OverlappingBoxes(node, bounds))) {
      chosen |= uint32_t{Any(boxes.Overlap(node[i]))} << i;
      if (walk.at_items()) __builtin_prefetch(&index.items[walk.first_item() + i]);
    }
    for (const uint32_t i : SetBits(walk.at_items() ? chosen : 0)) visit(walk.first_item() + i);
    walk.Next(chosen);
  }
}

}  // namespace throng::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
