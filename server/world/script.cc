#include "world/script.h"

#include <algorithm>
#include <numeric>

#include "absl/container/flat_hash_set.h"
#include "throng/proto/errors.h"
#include "world/dry_run.h"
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

class ScriptCheck {
 public:
  ScriptCheck(const ScriptEntries& entries, Simulation& simulation) : dry_run_(simulation, {}) {
    for (const v1::ScriptEntry& entry : entries) {
      for (const v1::Command& command : entry.commands()) spawned_.insert(command.spawn().id());
    }
  }

  absl::Status Check(Reference reference) const {
    if (dry_run_.HasEverHad(reference)) return absl::OkStatus();
    switch (reference.kind) {
      case Reference::Kind::kAgent:
        return NeverWas("agent", reference);
      case Reference::Kind::kObstacle:
        return NeverWas("obstacle", reference);
      case Reference::Kind::kArea:
        return NeverWas("area", reference);
      case Reference::Kind::kLink:
        return NeverWas("link", reference);
      case Reference::Kind::kFlock:
        return NeverWas("flock", reference);
      case Reference::Kind::kLeader:
        break;
    }
    // A leader may be spawned later in the same tick, so any in the script will do.
    if (spawned_.contains(reference.id)) return absl::OkStatus();
    return absl::NotFoundError(absl::StrFormat("%s is %d, but there is never such an agent",
                                               reference.field, reference.id));
  }

  absl::Status Play(const Command& command) {
    absl::Status status;
    ForEachReference(command, [&](Reference reference) { status.Update(Check(reference)); });
    // Cells change no id, and patching a grid is slow.
    if (std::holds_alternative<command::SetCells>(command)) return status;
    // Any other refusal depends on what clients have done by then.
    absl::Status refusal = dry_run_.Try(command);
    return absl::IsAlreadyExists(refusal) ? refusal : status;
  }

 private:
  static absl::Status NeverWas(const char* what, Reference reference) {
    return absl::NotFoundError(absl::StrFormat("%s is %d, but there has been no such %s",
                                               reference.field, reference.id, what));
  }

  DryRun dry_run_;
  absl::flat_hash_set<AgentId> spawned_;
};

}  // namespace

absl::StatusOr<Script> MakeScript(const ScriptEntries& entries, const ServerLimits& limits) {
  std::vector<v1::ScriptEntry> script;
  for (const int index : PlayOrder(entries)) {
    const v1::ScriptEntry& entry = entries[index];
    THRONG_RETURN_IF_ERROR(InEntry(entries, index, DecodeCommands(entry.commands()).status()));
    THRONG_RETURN_IF_ERROR(InEntry(entries, index, CheckQueries(entry.queries(), limits)));
    script.push_back(entry);
  }
  return std::make_shared<const std::vector<v1::ScriptEntry>>(std::move(script));
}

absl::Status CheckScriptIds(const v1::Scenario& scenario, Simulation& simulation) {
  ScriptCheck check(scenario.script(), simulation);
  for (int i = 0; i < scenario.agents_size(); ++i) {
    const v1::Agent& agent = scenario.agents(i);
    absl::Status status;
    if (agent.has_follow()) {
      status = check.Check({Reference::Kind::kLeader, agent.follow().agent(), "follow.agent"});
    } else if (agent.pursue().has_agent()) {
      status = check.Check({Reference::Kind::kLeader, agent.pursue().agent(), "pursue.agent"});
    } else if (agent.pursue().has_obstacle()) {
      status =
          check.Check({Reference::Kind::kObstacle, agent.pursue().obstacle(), "pursue.obstacle"});
    }
    if (!status.ok())
      return proto::At(absl::StrFormat("agents[%d] (id %d)", i, agent.id()), status);
  }
  for (const int index : PlayOrder(scenario.script())) {
    const std::vector<Command> commands = *DecodeCommands(scenario.script(index).commands());
    for (size_t i = 0; i < commands.size(); ++i) {
      if (const absl::Status status = check.Play(commands[i]); !status.ok())
        return InEntry(scenario.script(), index, proto::At(CommandPath(i, commands[i]), status));
    }
  }
  return absl::OkStatus();
}

}  // namespace throng::server
