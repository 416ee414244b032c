#pragma once

#include "throng/query.h"
#include "world/world_state.h"

namespace throng::internal {

// Empty if the agent is missing or inactive.
std::optional<Row> RowOf(const WorldState& world, AgentId id);

// Whether there is a SightLine from one agent to another.
bool Sees(const WorldState& world, Row from, Row to, uint32_t blocked_by);

// What is asked must be valid. Each gives up soon after its work passes `max_work`.
Sight LineOfSight(const WorldState& world, const SightLine& line, size_t max_work);
Enemy NearestEnemy(const WorldState& world, AgentId agent, const EnemySearch& search,
                   size_t max_work);

}  // namespace throng::internal
