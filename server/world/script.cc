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
    for (const v1::Flock& flock : scenario.flocks()) flocks_.insert(flock.id());
    for (const v1::ScriptEntry& entry : scenario.script()) {
      for (const v1::Command& command : entry.commands()) spawned_.insert(command.spawn().id());
    }
  }

  // A leader may be spawned later in the same tick, so any in the script will do.
  absl::Status CheckLeader(const v1::Agent& agent) const {
    const AgentId leader = agent.follow().agent();
    if (!agent.has_follow() || present_.contains(leader) || spawned_.contains(leader))
      return absl::OkStatus();
    return absl::NotFoundError(
        absl::StrFormat("follow.agent is %d, but there is never such an agent", leader));
  }

  absl::Status Play(const v1::Command& command) {
    absl::Status status = CheckLeader(AgentIn(command));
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
    if (command.has_set_cells() && !obstacles_.contains(command.set_cells().id()))
      never_was("obstacle", command.set_cells().id());
    if (command.has_remove_flock() && !flocks_.contains(command.remove_flock().id()))
      never_was("flock", command.remove_flock().id());
    if (AgentIn(command).has_flock() && !flocks_.contains(AgentIn(command).flock()))
      never_was("flock", AgentIn(command).flock());
    if (command.has_put_flock()) flocks_.insert(command.put_flock().id());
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
  absl::flat_hash_set<AgentId> spawned_;
  absl::flat_hash_set<ObstacleId> obstacles_;
  absl::flat_hash_set<FlockId> flocks_;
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
  IdTracker ids(scenario);
  for (int i = 0; i < scenario.agents_size(); ++i) {
    if (const absl::Status status = ids.CheckLeader(scenario.agents(i)); !status.ok()) {
      return proto::At(absl::StrFormat("agents[%d] (id %d)", i, scenario.agents(i).id()), status);
    }
  }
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
