// The one search of the wall index in a tick. A circle cast along each agent's heading finds the
// wall that it is walking into. The same pass lists the walls near enough to matter to the move and
// the solver.

#if defined(THRONG_STEP_AVOID_WALL_LOOKAHEAD_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef THRONG_STEP_AVOID_WALL_LOOKAHEAD_INL_H_
#undef THRONG_STEP_AVOID_WALL_LOOKAHEAD_INL_H_
#else
#define THRONG_STEP_AVOID_WALL_LOOKAHEAD_INL_H_
#endif

#include "step/avoid/wall_shortlist-inl.h"
#include "step/wall_collision-inl.h"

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

// A wall is near only a lane or two. So the walls are gathered first, and then each lane takes its
// own, one after another.
class WallLookahead {
 public:
  // Looks `sight` along `heading`, and `leeway` all round.
  HWY_INLINE WallLookahead(const SpatialIndex<Wall>& index, Vec2s position, Floats radius,
                           Vec2s heading, Floats sight, Floats leeway)
      : index_(index),
        position_(position),
        radius_(radius),
        heading_(heading),
        sight_(sight),
        leeway_(leeway),
        least_gap_(leeway),
        free_(sight) {}

  // Writes the list of near walls.
  HWY_NOINLINE WallsSeen Look(WallShortlist& shortlist, Mask lanes, const WallFilter& filter,
                              uint32_t* near) {
    const Boxes boxes(lanes, position_, position_ + heading_ * sight_, radius_ + leeway_);
    Ints own = 0;
    Ints bit = 1;
    uint32_t count = 0;
    shortlist.ForEachNear(boxes, [&](uint32_t item, const Box& box) HWY_ATTR {
      if (count == kAtOnce) {
        Consider(own, near);
        own = 0;
        bit = 1;
        count = 0;
      }
      own = own | Where(boxes.Overlap(box) & filter.BlockedBy(index_.items[item]), bit);
      bit = bit + bit;
      items_[++count] = item;
    });
    if (count > 0) Consider(own, near);
    near[0] = near_count_;

    const Vec2s normal = first_.Moved(heading_ * free_).Normal();
    return {.ahead = {.urgency = Select(free_ < sight_, 1 - free_ * Inverse(sight_), 0),
                      .normal = normal,
                      .side = SideToPass(first_, heading_, normal)},
            .gap = least_gap_,
            .normal = nearest_.Normal()};
  }

 private:
  static constexpr uint32_t kAtOnce = 30;

  // `own` has a bit for each of the gathered walls that a lane is to try.
  HWY_NOINLINE void Consider(Ints own, uint32_t* near) {
    // The share of its radius with which an agent must be set to hit a wall, so that one that it
    // only brushes, or slides along, does not turn it.
    constexpr float kSolidCore = 0.98F;
    // One that already overlaps a wall casts this share of its distance, so that it starts outside.
    constexpr float kJustOutside = 0.999F;
    using Words = std::array<float, 4>;
    static_assert(offsetof(Wall, axis) == 8 && offsetof(Wall, radius) == 20);

    const Wall* const walls = index_.items.data();
    Ints within_leeway = 0;
    for (Mask trying = own != 0; Any(trying); trying = own != 0) {
      const Ints bit = own & (Ints(0) - own);
      own = own - bit;
      uint32_t places[kLanes];
      Store(BitWidth(bit), places);
      const auto fetch = [&](size_t part) HWY_ATTR {
        return Transposed([&](uint32_t lane) {
          return reinterpret_cast<const Words*>(walls + items_[places[lane]]) + part;
        });
      };
      const Quad frame = fetch(0);
      const Quad size = fetch(1);
      const Floats thickness = size.b;
      const WallView view = WallView::Of({frame.a, frame.b}, {frame.c, frame.d}, size.a, position_);
      const Floats distance = view.Distance();
      const Floats gap = distance - (radius_ + thickness);
      within_leeway = within_leeway | Where(gap < leeway_, bit);
      const Mask nearer = trying & (gap < least_gap_);
      Set(nearer, least_gap_, gap);
      Set(nearer, nearest_, view);
      const Floats travel =
          view.FreeTravel(heading_, Min(radius_ * kSolidCore + thickness, distance * kJustOutside));
      const Mask sooner = trying & (travel < free_);
      Set(sooner, free_, travel);
      Set(sooner, first_, view);
    }
    // Past the room this writes over the count, which is set last.
    for (const uint32_t i : SetBits(BitsInAnyLane(within_leeway)))
      near[++near_count_ < kNearWallRoom ? near_count_ : 0] = items_[i + 1];
  }

  // Of 0 or a power of two. It is in the exponent of the number as a float.
  HWY_INLINE static Ints BitWidth(Ints bit) {
    return Max(ShiftRight<23>(BitsOf(ToFloats(bit))) - 126, Ints(0));
  }

  HWY_INLINE static uint32_t BitsInAnyLane(Ints bits) {
    uint32_t lanes[kLanes];
    Store(bits, lanes);
    uint32_t all = 0;
    for (const uint32_t lane : lanes) all |= lane;
    return all;
  }

  const SpatialIndex<Wall>& index_;
  const Vec2s position_;
  const Floats radius_;
  const Vec2s heading_;
  const Floats sight_;
  const Floats leeway_;
  Floats least_gap_;
  Floats free_;
  WallView nearest_{};
  WallView first_{};
  uint32_t near_count_ = 0;
  uint32_t items_[kAtOnce + 1] = {};  // The gathered walls, after any wall for idle lanes to fetch.
};

}  // namespace throng::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
