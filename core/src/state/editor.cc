#include "state/editor.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_format.h"

namespace throng::internal {
namespace {

Agent Clamped(Agent agent) {
  agent.mass = std::max(kMinMass, agent.mass);
  agent.avoidance_weight = std::max(0.0F, agent.avoidance_weight);
  agent.correction_velocity_weight = std::max(0.0F, agent.correction_velocity_weight);
  agent.maximum_correction_speed = std::max(0.0F, agent.maximum_correction_speed);
  return agent;
}

// Stores `value` at a free index of `column`, or at its end.
template <typename T>
uint32_t Store(Column<T>& column, std::vector<uint32_t>& free, const T& value) {
  if (free.empty()) {
    column.Append(value);
    return static_cast<uint32_t>(column.size() - 1);
  }
  const uint32_t index = free.back();
  free.pop_back();
  column.Edit()[index] = value;
  return index;
}

}  // namespace

absl::StatusOr<Home> Editor::Find(AgentId id) const {
  const auto found = homes_.find(id);
  if (found != homes_.end()) return found->second;
  return absl::NotFoundError(absl::StrFormat("id is %d, but there is no such agent", id));
}

absl::Status Editor::Spawn(const Agent& agent) {
  if (absl::Status status = Validate(agent); !status.ok()) return status;
  if (Has(agent.id)) {
    return absl::AlreadyExistsError(
        absl::StrFormat("id is %d, but an agent already has it", agent.id));
  }
  if (agent_count() >= world_.limits.max_agents) {
    return absl::ResourceExhaustedError(
        absl::StrFormat("no room for id %d: max_agents is %d", agent.id, world_.limits.max_agents));
  }
  MoveIn(Clamped(agent));
  return absl::OkStatus();
}

absl::Status Editor::Update(AgentId id, const AgentUpdate& update) {
  if (absl::Status status = Validate(update); !status.ok()) return status;
  const absl::StatusOr<Home> home = Find(id);
  if (!home.ok()) return home.status();
  const Agent before = world_.Read(*home);
  Agent after = before;
  update.ApplyTo(after);
  after = Clamped(after);

  if (after.active != before.active) {
    MoveOut(id, *home);
    MoveIn(after);
  } else if (!after.active) {
    world_.inactive.Edit()[home->index] = after;
  } else {
    const Row row = world_.row_of_slot[home->index];
    world_.agents.Write(row, after);
    census_.Remove(before);
    census_.Add(after);
    if (after.layer != before.layer || after.collision_mask != before.collision_mask) {
      MarkPlaced(row);
    }
    disordered_ |= after.radius != before.radius || after.direct_control != before.direct_control ||
                   after.stable_contact_resolution != before.stable_contact_resolution;
  }
  return absl::OkStatus();
}

absl::Status Editor::Steer(AgentId id, Vec2 desired_velocity) {
  absl::Status status = ValidateVelocity("desired_velocity", desired_velocity);
  if (!status.ok()) return status;
  const absl::StatusOr<Home> home = Find(id);
  if (!home.ok()) return home.status();
  if (home->inactive) return Update(id, {.desired_velocity = desired_velocity});
  world_.agents.drives.Edit()[world_.row_of_slot[home->index]].desired_velocity = desired_velocity;
  return absl::OkStatus();
}

absl::Status Editor::Teleport(AgentId id, Vec2 position, bool keep_velocity) {
  if (absl::Status status = ValidatePosition("position", position); !status.ok()) return status;
  const absl::StatusOr<Home> home = Find(id);
  if (!home.ok()) return home.status();
  Agent agent = world_.Read(*home);
  agent.position = position;
  if (!keep_velocity) agent.velocity = {};
  if (home->inactive) {
    world_.inactive.Edit()[home->index] = agent;
    return absl::OkStatus();
  }
  AgentTable& agents = world_.agents;
  const Row row = world_.row_of_slot[home->index];
  agents.Write(row, agent);
  agents.touches.Edit()[row] = {};
  agents.holds.Edit()[row] = {};
  // Its pairs stay listed, for the step to judge by where it lands.
  const Trail trail{.moved_position = position, .partners = agents.trails[row].partners};
  agents.trails.Edit()[row] = trail;
  MarkPlaced(row);
  disordered_ = true;
  return absl::OkStatus();
}

absl::Status Editor::Despawn(AgentId id) {
  const absl::StatusOr<Home> home = Find(id);
  if (home.ok()) MoveOut(id, *home);
  return home.status();
}

void Editor::MoveIn(const Agent& agent) {
  rehomed_.push_back(agent.id);
  if (!agent.active) {
    homes_[agent.id] = {.index = Store(world_.inactive, free_inactive_, agent), .inactive = 1};
    return;
  }
  const Slot slot = TakeSlot(agent.id, static_cast<Row>(world_.agents.size()));
  world_.agents.Append(agent, slot);
  homes_[agent.id] = {.index = slot, .inactive = 0};
  census_.Add(agent);
  disordered_ = placed_ = true;
}

void Editor::MoveOut(AgentId id, Home home) {
  rehomed_.push_back(id);
  homes_.erase(id);
  if (home.inactive) {
    free_inactive_.push_back(home.index);
    return;
  }
  const Row row = world_.row_of_slot[home.index];
  for (const Slot partner : world_.PartnersOf(row)) {
    world_.owed_exits.Append(PairEvent(EventKind::kContactExit, id, world_.id_of_slot[partner]));
  }
  census_.Remove(world_.agents.Read(row));
  world_.agents.motions.Edit()[row].traits |= Motion::kGone;
  departed_slots_.push_back(home.index);
  disordered_ = true;
}

Slot Editor::TakeSlot(AgentId id, Row row) {
  const Slot slot = Store(world_.id_of_slot, free_slots_, id);
  if (slot == world_.row_of_slot.size()) {
    world_.row_of_slot.Append(row);
  } else {
    world_.row_of_slot.Edit()[slot] = row;
  }
  return slot;
}

Slot Editor::SlotForDeparted(AgentId id) { return departed_slots_.emplace_back(TakeSlot(id, 0)); }

void Editor::RecycleSlots() {
  free_slots_.insert(free_slots_.end(), departed_slots_.begin(), departed_slots_.end());
  departed_slots_.clear();
}

void Editor::MarkPlaced(Row row) {
  world_.agents.motions.Edit()[row].traits |= Motion::kPlaced;
  placed_ = true;
}

size_t Editor::edge_count(ObstacleId id) const {
  const auto change = obstacle_changes_.find(id);
  const Obstacle* obstacle =
      change != obstacle_changes_.end() ? change->second.get() : world_.obstacles->Find(id);
  return obstacle != nullptr ? EdgeCount(*obstacle) : 0;
}

absl::Status Editor::PutObstacle(Obstacle obstacle) {
  if (absl::Status status = Validate(obstacle); !status.ok()) return status;
  const size_t edges = edge_count_ - edge_count(obstacle.id) + EdgeCount(obstacle);
  if (edges > world_.limits.max_obstacles) {
    return absl::ResourceExhaustedError(absl::StrFormat("no room for id %d: max_obstacles is %d",
                                                        obstacle.id, world_.limits.max_obstacles));
  }
  edge_count_ = edges;
  std::visit(
      [&](auto& shape) {
        if constexpr (requires { shape.radius; }) {
          shape.radius = std::max(0.0F, shape.radius);
        } else {
          world_.new_solids.Include(BoundsOf(shape.points));
        }
      },
      obstacle.shape);
  const ObstacleId id = obstacle.id;
  obstacle_changes_[id] = std::make_shared<const Obstacle>(std::move(obstacle));
  return absl::OkStatus();
}

absl::Status Editor::RemoveObstacle(ObstacleId id) {
  const size_t edges = edge_count(id);
  if (edges == 0) {
    return absl::NotFoundError(absl::StrFormat("id is %d, but there is no such obstacle", id));
  }
  edge_count_ -= edges;
  obstacle_changes_[id] = nullptr;
  return absl::OkStatus();
}

void Editor::Flush() {
  if (!rehomed_.empty()) FlushResidents();
  if (obstacle_changes_.empty()) return;
  world_.obstacles = std::make_shared<const ObstacleSet>(*world_.obstacles, obstacle_changes_);
  obstacle_changes_.clear();
}

void Editor::FlushResidents() {
  std::sort(rehomed_.begin(), rehomed_.end());
  rehomed_.erase(std::unique(rehomed_.begin(), rehomed_.end()), rehomed_.end());
  const size_t old_count = world_.by_id.size();
  const Rewrite residents(world_.by_id, homes_.size());
  const Resident* from = residents.before;
  const Resident* const end = from + old_count;
  Resident* to = residents.after;
  for (const AgentId id : rehomed_) {
    const Resident* at = std::partition_point(from, end, [&](auto& r) { return r.id < id; });
    to = std::copy(from, at, to);
    from = at != end && at->id == id ? at + 1 : at;
    if (const auto home = homes_.find(id); home != homes_.end()) *to++ = {id, home->second};
  }
  std::copy(from, end, to);
  rehomed_.clear();
}

}  // namespace throng::internal
