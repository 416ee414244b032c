#pragma once

#include "agents/agent_table.h"
#include "agents/intent_pool.h"
#include "obstacles/obstacle_set.h"
#include "step/context.h"

namespace throng::internal {

// Counts down the pauses of the wanderers, and has each ask for a path when its pause is over. It
// comes before Sleep::Update, so that they can sleep meanwhile.
void SendWanderers(const StepContext& step, const IntentPool& intents, const ObstacleSet& obstacles,
                   AgentTable& agents);

}  // namespace throng::internal
