#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "throng/simulation.h"
#include "throng/v1/scenario.pb.h"

namespace throng::server {

// Gives an empty simulation what the scenario has at tick 0. An error names the item and its field.
// What is only probably a mistake is added to `warnings`.
absl::Status Populate(const v1::Scenario& scenario, Simulation& simulation,
                      std::vector<std::string>& warnings);

}  // namespace throng::server
