#pragma once

#include "step/context.h"
#include "step/event_buffers.h"
#include "step/intent/intent_inputs.h"

namespace throng::internal {

// Sets the desired velocities of agents with a destination or a leader, and reports who has arrived
// or is stuck. Writes `goals`, `progresses` and `steering`.
void SeekGoals(const StepContext& step, const IntentInputs& inputs, AgentTable& agents,
               EventBuffers& events);

}  // namespace throng::internal
