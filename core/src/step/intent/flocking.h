#pragma once

#include "agents/agent_table.h"
#include "agents/grid.h"
#include "flock/flock_rules.h"
#include "step/context.h"

namespace throng::internal {

// An agent as its flockmates see it.
struct Flockmate {
  Vec2 heading;
  FlockId flock;  // 0 for none.
  float level;
};

// Sets the desired velocities of flock members, in `steering`. Returns whether one of them had more
// candidates for flockmates than Limits::max_flockmates.
bool SteerFlocks(const StepContext& step, const FlockList& flocks, const Grid& grid,
                 const Limits& limits, AgentTable& agents, Column<Flockmate>& scratch);

}  // namespace throng::internal
