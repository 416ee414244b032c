#pragma once

// What an agent takes with it from one world to another.

#include "absl/status/status.h"
#include "throng/simulation.h"
#include "throng/v1/command.pb.h"
#include "world/leases.h"

namespace throng::server {

// Fills in the departure's agents as they will arrive, and as they would return.
absl::Status GatherTravellers(const v1::Depart& depart, Simulation& simulation,
                              const Leases& leases, v1::Departure& departure);

// Appends the commands that put one of those into a world.
void AddSpawnOfTraveller(v1::Agent agent, v1::CommandBatch& batch);

}  // namespace throng::server
