#pragma once

#include "agents/agent_table.h"
#include "agents/intent_pool.h"
#include "agents/population_stats.h"
#include "obstacles/map.h"
#include "step/broadphase/neighbor_search.h"

namespace throng::internal {

// What the phases that carry out orders read, besides the agent table.
struct IntentInputs {
  float ScaleOf(Row row) const { return speed_scales.empty() ? 1 : speed_scales[row]; }
  float SpeedOf(Row row, const Goal& goal) const {
    return std::min(goal.speed * ScaleOf(row), kMaxSpeed);
  }
  // Empty if it is missing or inactive.
  std::optional<Row> RowOf(AgentId id, const AgentTable& agents) const {
    const auto found = handles.find(id);
    if (found == handles.end() || found->second.inactive) return std::nullopt;
    return agents.row_of_slot[found->second.index];
  }

  const IntentPool& intents;
  const Map& map;
  const NeighborLists& neighbors;
  const PopulationStats& stats;
  const AgentHandles& handles;        // To find leaders.
  const Column<float>& speed_scales;  // For each row. Empty if all are 1.
};

}  // namespace throng::internal
