#pragma once

#include "agents/agent_table.h"
#include "obstacles/obstacle_set.h"
#include "step/broadphase/neighbor_search.h"
#include "step/context.h"
#include "step/near_walls.h"

namespace throng::internal {

// For each agent, how many ranks of neighbours may come into contact in the later iterations, and
// whether an iteration has moved it. No result depends on what a step leaves here.
using SolverScratch = Column<int32_t>;

// Pushes overlapping agents apart. Writes `bodies`, `motions`, `contacts` and `constraints`, and
// `diagnostics` if the table has that column.
void SolveOverlaps(const StepContext& step, const SpatialIndex<Wall>& walls,
                   const NeighborLists& neighbors, AgentTable& agents, NearWalls& near_walls,
                   SolverScratch& scratch);

}  // namespace throng::internal
