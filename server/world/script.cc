#include "world/script.h"

#include <algorithm>
#include <numeric>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "throng/proto/errors.h"
#include "world/commands.h"
#include "world/queries.h"

namespace throng::server {
namespace {

std::vector<int> PlayOrder(const ScriptEntries& entries) {
  std::vector<int> order(entries.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return entries[a].tick() < entries[b].tick(); });
  return order;
}

absl::Status InEntry(const ScriptEntries& entries, int index, const absl::Status& status) {
  return proto::At(absl::StrFormat("script[%d] (tick %d)", index, entries[index].tick()), status);
}

class IdTracker {
 public:
  explicit IdTracker(const v1::Scenario& scenario) {
    for (const v1::Agent& agent : scenario.agents()) present_[agent.id()] = true;
    for (const v1::Obstacle& obstacle : scenario.obstacles()) obstacles_.insert(obstacle.id());
  }

  absl::Status Play(const v1::Command& command) {
    absl::Status status;
    const auto never_was = [&](const char* what, uint64_t id) {
      status.Update(absl::NotFoundError(
          absl::StrFormat("id is %d, but there has been no such %s", id, what)));
    };
    ForEachNamedAgent(command, [&](AgentId id) {
      if (!present_.contains(id)) never_was("agent", id);
    });
    if (command.has_remove_obstacle() && !obstacles_.contains(command.remove_obstacle().id())) {
      never_was("obstacle", command.remove_obstacle().id());
    }
    if (command.has_put_obstacle()) obstacles_.insert(command.put_obstacle().id());
    if (command.has_despawn()) present_[command.despawn().id()] = false;
    if (command.has_spawn() && std::exchange(present_[command.spawn().id()], true)) {
      return absl::AlreadyExistsError(
          absl::StrFormat("id is %d, but an agent already has it", command.spawn().id()));
    }
    return status;
  }

 private:
  absl::flat_hash_map<AgentId, bool> present_;
  absl::flat_hash_set<ObstacleId> obstacles_;
};

}  // namespace

absl::StatusOr<Script> MakeScript(const ScriptEntries& entries, const ServerLimits& limits) {
  std::vector<v1::ScriptEntry> script;
  for (const int index : PlayOrder(entries)) {
    const v1::ScriptEntry& entry = entries[index];
    THRONG_RETURN_IF_ERROR(InEntry(entries, index, CheckCommands(entry.commands())));
    THRONG_RETURN_IF_ERROR(InEntry(entries, index, CheckQueries(entry.queries(), limits)));
    script.push_back(entry);
  }
  return std::make_shared<const std::vector<v1::ScriptEntry>>(std::move(script));
}

absl::Status CheckScriptIds(const v1::Scenario& scenario) {
  if (scenario.script().empty()) return absl::OkStatus();
  IdTracker ids(scenario);
  for (const int index : PlayOrder(scenario.script())) {
    const Commands& commands = scenario.script(index).commands();
    for (int i = 0; i < commands.size(); ++i) {
      if (const absl::Status status = ids.Play(commands[i]); !status.ok()) {
        return InEntry(scenario.script(), index, proto::At(CommandPath(commands, i), status));
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace throng::server
