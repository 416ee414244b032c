#pragma once

#include "step/intent/path_following.h"

namespace throng::internal {

// Takes navigating agents along their paths, and plans new paths within Limits::route_work. Returns
// how many it had to leave waiting.
size_t Navigate(const NavContext& nav, size_t new_orders, NavScratch& scratch);

}  // namespace throng::internal
