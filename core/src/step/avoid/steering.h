#pragma once

#include "agents/agent_table.h"
#include "obstacles/obstacle_set.h"
#include "step/broadphase/neighbor_search.h"
#include "step/context.h"
#include "step/near_walls.h"
#include "step/steered_velocities.h"

namespace throng::internal {

// Chooses velocities that avoid neighbours and walls. Of the agents, it writes only `wall_sides`.
void Steer(const StepContext& step, const SpatialIndex<Wall>& walls, const NeighborLists& neighbors,
           AgentTable& agents, SteeredVelocities& velocities, NearWalls& near_walls);

}  // namespace throng::internal
