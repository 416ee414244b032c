#pragma once

#include "absl/status/status.h"
#include "throng/site.h"
#include "world/world_state.h"

namespace throng::internal {

// FAILED_PRECONDITION if something is in the obstacle's way. The obstacle and the rules must be
// valid and the map indexed, but the agents may be in any order.
absl::Status CheckSite(const WorldState& world, const Obstacle& obstacle, const SiteRules& rules);

}  // namespace throng::internal
