#pragma once

#include "agents/agent_table.h"
#include "agents/intent_pool.h"
#include "agents/population_stats.h"
#include "obstacles/map.h"
#include "step/broadphase/neighbor_search.h"

namespace throng::internal {

// What the phases that carry out orders read, besides the agent table.
struct IntentInputs {
  const IntentPool& intents;
  const Map& map;
  const NeighborLists& neighbors;
  const PopulationStats& stats;
  const AgentHandles& handles;        // To find leaders.
  const Column<float>& speed_scales;  // For each row. Empty if no area changes speeds.
};

}  // namespace throng::internal
