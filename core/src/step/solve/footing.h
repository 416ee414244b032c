#pragma once

#include "agents/agent_table.h"
#include "nav/corridor.h"
#include "obstacles/map.h"
#include "step/context.h"
#include "step/event_buffers.h"

namespace throng::internal {

// The kernels move agents on the plane. These two then say where that has put them in height.

// Walks each agent over the ground from where it was in `before`, and stops it at an edge that a
// crowd has pressed it through. Writes `footings` and `bodies`.
void FollowGround(const StepContext& step, const GroundMesh& ground, const Column<Body>& before,
                  AgentTable& agents);

// Carries the agents that are on links, whatever the kernels did with them. Returns whether any has
// landed in a solid, where it is marked Motion::kAwaitingEviction.
bool CarryAlongLinks(const StepContext& step, const Map& map, const Column<Transit>& transits,
                     AgentTable& agents, EventBuffers& events);

}  // namespace throng::internal
