// Who gives way to whom. Steering and the solver both go by these rules.

#if defined(THRONG_STEP_AVOID_RIGHT_OF_WAY_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef THRONG_STEP_AVOID_RIGHT_OF_WAY_INL_H_
#undef THRONG_STEP_AVOID_RIGHT_OF_WAY_INL_H_
#else
#define THRONG_STEP_AVOID_RIGHT_OF_WAY_INL_H_
#endif

#include "agents/records-inl.h"

HWY_BEFORE_NAMESPACE();
namespace throng::internal::HWY_NAMESPACE {

// An agent's standing against one neighbour.
struct RightOfWay {
  HWY_INLINE RightOfWay(Floats mass, const Motions& motion, Floats other_mass, const Motions& other,
                        float dominant_ratio)
      : outranks(motion.priority() > other.priority()),
        outranked(motion.priority() < other.priority()),
        dominated(other_mass >= mass * dominant_ratio),
        dominates((mass >= other_mass * dominant_ratio) & ~dominated) {
    const Mask pushes = motion.Has(Motion::kPushesOthers);
    const Mask other_pushes = other.Has(Motion::kPushesOthers);
    const Mask pushes_aside = pushes & ~other_pushes & ~dominated;
    const Mask pushed_aside = other_pushes & ~pushes & ~dominates;
    takes_all = pushed_aside | (outranked & ~pushes_aside);
    takes_none = pushes_aside | (outranks & ~pushed_aside);
  }

  // Its share of the correction when the two overlap.
  HWY_INLINE Floats Share(Floats mass, Floats other_mass) const {
    return Select(takes_all, 1, Select(takes_none, 0, other_mass / (mass + other_mass)));
  }

  // It cannot push its way through, so it must not walk into the other.
  HWY_INLINE Mask yields() const { return takes_all | (~takes_none & ~dominates); }

  // It steers round the other well ahead.
  HWY_INLINE Mask avoids() const { return outranked | (~outranks & ~dominates); }

  // The other slows it when in front.
  HWY_INLINE Mask is_blocked() const { return ~outranks & ~dominates; }

  Mask outranks;  // By priority.
  Mask outranked;
  Mask dominated;  // By mass.
  Mask dominates;
  Mask takes_all;  // Of a correction.
  Mask takes_none;
};

}  // namespace throng::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
