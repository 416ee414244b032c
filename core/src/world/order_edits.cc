// The commands that give orders to agents, and the ends of orders that a step reports.

#include <bit>
#include <numeric>

#include "base/angle.h"
#include "world/editor.h"

namespace throng::internal {
namespace {

// The agent that it follows or pursues, or 0 for an obstacle.
std::optional<AgentId> TargetOf(const Intent& intent) {
  if (const auto* follow = std::get_if<Follow>(&intent)) return follow->agent;
  if (const auto* pursue = std::get_if<Pursue>(&intent)) return pursue->agent;
  return std::nullopt;
}

}  // namespace

// A counting sort, by runs of rows.
std::vector<Editor::Listed> Editor::InTableOrder(std::span<const AgentId> ids) const {
  std::vector<Listed> listed(ids.size());
  for (size_t i = 0; i < ids.size(); ++i) {
    constexpr size_t kAhead = 16;
    if (i + kAhead < ids.size()) handles_.prefetch(ids[i + kAhead]);
    listed[i] = {HandleOf(ids[i]), static_cast<uint32_t>(i)};
  }
  constexpr size_t kIdsPerRun = 64;
  const size_t runs = 1 + ids.size() / kIdsPerRun;
  const int shift = std::bit_width(world_.agents.size() / runs);
  const auto run_of = [&](const Listed& agent) -> size_t {
    if (!agent.handle || agent.handle->inactive) return 0;
    return size_t{world_.agents.row_of_slot[agent.handle->index]} >> shift;
  };
  std::vector<uint32_t> starts(runs + 1);
  for (const Listed& agent : listed) ++starts[run_of(agent) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Listed> sorted(ids.size());
  for (const Listed& agent : listed) sorted[starts[run_of(agent)]++] = agent;
  return sorted;
}

void Editor::OweOutOfRange(const AgentInputs& before, const Goal& now) {
  if (before.active && before.goal.IsInRange() && !now.IsInRange())
    world_.owed_exits.Append({EventKind::kOutOfRange, before.id, before.quarry.id});
}

template <typename Change>
bool Editor::ChangeOrder(AgentHandle handle, const Change& change) {
  const AgentInputs before = world_.InputsAt(handle);
  AgentInputs inputs = before;
  if (!change(inputs)) return false;
  if (inputs.active) {
    stats_.CountOrder(before, world_.intents, -1);
    stats_.CountOrder(inputs, world_.intents, 1);
  }
  OweOutOfRange(before, inputs.goal);
  Write(handle, inputs);
  return true;
}

void Editor::SetAside(AgentInputs& inputs) {
  inputs.steering.desired_velocity = {};
  if (inputs.look_target.while_moving == 0) inputs.look_target = {};
}

void Editor::Send(AgentHandle handle, const Destination& destination) {
  ChangeOrder(handle, [&](AgentInputs& inputs) {
    if (world_.intents.Holds(inputs, destination)) return false;
    world_.intents.Reissue(destination, inputs);
    SetAside(inputs);
    return true;
  });
}

void Editor::Send(AgentHandle handle, const Intent& intent) {
  ChangeOrder(handle, [&](AgentInputs& inputs) {
    world_.intents.Reissue(intent, inputs);
    SetAside(inputs);
    return true;
  });
}

bool Editor::Append(AgentHandle handle, const Destination& destination) {
  return ChangeOrder(
      handle, [&](AgentInputs& inputs) { return world_.intents.Append(destination, inputs); });
}

void Editor::EndOrder(const Event& cause) {
  const std::optional<AgentHandle> handle = HandleOf(cause.agent);
  if (!handle) return;
  ChangeOrder(*handle, [&](AgentInputs& inputs) {
    const Intent ended = world_.intents.Read(inputs.goal, inputs.progress);
    // LoseTarget ends an order before the step that reports it.
    if (TargetOf(ended) != cause.other) return false;
    Intent next;
    if (const auto* pursue = std::get_if<Pursue>(&ended)) {
      if (pursue->afterwards) {
        next = *pursue->afterwards;
      } else if (pursue->leash_anchor) {
        next = Destination{.position = *pursue->leash_anchor,
                           .speed = pursue->speed,
                           .navigate = pursue->navigate};
      }
    }
    world_.intents.Issue(next, inputs);
    inputs.steering.desired_velocity = {};
    return true;
  });
}

void Editor::LoseTarget(AgentId id, AgentId target) {
  const std::optional<AgentHandle> handle = HandleOf(id);
  if (!handle || target == 0) return;
  const AgentInputs inputs = world_.InputsAt(*handle);
  const Intent intent = world_.intents.Read(inputs.goal, inputs.progress);
  if (TargetOf(intent) != target) return;
  const bool follows = std::holds_alternative<Follow>(intent);
  const Event lost{follows ? EventKind::kLeaderLost : EventKind::kTargetLost, id, target};
  EndOrder(lost);
  if (inputs.active) world_.owed_exits.Append(lost);
}

absl::Status Editor::Face(AgentId id, const Facing& facing) {
  if (absl::Status status = Validate(facing); !status.ok()) return status;
  const std::optional<AgentHandle> handle = HandleOf(id);
  if (!handle) return NoSuch("agent", id);
  AgentInputs inputs = world_.InputsAt(*handle);
  inputs.look_target = {.agent = facing.agent};
  if (facing.direction != Vec2{}) inputs.look_target.angle = AngleOf(facing.direction);
  inputs.look_target.while_moving = facing.while_moving && inputs.look_target.is_set();
  Write(*handle, inputs);
  return absl::OkStatus();
}

absl::Status Editor::Displace(AgentId id, const Displacement& displacement) {
  if (absl::Status status = Validate(displacement); !status.ok()) return status;
  const std::optional<AgentHandle> handle = HandleOf(id);
  if (!handle) return NoSuch("agent", id);
  if (handle->inactive) return absl::OkStatus();
  AgentInputs inputs = world_.InputsAt(*handle);
  inputs.knockback = {displacement.offset, displacement.seconds, 1};
  Write(*handle, inputs);
  return absl::OkStatus();
}

}  // namespace throng::internal
