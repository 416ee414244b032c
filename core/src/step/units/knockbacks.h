#pragma once

#include "agents/grid.h"
#include "step/avoid/steering.h"

namespace throng::internal {

// Overrules the steered velocities: those whose speed scale is 0 stop at once, unless they are
// being displaced.
void ImposeVelocities(const StepContext& step, const Grid& grid, const Column<float>& speed_scales,
                      const AgentTable& agents, SteeredVelocities& velocities);

// Takes this step off each displacement, once all have moved. At its end an agent stops, and asks
// for a path from where it is.
void AdvanceKnockbacks(const StepContext& step, AgentTable& agents);

}  // namespace throng::internal
