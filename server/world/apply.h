#pragma once

#include <cstddef>

#include "absl/status/statusor.h"
#include "throng/simulation.h"
#include "world/batch.h"
#include "world/leases.h"

namespace throng::server {

// What a batch did, besides its result.
struct BatchEffects {
  size_t work = 0;  // In steps of about 30 ns.
  std::vector<AgentId> despawned;
  std::vector<AgentId> teleported;
};

// Applies the commands, or none of them if a spawn's id is taken, a flock is missing, cells lie
// beyond their grid or a limit would be passed. The result says what was skipped and clamped.
// `timeline` ends with the simulation's last step.
absl::StatusOr<v1::CommandResult> ApplyBatch(const Batch& batch, const Timeline& timeline,
                                             size_t max_growth_bytes, Simulation& simulation,
                                             Leases& leases, BatchEffects& effects);

}  // namespace throng::server
