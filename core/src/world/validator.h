#pragma once

#include "absl/status/status.h"
#include "world/world_state.h"

namespace throng::internal {

// Checks the invariants of the agent table, the id index, the grid and the contact lists, which
// hold after every step. The error is INTERNAL, and names the first that is broken. For tests: it
// takes about as long as a step.
absl::Status CheckInvariants(const WorldState& world);

}  // namespace throng::internal
