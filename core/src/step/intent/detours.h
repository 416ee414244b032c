#pragma once

#include <span>

#include "step/intent/nav_context.h"

namespace throng::internal {

// The narrowest part of a passage, from wall to wall.
struct Choke {
  Vec2 a;
  Vec2 b;
  float z = 0;
};

struct QueuedAgent {
  Row row;
  float delay;  // How far it could walk in the time that it will have to wait.
};

// Whether the agent navigates, would go through the choke soon, and may be sent another way.
bool MayTakeDetour(const NavContext& nav, Row row, const Choke& choke);

// Gives a route round the choke to each of these that it saves time. It serves them in order, for
// as long as its budget lasts.
void PlanDetours(const NavContext& nav, const Choke& choke, std::span<const QueuedAgent> queue);

}  // namespace throng::internal
