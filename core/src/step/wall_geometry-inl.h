// A vector of agents against one wall, and finding the walls to try.
//
// A wall may be tried only because another lane is near it. So whatever is done with a wall must
// leave the lanes that are out of its reach as they were. Walls always come in the index's order.

#if defined(THRONG_STEP_WALL_GEOMETRY_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef THRONG_STEP_WALL_GEOMETRY_INL_H_
#undef THRONG_STEP_WALL_GEOMETRY_INL_H_
#else
#define THRONG_STEP_WALL_GEOMETRY_INL_H_
#endif

#include "simd/records-inl.h"
#include "space/obstacle_set.h"

HWY_BEFORE_NAMESPACE();
namespace throng::internal::HWY_NAMESPACE {

// Points as a wall sees them. Working in its frame keeps a very long wall exact.
struct WallView {
  HWY_INLINE WallView(const Wall& seen, Vec2s point)
      : wall(seen),
        along(Dot(point - wall.center, wall.axis)),
        across(Cross(wall.axis, point - wall.center)),
        past_end(along - Clamp(along, -wall.half_length, wall.half_length)),
        distance(Sqrt(Square(past_end) + Square(across))) {}

  // From the rim of a circle at the point to the wall's surface.
  HWY_INLINE Floats Gap(Floats radius) const { return distance - (radius + wall.radius); }

  // Unit vector from the wall to the point; the wall's left for a point on it.
  HWY_INLINE Vec2s Normal() const {
    const Vec2s axis = wall.axis;
    const Vec2s normal = (axis * past_end + Left(axis) * across) * Inverse(distance);
    return Select(distance > kTiny, normal, Left(axis));
  }

  // How far the point can go along the unit vector `direction` before it is within `reach` of the
  // wall's centre line; kHuge if it never is. It must start further off than that.
  HWY_INLINE Floats FreeTravel(Vec2s direction, Floats reach) const {
    const Floats forward = Dot(direction, wall.axis);
    const Floats sideways = Cross(wall.axis, direction);
    const Floats closing = Select(across < 0, sideways, -sideways);
    const Floats outside_band = Abs(across) - reach;

    // Where the path enters the band along the wall says which part it can hit: flank or end.
    const Floats to_band = Max(outside_band, 0) * Inverse(closing);
    const Floats entry = along + forward * to_band;
    const Floats end = Clamp(entry, -wall.half_length, wall.half_length);
    const Mask flank = (end == entry) & (outside_band > 0);

    const Floats to_closest = -((along - end) * forward + across * sideways);
    const Floats slack = Square(reach) - Square((along - end) * sideways - across * forward);
    const Floats to_end = Max(to_closest - Sqrt(Max(slack, 0)), 0);
    const Mask hits = (flank & (closing > 0)) | (~flank & (slack > 0) & (to_closest > 0));
    return Select(hits, Select(flank, to_band, to_end), kHuge);
  }

  const Wall& wall;
  Floats along;
  Floats across;  // Positive on the wall's left.
  Floats past_end;
  Floats distance;  // To the centre line.
};

// The spacing of floats near `point`, twice over.
HWY_INLINE Floats Resolution(Vec2s point) { return (Abs(point.x) + Abs(point.y)) * 0x1p-22F; }

// A box for each lane.
struct Boxes {
  // Round the line from `a` to `b`, by `margin`. Empty outside `lanes`.
  HWY_INLINE Boxes(Mask lanes, Vec2s a, Vec2s b, Floats margin) {
    margin = Select(lanes, margin * 1.001F + Resolution(a), -kHuge);
    low = {Min(a.x, b.x) - margin, Min(a.y, b.y) - margin};
    high = {Max(a.x, b.x) + margin, Max(a.y, b.y) + margin};
  }

  HWY_INLINE Mask Overlap(const Box& box) const {
    return (low.x <= box.high.x) & (high.x >= box.low.x) & (low.y <= box.high.y) &
           (high.y >= box.low.y);
  }

  Vec2s low;
  Vec2s high;
};

// Calls `visit(index)` for each item that overlaps the box of some lane.
template <typename Item, typename Visitor>
HWY_INLINE void ForEachOverlapping(const SpatialIndex<Item>& index, const Boxes& boxes,
                                   const Visitor& visit) {
  index.tree.ForEach([&](const Box& box) HWY_ATTR { return Any(boxes.Overlap(box)); }, visit);
}

}  // namespace throng::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
