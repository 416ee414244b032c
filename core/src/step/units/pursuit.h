#pragma once

#include "agents/grid.h"
#include "step/context.h"
#include "step/intent/intent_inputs.h"

namespace throng::internal {

// Aims each pursuer at its target. For those that are near it, or among agents that stand firm, it
// also chooses the desired velocity; goal seeking does that for the rest. It needs the stances.
void SteerPursuers(const StepContext& step, const IntentInputs& inputs, const Grid& grid,
                   AgentTable& agents);

}  // namespace throng::internal
