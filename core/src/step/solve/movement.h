#pragma once

#include "agents/agent_table.h"
#include "agents/grid.h"
#include "obstacles/obstacle_set.h"
#include "step/context.h"
#include "step/near_walls.h"
#include "step/steered_velocities.h"

namespace throng::internal {

// Moves the agents by their velocities, swept against walls, and under direct control against other
// agents. Writes `bodies`, `motions` and `moved_positions`.
void Move(const StepContext& step, const SpatialIndex<Wall>& walls, const Grid& grid,
          const SteeredVelocities& velocities, AgentTable& agents, NearWalls& near_walls);

}  // namespace throng::internal
