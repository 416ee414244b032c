#pragma once

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "throng/simulation.h"
#include "throng/v1/scenario.pb.h"
#include "world/limits.h"

namespace throng::server {

// Entries in the order in which they play.
using Script = std::shared_ptr<const std::vector<v1::ScriptEntry>>;
using ScriptEntries = google::protobuf::RepeatedPtrField<v1::ScriptEntry>;

// Checks each entry on its own, and sorts them.
absl::StatusOr<Script> MakeScript(const ScriptEntries& entries, const ServerLimits& limits);

// Finds the mistakes that would otherwise show only in mid-run: spawning an id that is taken, and
// naming one that has never existed. An agent that has gone is skipped in play, as for any client.
// `simulation` holds what the scenario starts with, and the script must have passed MakeScript.
absl::Status CheckScriptIds(const v1::Scenario& scenario, Simulation& simulation);

}  // namespace throng::server
