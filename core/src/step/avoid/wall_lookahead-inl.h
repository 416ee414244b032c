// The one search of the wall index in a tick. A circle cast along each agent's heading finds the
// wall that it is walking into. The same pass lists the walls near enough to matter to the move and
// the solver.

#if defined(THRONG_STEP_AVOID_WALL_LOOKAHEAD_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef THRONG_STEP_AVOID_WALL_LOOKAHEAD_INL_H_
#undef THRONG_STEP_AVOID_WALL_LOOKAHEAD_INL_H_
#else
#define THRONG_STEP_AVOID_WALL_LOOKAHEAD_INL_H_
#endif

#include "step/solve/wall_collision-inl.h"

HWY_BEFORE_NAMESPACE();
namespace throng::internal::HWY_NAMESPACE {

// What an agent is about to walk into.
struct WallAhead {
  Floats urgency;  // 0 with nothing in sight, 1 at contact.
  Vec2s normal;    // Where it would touch.
  Floats side;     // Which way round is best: 1 is to its left, -1 to its right.
};

struct WallsSeen {
  WallAhead ahead;
  Floats gap;    // To the nearest wall, or the leeway if none is nearer.
  Vec2s normal;  // Of that wall.
};

// The shorter way round the wall for an agent that meets it at `normal`.
HWY_INLINE Floats SideToPass(const WallView& view, Vec2s heading, Vec2s normal) {
  // An agent whose heading has more than this share along a wall keeps going that way, since the
  // nearer end may be behind it.
  constexpr float kGlancing = 0.5F;
  // Up to this cosine between the normal and the wall, it meets the side and not a rounded end.
  constexpr float kFlank = 0.01F;
  const Vec2s left = -Left(normal);
  const Floats drift = Dot(heading, left);
  const Floats to_nearer_end = view.along * Dot(left, view.axis);
  const Mask on_flank = Abs(Dot(normal, view.axis)) < kFlank;
  const Mask head_on = on_flank & (Abs(drift) < kGlancing) & (view.half_length > 0);
  return Select(Select(head_on, to_nearer_end, drift) > 0, 1, Floats(-1));
}

// Looks `sight` along `heading`, and `leeway` all round. Writes the list of near walls.
HWY_INLINE WallsSeen LookForWalls(const SpatialIndex<Wall>& index, Mask lanes, const Bodies& body,
                                  const WallFilter& filter, Vec2s heading, Floats sight,
                                  Floats leeway, uint32_t* near) {
  // The share of its radius with which an agent must be set to hit a wall, so that one that it
  // only brushes, or slides along, does not turn it.
  constexpr float kSolidCore = 0.98F;
  // One that already overlaps a wall casts this share of its distance, so that it starts outside.
  constexpr float kJustOutside = 0.999F;
  Floats least_gap = leeway;
  Floats free = sight;
  WallView nearest{};
  WallView first{};
  uint32_t near_count = 0;
  const auto consider = [&](uint32_t item) HWY_ATTR {
    const Wall& wall = index.items[item];
    const Mask collides = lanes & filter.BlockedBy(wall);
    const WallView view = WallView::Of(wall, body.position);
    const Floats distance = view.Distance();
    const Floats gap = distance - (body.radius + wall.radius);
    // Past the room this writes over the count, which is set last.
    near[near_count + 1 < kNearWallRoom ? near_count + 1 : 0] = item;
    near_count += Any(collides & (gap < leeway));
    const Mask nearer = collides & (gap < least_gap);
    Set(nearer, least_gap, gap);
    Set(nearer, nearest, view);

    const Floats travel = view.FreeTravel(
        heading, Min(body.radius * kSolidCore + wall.radius, distance * kJustOutside));
    const Mask sooner = collides & (travel < free);
    Set(sooner, free, travel);
    Set(sooner, first, view);
  };
  ForEachOverlapping(
      index, Boxes(lanes, body.position, body.position + heading * sight, body.radius + leeway),
      consider);
  near[0] = near_count;

  const Vec2s normal = first.Moved(heading * free).Normal();
  return {.ahead = {.urgency = Select(free < sight, 1 - free * Inverse(sight), 0),
                    .normal = normal,
                    .side = SideToPass(first, heading, normal)},
          .gap = least_gap,
          .normal = nearest.Normal()};
}

}  // namespace throng::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
