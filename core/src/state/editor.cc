#include "state/editor.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_format.h"
#include "model/outline.h"

namespace throng::internal {
namespace {

absl::Status NoSuch(const char* what, uint64_t id) {
  return absl::NotFoundError(absl::StrFormat("id is %d, but there is no such %s", id, what));
}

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

FlockList::iterator PlaceOf(FlockList& flocks, FlockId id) {
  return std::ranges::lower_bound(flocks, id, {},
                                  [](const auto& rules) { return rules->flock().id; });
}

}  // namespace

std::optional<Home> Editor::HomeOf(AgentId id) const {
  const auto found = homes_.find(id);
  return found != homes_.end() ? std::optional(found->second) : std::nullopt;
}

absl::Status Editor::CheckFlockExists(const Intent& intent) const {
  const auto* member = std::get_if<InFlock>(&intent);
  if (member != nullptr && FindFlock(*world_.flocks, member->flock) == nullptr) {
    return absl::NotFoundError(
        absl::StrFormat("flock is %d, but there is no such flock", member->flock));
  }
  return absl::OkStatus();
}

absl::Status Editor::Spawn(const Agent& agent) {
  if (absl::Status status = Validate(agent); !status.ok()) return status;
  if (absl::Status status = CheckFlockExists(agent.intent); !status.ok()) return status;
  if (Has(agent.id)) {
    return absl::AlreadyExistsError(
        absl::StrFormat("id is %d, but an agent already has it", agent.id));
  }
  if (agent_count() >= world_.limits.max_agents) {
    return absl::ResourceExhaustedError(
        absl::StrFormat("no room for id %d: max_agents is %d", agent.id, world_.limits.max_agents));
  }
  Inputs inputs;
  inputs.Set(Clamped(agent));
  world_.orders.Issue(agent.intent, inputs.goal, inputs.progress);
  MoveIn(inputs, agent.active);
  return absl::OkStatus();
}

absl::Status Editor::Update(AgentId id, const AgentUpdate& update) {
  if (absl::Status status = Validate(id, update); !status.ok()) return status;
  const std::optional<Home> home = HomeOf(id);
  if (!home) return NoSuch("agent", id);
  const Inputs old_inputs = world_.InputsAt(*home);
  Inputs inputs = old_inputs;
  const Agent before = inputs.Get(!home->inactive);
  Agent after = before;
  update.ApplyTo(after);
  if (absl::Status status = CheckFlockExists(after.intent); !status.ok()) return status;
  // A held mouse button sends one order again and again, and must not keep a crowd from settling.
  const bool repeated = update.intent && inputs.goal.state != 0 &&
                        update.intent == world_.orders.Read(inputs.goal, inputs.progress);
  if (repeated) after.desired_velocity = before.desired_velocity;
  inputs.Set(Clamped(after));
  if (!repeated && (update.intent || update.desired_velocity)) {
    world_.orders.Issue(after.intent, inputs.goal, inputs.progress);
  }

  if (after.active != before.active || after.radius != before.radius ||
      after.layer != before.layer || after.collision_mask != before.collision_mask) {
    world_.orders.Replan(inputs.goal, inputs.progress);
  }

  if (after.active != before.active) {
    MoveOut(id, *home);
    MoveIn(inputs, after.active);
    return absl::OkStatus();
  }
  Write(*home, inputs);
  if (!after.active) return absl::OkStatus();
  census_.Remove(old_inputs, world_.orders);
  census_.Add(inputs, world_.orders);
  if (after.layer != before.layer || after.collision_mask != before.collision_mask) {
    MarkPlaced(world_.row_of_slot[home->index]);
  }
  disordered_ |= after.radius != before.radius || after.direct_control != before.direct_control ||
                 after.stable_contact_resolution != before.stable_contact_resolution;
  return absl::OkStatus();
}

void Editor::NoteEdit(Row row) {
  if (!has_unlisted_edits()) edits_.push_back(world_.agents.bodies[row].position);
}

void Editor::Write(Home home, const Inputs& inputs) {
  if (home.inactive) {
    world_.inactive.Edit()[home.index] = inputs;
  } else {
    NoteEdit(world_.row_of_slot[home.index]);
    world_.agents.Write(world_.row_of_slot[home.index], inputs);
    fresh_orders_ |= (inputs.goal.state & Goal::kFresh) != 0;
  }
}

absl::Status Editor::Steer(AgentId id, Vec2 desired_velocity) {
  absl::Status status = ValidateVelocity("desired_velocity", desired_velocity);
  if (!status.ok()) return status;
  const std::optional<Home> home = HomeOf(id);
  if (!home) return NoSuch("agent", id);
  AgentTable& agents = world_.agents;
  if (home->inactive ||
      (agents.has_goals() && agents.goals[world_.row_of_slot[home->index]].state != 0)) {
    return Update(id, {.desired_velocity = desired_velocity});
  }
  agents.drives.Edit()[world_.row_of_slot[home->index]].desired_velocity = desired_velocity;
  return absl::OkStatus();
}

absl::Status Editor::Teleport(AgentId id, Vec2 position, bool keep_velocity) {
  if (absl::Status status = ValidatePosition("position", position); !status.ok()) return status;
  const std::optional<Home> home = HomeOf(id);
  if (!home) return NoSuch("agent", id);
  Inputs inputs = world_.InputsAt(*home);
  inputs.body.position = position;
  if (!keep_velocity) inputs.motion.velocity = {};
  inputs.goal.state &= ~(Goal::kResting | Goal::kStuck);
  inputs.progress = {.order = inputs.progress.order};
  world_.orders.Replan(inputs.goal, inputs.progress);
  Write(*home, inputs);
  if (home->inactive) return absl::OkStatus();
  AgentTable& agents = world_.agents;
  const Row row = world_.row_of_slot[home->index];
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
  const std::optional<Home> home = HomeOf(id);
  if (!home) return NoSuch("agent", id);
  MoveOut(id, *home);
  return absl::OkStatus();
}

void Editor::MoveIn(Inputs inputs, bool active) {
  rehomed_.push_back(inputs.id);
  if (!active) {
    homes_[inputs.id] = {.index = Store(world_.inactive, free_inactive_, inputs), .inactive = 1};
    return;
  }
  inputs.motion.slot = TakeSlot(inputs.id, static_cast<Row>(world_.agents.size()));
  inputs.motion.traits = (inputs.motion.traits & ~Motion::kAwaitingEviction) | Motion::kPlaced;
  world_.agents.Append(inputs);
  fresh_orders_ |= (inputs.goal.state & Goal::kFresh) != 0;
  homes_[inputs.id] = {.index = inputs.motion.slot, .inactive = 0};
  census_.Add(inputs, world_.orders);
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
  NoteEdit(row);
  census_.Remove(world_.agents.Read(row), world_.orders);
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

std::shared_ptr<const Obstacle> Editor::FindObstacle(ObstacleId id) const {
  const auto change = obstacle_changes_.find(id);
  return change != obstacle_changes_.end() ? change->second : world_.obstacles->Find(id);
}

size_t Editor::edge_count(ObstacleId id) const {
  const std::shared_ptr<const Obstacle> obstacle = FindObstacle(id);
  return obstacle != nullptr ? EdgeCount(*obstacle) : 0;
}

absl::Status Editor::StoreObstacle(Obstacle obstacle, const Box& new_solid) {
  const ObstacleId id = obstacle.id;
  const size_t edges = edge_count_ - edge_count(id) + EdgeCount(obstacle);
  if (edges > world_.limits.max_obstacles) {
    return absl::ResourceExhaustedError(
        absl::StrFormat("no room for id %d: max_obstacles is %d", id, world_.limits.max_obstacles));
  }
  edge_count_ = edges;
  world_.new_solids.Include(new_solid);
  obstacle_changes_[id] = std::make_shared<const Obstacle>(std::move(obstacle));
  return absl::OkStatus();
}

absl::Status Editor::PutObstacle(Obstacle obstacle) {
  if (absl::Status status = Validate(obstacle); !status.ok()) return status;
  if (obstacle.grid) obstacle.shape = {};
  std::visit(
      [](auto& shape) {
        if constexpr (requires { shape.radius; }) shape.radius = std::max(0.0F, shape.radius);
      },
      obstacle.shape);
  const bool solid = HasInside(obstacle) || std::holds_alternative<Circle>(obstacle.shape);
  const Box covered = solid ? BoundsOf(obstacle) : Box{};
  return StoreObstacle(std::move(obstacle), covered);
}

absl::Status Editor::SetCells(ObstacleId id, const CellPatch& patch) {
  const std::shared_ptr<const Obstacle> before = FindObstacle(id);
  if (before == nullptr || !before->grid) return NoSuch("tile grid", id);
  Obstacle obstacle = *before;
  if (absl::Status status = obstacle.grid->Apply(patch); !status.ok()) return status;
  const Box covered{before->grid->CornerOf(patch.column, patch.row),
                    before->grid->CornerOf(patch.column + patch.columns, patch.row + patch.rows)};
  return StoreObstacle(std::move(obstacle), covered);
}

absl::Status Editor::RemoveObstacle(ObstacleId id) {
  const size_t edges = edge_count(id);
  if (edges == 0) return NoSuch("obstacle", id);
  edge_count_ -= edges;
  obstacle_changes_[id] = nullptr;
  return absl::OkStatus();
}

template <typename Edit>
void Editor::EditGoals(const Edit& edit) {
  AgentTable& agents = world_.agents;
  Goal* goals = agents.goals.Edit();
  Progress* progresses = agents.progresses.Edit();
  Drive* drives = agents.drives.Edit();
  for (size_t row = 0; row < agents.goals.size(); ++row)
    edit(goals[row], progresses[row], drives[row]);
  for (Inputs& agent : std::span(world_.inactive.Edit(), world_.inactive.size())) {
    edit(agent.goal, agent.progress, agent.drive);
  }
}

absl::Status Editor::PutFlock(Flock flock) {
  const FlockId id = flock.id;
  absl::StatusOr<FlockRules> rules = FlockRules::For(std::move(flock));
  if (!rules.ok()) return rules.status();
  const bool replaces = FindFlock(*world_.flocks, id) != nullptr;
  if (!replaces && world_.flocks->size() >= kMaxFlocks) {
    return absl::ResourceExhaustedError(
        absl::StrFormat("no room for id %d: a world has at most %d flocks", id, kMaxFlocks));
  }
  FlockList& flocks = EditFlocks();
  auto place = PlaceOf(flocks, id);
  if (!replaces) place = flocks.emplace(place);
  *place = std::make_shared<const FlockRules>(*std::move(rules));
  return absl::OkStatus();
}

FlockList& Editor::EditFlocks() {
  if (edited_flocks_ == nullptr)
    world_.flocks = edited_flocks_ = std::make_shared<FlockList>(*world_.flocks);
  return *edited_flocks_;
}

absl::Status Editor::RemoveFlock(FlockId id) {
  if (FindFlock(*world_.flocks, id) == nullptr) return NoSuch("flock", id);
  FlockList& flocks = EditFlocks();
  flocks.erase(PlaceOf(flocks, id));
  EditGoals([&](Goal& goal, Progress& progress, Drive& drive) {
    if ((goal.state & Goal::kFlock) == 0 || progress.order != id) return;
    world_.orders.Issue({}, goal, progress);
    drive.desired_velocity = {};
  });
  return absl::OkStatus();
}

void Editor::Flush() {
  edited_flocks_.reset();
  if (world_.orders.IsDueForCompaction(agent_count())) {
    world_.orders.Compact([&](const auto& renumber) {
      EditGoals(
          [&](Goal& goal, Progress& progress, Drive& /*drive*/) { renumber(goal, progress); });
    });
  }
  if (!rehomed_.empty()) FlushResidents();
  FlushObstacles();
}

void Editor::FlushObstacles() {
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
