// The rules of arrival, each written once for a single agent and for a vector of them.
//
// A crowd sent to one point needs no slots. The first agent to reach it comes to rest. Any other
// counts as arrived when agents that have already arrived block its way for a moment. In that
// moment it slides round the pack, which keeps the pack round.

#if defined(THRONG_STEP_INTENT_ARRIVAL_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef THRONG_STEP_INTENT_ARRIVAL_INL_H_
#undef THRONG_STEP_INTENT_ARRIVAL_INL_H_
#else
#define THRONG_STEP_INTENT_ARRIVAL_INL_H_
#endif

#include "agents/order_state.h"
#include "hwy/highway.h"
#include "step/intent/arrival.h"

HWY_BEFORE_NAMESPACE();
namespace throng::internal::HWY_NAMESPACE {

HWY_INLINE auto IsWithin(const auto& a, const auto& b, const auto& distance) {
  return Dot(a - b, a - b) < distance * distance;
}

// Whether an agent could have gone so many radii since it last made progress.
HWY_INLINE auto HasStalledFor(float radii, const auto& body, const auto& goal,
                              const auto& progress) {
  return progress.stalled_seconds * goal.speed > body.radius * radii;
}

// Whether two agents are near enough for one to hold the other up. `within` is in summed radii.
HWY_INLINE auto AreBeside(const auto& body, const auto& other, float within) {
  return IsWithin(other.position, body.position, (body.radius + other.radius) * within);
}

// Whether `other` is in the pack that an agent joins at `destination`.
HWY_INLINE auto RestsAt(const auto& destination, const auto& body, const auto& other,
                        const auto& other_goal) {
  return other_goal.Is(Activity::kResting) &
         IsWithin(other_goal.target, destination, (body.radius + other.radius) * kSameTarget);
}

}  // namespace throng::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
