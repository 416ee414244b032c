#pragma once

#include "agents/agent_table.h"
#include "agents/intent_pool.h"
#include "obstacles/obstacle_set.h"
#include "step/context.h"

namespace throng::internal {

struct Evictions {
  bool any_moved = false;
  bool any_waiting = false;  // Some agent is Motion::kAwaitingEviction.
};

// Moves agents that were placed in a solid, or had one of `new_solids` put on them, to the nearest
// place where they fit. Those that navigate then ask for a new path.
Evictions EvictFromSolids(const StepContext& step, const ObstacleSet& obstacles,
                          const Box& new_solids, const IntentPool& intents, AgentTable& agents);

}  // namespace throng::internal
