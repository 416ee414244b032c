// A half-plane of velocities for each close neighbour, which limits how fast an agent closes the
// gap. That is what keeps a pushing crowd from collapsing: two solver iterations cannot.

#if defined(THRONG_STEP_AVOID_CLOSING_LIMITS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef THRONG_STEP_AVOID_CLOSING_LIMITS_INL_H_
#undef THRONG_STEP_AVOID_CLOSING_LIMITS_INL_H_
#else
#define THRONG_STEP_AVOID_CLOSING_LIMITS_INL_H_
#endif

#include <span>

#include "simd/wide-inl.h"
#include "step/broadphase/neighbor_search.h"

HWY_BEFORE_NAMESPACE();
namespace throng::internal::HWY_NAMESPACE {

// Agents close in to this share of the minimum spacing, so that the solver has something to push
// with and a crowd can shear.
inline constexpr float kSoftSpacing = 0.985F;

// The share of the minimum spacing that no velocity may take a pair inside. Too near the soft one,
// and a crowd sets solid; too far, and it is crushed.
inline constexpr float kHardSpacing = 0.968F;

// The same for an agent without avoidance, which has no use for the give, and shivers in it.
inline constexpr float kRigidSpacing = 0.99F;

// How much of a neighbour's velocity an agent counts on when following it. With none, a convoy
// cannot keep its pace; with all, it piles up when the front stops.
inline constexpr float kSoftTrust = 0.85F;

// The share of the room before the hard spacing that an agent takes in one step. The other may be
// taking some too.
inline constexpr float kHardShare = 0.75F;
// It counts on a neighbour's moving off by no more than this share of their spacing in a step. The
// other may stop dead, and the solver must then be able to part them.
inline constexpr float kMostTrusted = 0.25F;

// How fast an agent may close on one neighbour.
struct ClosingLimit {
  // `spacing` is the pair's minimum. `avoids` is set for an agent with avoidance.
  HWY_INLINE static ClosingLimit For(Vec2s toward, Floats distance, Floats spacing,
                                     Vec2s other_velocity, Mask avoids, float per_second) {
    const Floats receding = Dot(toward, other_velocity);
    const Floats room = distance - spacing * Select(avoids, kHardSpacing, kRigidSpacing);
    return {toward,
            Max((distance - spacing * kSoftSpacing) * per_second + receding * kSoftTrust, 0),
            Max(room * per_second + Clamp(receding, 0, spacing * (kMostTrusted * per_second)), 0) *
                kHardShare};
  }

  Vec2s toward;
  Floats soft;  // It slides along this one.
  Floats hard;  // It slows down for this one.
};

class ClosingLimits {
 public:
  // For the lanes that it `binds`. `is_primary` is set where it is of their primary constraint.
  HWY_INLINE void Add(Mask binds, const ClosingLimit& limit, Mask is_primary) {
    limits_[count_++] = {limit.toward, Select(binds, limit.soft, kHuge),
                         Select(binds, limit.hard, kHuge)};
    Set(binds & is_primary, primary_toward_, limit.toward);
    Set(binds & is_primary, primary_speed_, limit.soft);
  }

  HWY_INLINE void SetWall(Vec2s toward, Floats speed) {
    wall_toward_ = toward;
    wall_speed_ = speed;
  }

  // Sliding along one limit can lead into another, so the last word is a slowdown that keeps all
  // the hard ones. Of the slides, the primary constraint's comes last, so it is the one that holds.
  HWY_INLINE Vec2s Apply(Vec2s velocity, bool has_wall) const {
    const std::span limits(limits_, count_);
    Mask limited{};
    for (const ClosingLimit& limit : limits) {
      velocity = SlideAlong(limit.toward, limit.soft, velocity);
      limited = limited | (limit.soft < kHuge);
    }
    velocity = SlideAlong(primary_toward_, primary_speed_, velocity);
    if (has_wall) Set(limited, velocity, SlideAlong(wall_toward_, wall_speed_, velocity));
    Floats scale = 1;
    for (const ClosingLimit& limit : limits) {
      const Floats closing = Dot(velocity, limit.toward);
      Set(closing > limit.hard, scale, Min(scale, limit.hard * Inverse(closing)));
    }
    return velocity * scale;
  }

 private:
  HWY_INLINE static Vec2s SlideAlong(Vec2s toward, Floats most, Vec2s velocity) {
    const Floats excess = Dot(velocity, toward) - most;
    return Select(excess > 0, velocity - toward * excess, velocity);
  }

  Vec2s primary_toward_{};
  Floats primary_speed_{};
  Vec2s wall_toward_;
  Floats wall_speed_;
  size_t count_ = 0;
  ClosingLimit limits_[kMaxNeighbors];
};

}  // namespace throng::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
