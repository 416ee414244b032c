#pragma once

#include "step/avoid/steering.h"
#include "step/intent/intent_inputs.h"

namespace throng::internal {

// Replaces the velocity that steering and traffic chose for each vehicle with one that its turn
// rate and acceleration allow, and turns it.
void DriveVehicles(const StepContext& step, const IntentInputs& inputs, AgentTable& agents,
                   SteeredVelocities& velocities);

}  // namespace throng::internal
