#pragma once

#include "agents/agent_table.h"
#include "step/context.h"

namespace throng::internal {

// Writes each agent's team and Stance into its Motion, by what it did in the last step.
void TakeStances(const StepContext& step, const Column<float>& speed_scales, AgentTable& agents);

}  // namespace throng::internal
