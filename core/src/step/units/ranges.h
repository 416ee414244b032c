#pragma once

#include "step/context.h"
#include "step/event_buffers.h"
#include "step/intent/intent_inputs.h"

namespace throng::internal {

// Reports the pursuers that have come into range or gone out of it, lost their targets or reached
// the ends of their leashes. Call it once all have moved.
void JudgeRanges(const StepContext& step, const IntentInputs& inputs, AgentTable& agents,
                 EventBuffers& events);

}  // namespace throng::internal
