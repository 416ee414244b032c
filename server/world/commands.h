#pragma once

#include <cstddef>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "throng/simulation.h"
#include "throng/v1/command.pb.h"

namespace throng::server {

using Commands = google::protobuf::RepeatedPtrField<v1::Command>;

// In one answer.
inline constexpr int kMostWarnings = 100;

// What they count for against the limits: one each, and more for many ids or cells.
size_t CommandCount(const Commands& commands);

// All that can be checked without a world, and so off its thread.
absl::Status CheckCommands(const Commands& commands);

// What a batch may cost, and what it did.
struct BatchCost {
  size_t max_growth_bytes = SIZE_MAX;
  size_t work = 0;  // In steps of about 30 ns.
};

// Applies checked commands, or none of them if a spawn's id is taken, a flock is missing, cells lie
// beyond their grid or a limit would be passed. The result says what was skipped and clamped.
absl::StatusOr<v1::CommandResult> ApplyCommands(const Commands& commands, const Limits& limits,
                                                Simulation& simulation, BatchCost& cost);

// Calls `visit(id)` for each agent that the command needs to be there.
template <typename Visitor>
void ForEachNamedAgent(const v1::Command& command, Visitor&& visit) {
  if (command.has_update()) visit(command.update().id());
  if (command.has_teleport()) visit(command.teleport().id());
  if (command.has_despawn()) visit(command.despawn().id());
  for (const AgentId id : command.steer().ids()) visit(id);
  for (const AgentId id : command.move().ids()) visit(id);
}

// The agent that a spawn or an update describes; an empty one for any other command.
inline const v1::Agent& AgentIn(const v1::Command& command) {
  return command.has_spawn() ? command.spawn() : command.update();
}

// For errors: "commands[3].spawn".
std::string CommandPath(const Commands& commands, int index);

}  // namespace throng::server
