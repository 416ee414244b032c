// Who gives way to whom. Steering and the solver both go by these rules.

#if defined(THRONG_STEP_RIGHT_OF_WAY_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef THRONG_STEP_RIGHT_OF_WAY_INL_H_
#undef THRONG_STEP_RIGHT_OF_WAY_INL_H_
#else
#define THRONG_STEP_RIGHT_OF_WAY_INL_H_
#endif

#include "agents/records-inl.h"
#include "step/context.h"

HWY_BEFORE_NAMESPACE();
namespace throng::internal::HWY_NAMESPACE {

// An agent's standing against one neighbour.
struct RightOfWay {
  // `kPeers` is StepContext::all_are_peers. All that follows from these masks then folds away.
  template <bool kPeers>
  HWY_INLINE static RightOfWay Between(const StepContext& step, Floats mass, const Motions& motion,
                                       Floats other_mass, const Motions& other) {
    RightOfWay way{};
    if (kPeers) return way;
    const float ratio = step.settings.dominant_mass_ratio_threshold;
    way.outranks = motion.priority() > other.priority();
    way.outranked = motion.priority() < other.priority();
    way.dominated = other_mass >= mass * ratio;
    way.dominates = (mass >= other_mass * ratio) & ~way.dominated;
    const Mask pushes = motion.Has(Motion::kPushesOthers);
    const Mask other_pushes = other.Has(Motion::kPushesOthers);
    const Mask pushes_aside = pushes & ~other_pushes & ~way.dominated;
    const Mask pushed_aside = other_pushes & ~pushes & ~way.dominates;
    way.takes_all = pushed_aside | (way.outranked & ~pushes_aside);
    way.takes_none = way.stays = pushes_aside | (way.outranks & ~pushed_aside);
    if (step.has_stances) way.ApplyStances(motion, other);
    return way;
  }

  // They come before all else.
  HWY_INLINE void ApplyStances(const Motions& motion, const Motions& other) {
    const Mask friends = (motion.team() == other.team()) | (Min(motion.team(), other.team()) == 0);
    const Ints own = Where(~(friends & HasAny(motion.stance(), 1)), motion.stance());
    const Ints theirs = Where(~(friends & HasAny(other.stance(), 1)), other.stance());
    const Mask firm = (own > theirs) | (own == static_cast<int>(Stance::kHolding));
    gives_way = theirs > own;
    takes_all = gives_way | (takes_all & ~firm);
    takes_none = takes_none & ~gives_way;
    stays = takes_none | firm;
    outranks = outranks & ~gives_way;
    dominates = dominates & ~gives_way;
  }

  // Its share of the correction when the two overlap.
  HWY_INLINE Floats Share(Floats mass, Floats other_mass) const {
    return Select(takes_all, 1, Select(stays, 0, other_mass / (mass + other_mass)));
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
  Mask stays;      // It takes none, or is too firm to, though it may still have to yield.
  Mask gives_way;  // By stance.
};

}  // namespace throng::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
