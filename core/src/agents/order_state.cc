#include "agents/order_state.h"

#include <bit>

namespace throng::internal {

bool OrderState::IsValid() const {
  if (kind() == IntentKind::kNone) return bits_ == 0;
  for (const uint32_t region :
       {RegionOf(IntentKind{}), RegionOf(Activity{}), RegionOf(Aim{}), RegionOf(PathStatus{})}) {
    if (std::popcount(bits_ & region) > 1) return false;
  }
  const bool needs_destination =
      Is(Aim::kShortcut, Aim::kBehindPack, Fact::kOnWaypointLeg, Fact::kGoalMoved, Fact::kWanders);
  const bool needs_navigation =
      Is(Aim::kCorner, Aim::kBehindPack, PathStatus::kAwaitingPath, PathStatus::kRevisingPath,
         Reach::kUnreachable, Fact::kPathOutdated, Fact::kUnreachableReported, Fact::kGoalMoved);
  return (!needs_destination || Is(IntentKind::kDestination)) &&
         (!needs_navigation || Is(Fact::kNavigates)) &&
         (!Is(Fact::kNewOrder) || Is(IntentKind::kDestination, Fact::kNavigates)) &&
         (!Is(Fact::kNavigates) || !Is(IntentKind::kFlock)) &&
         (!Is(Aim::kOwnPlace) || Is(IntentKind::kDestination, Fact::kPursues)) &&
         (!Is(Fact::kWanders) ||
          !Is(Aim::kOwnPlace, Aim::kShortcut, Fact::kOnWaypointLeg, Fact::kGoalMoved)) &&
         (!Is(Activity::kAwaitingLeader, Fact::kPursues) || Is(IntentKind::kFollow));
}

std::optional<OrderState> OrderState::WithStored(uint32_t stored) const {
  OrderState state;
  state.bits_ = (bits_ & (RegionOf(IntentKind{}) |
                          BitsOf(Fact::kNavigates, Fact::kPursues, Fact::kWanders))) |
                stored;
  // A state of format 1 can say both.
  if (state.Is(Activity::kResting)) state.Apply(transition::kMakeProgress);
  return state.IsValid() ? std::optional(state) : std::nullopt;
}

}  // namespace throng::internal
