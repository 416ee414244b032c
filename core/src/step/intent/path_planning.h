#pragma once

#include <memory>

#include "step/intent/path_following.h"

namespace throng::internal {

// Takes navigating agents along their paths, and plans new paths within Limits::route_work.
// `obstacles` are the world's, which paths may take a few ticks to catch up with.
void Navigate(const NavContext& nav, const std::shared_ptr<const ObstacleSet>& obstacles,
              const Limits& limits, NavScratch& scratch);

}  // namespace throng::internal
