#include "world/editor.h"

#include <algorithm>
#include <utility>

#include "base/parallel_edit.h"
#include "model/checks.h"
#include "model/field_rules.h"
#include "nav/places.h"
#include "throng/internal/agent_fields.h"

namespace throng::internal {
namespace {

// What a change to an agent's field calls for. The table of fields names these.
constexpr uint32_t kNoEffect = 0;
constexpr uint32_t kReplan = 1 << 0;       // Its path may no longer suit it.
constexpr uint32_t kResort = 1 << 1;       // It may belong to another tier of the grid.
constexpr uint32_t kCheckSolids = 1 << 2;  // It may now collide with a solid that it stands in.
constexpr uint32_t kFindFloor = 1 << 3;    // It may now be on another floor.

uint32_t EffectsOfChange(const Agent& before, const Agent& after) {
  uint32_t all = kNoEffect;
#define THRONG_COMPARE(name, rule, storage, effects) \
  if (before.name != after.name) all |= (effects);
  THRONG_AGENT_FIELDS(THRONG_COMPARE)
#undef THRONG_COMPARE
  return all;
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

std::optional<AgentHandle> Editor::HandleOf(AgentId id) const {
  const auto found = handles_.find(id);
  return found != handles_.end() ? std::optional(found->second) : std::nullopt;
}

absl::Status Editor::Spawn(const Agent& agent) {
  if (absl::Status status = Validate(agent); !status.ok()) return status;
  if (absl::Status status = CanSpawn(agent); !status.ok()) return status;
  AgentInputs inputs;
  inputs.Set(Clamped(agent));
  inputs.tag.data = world_.data.Add(agent.data);
  Stand(inputs);
  world_.intents.Issue(agent.intent, inputs);
  Insert(inputs);
  return absl::OkStatus();
}

absl::Status Editor::Update(AgentId id, const AgentUpdate& update) {
  if (absl::Status status = Validate(id, update); !status.ok()) return status;
  const std::optional<AgentHandle> handle = HandleOf(id);
  if (!handle) return NoSuch("agent", id);
  const AgentInputs old_inputs = world_.InputsAt(*handle);
  AgentInputs inputs = old_inputs;
  const Agent before = inputs.Get();
  Agent after = before;
  update.ApplyTo(after);
  if (absl::Status status = CanGive(after.intent); !status.ok()) return status;
  // A held mouse button sends one order again and again, and must not keep a crowd from settling.
  const bool repeated = update.intent && inputs.goal.state.kind() != IntentKind::kNone &&
                        update.intent == world_.intents.Read(inputs.goal, inputs.progress);
  if (repeated) after.desired_velocity = before.desired_velocity;
  inputs.Set(Clamped(after));
  if (!repeated && (update.intent || update.desired_velocity))
    world_.intents.Reissue(after.intent, inputs);
  if (!repeated && update.intent && inputs.look_target.while_moving == 0) inputs.look_target = {};
  if (update.data) inputs.tag.data = world_.data.Add(*update.data);

  const uint32_t effects = EffectsOfChange(before, after);
  if ((effects & kReplan) != 0) world_.intents.Replan(inputs.goal, inputs.progress);
  if ((effects & kFindFloor) != 0) {
    if (after.active) TakeOffLink(inputs);
    Stand(inputs);
    disordered_ = true;
  }
  if (after.active != before.active) {
    if (inputs.footing.is_on_link()) Stand(inputs);
    if (inputs.goal.Is(Fact::kPursues)) inputs.goal.state.Apply(transition::kGoOutOfRange);
    inputs.knockback = {};
    Remove(id, *handle);
    Insert(inputs);
    return absl::OkStatus();
  }
  OweOutOfRange(old_inputs, inputs.goal);
  Write(*handle, inputs);
  if (!after.active) return absl::OkStatus();
  stats_.Remove(old_inputs, world_.intents);
  stats_.Add(inputs, world_.intents);
  if ((effects & kCheckSolids) != 0) MarkPlaced(world_.agents.row_of_slot[handle->index]);
  disordered_ |= (effects & kResort) != 0;
  return absl::OkStatus();
}

void Editor::Stand(AgentInputs& inputs) const {
  const GroundMesh* ground = world_.map.ground();
  const float z = inputs.footing.z;
  inputs.footing = ground != nullptr ? StandOn(*ground, inputs.body.position, z) : Footing{.z = z};
}

// The caller must then stand it somewhere, or remove it.
void Editor::TakeOffLink(const AgentInputs& inputs) {
  if (!inputs.footing.is_on_link()) return;
  world_.owed_exits.Append(
      {EventKind::kLinkExit, inputs.id, world_.transits[inputs.motion.slot].link});
}

void Editor::NoteEdit(Row row) {
  if (!has_unlisted_edits()) edits_.push_back(world_.agents.bodies[row].position);
}

void Editor::KeepAwake(AgentId id) {
  const std::optional<AgentHandle> handle = HandleOf(id);
  if (handle && !handle->inactive) NoteEdit(world_.agents.row_of_slot[handle->index]);
}

void Editor::Write(AgentHandle handle, const AgentInputs& inputs) {
  THRONG_ASSERT(inputs.active == !handle.inactive);
  if (handle.inactive) {
    world_.inactive.Edit()[handle.index] = inputs;
  } else {
    NoteEdit(world_.agents.row_of_slot[handle.index]);
    world_.agents.Write(world_.agents.row_of_slot[handle.index], inputs);
    new_orders_ |= inputs.goal.state.Is(Fact::kNewOrder);
  }
}

absl::Status Editor::Steer(AgentId id, Vec2 desired_velocity) {
  absl::Status status = ValidateVelocity("desired_velocity", desired_velocity);
  if (!status.ok()) return status;
  const std::optional<AgentHandle> handle = HandleOf(id);
  if (!handle) return NoSuch("agent", id);
  AgentTable& agents = world_.agents;
  if (handle->inactive ||
      (agents.has_goals() &&
       agents.goals[agents.row_of_slot[handle->index]].state.kind() != IntentKind::kNone)) {
    return Update(id, {.desired_velocity = desired_velocity});
  }
  EditInParallel(workers_, agents.steering)[agents.row_of_slot[handle->index]].desired_velocity =
      desired_velocity;
  return absl::OkStatus();
}

absl::Status Editor::Teleport(AgentId id, Vec2 position, std::optional<float> z,
                              bool keep_velocity) {
  const absl::Status status =
      FirstError({ValidatePosition("position", position), CheckHeight("z", z)});
  if (!status.ok()) return status;
  const std::optional<AgentHandle> handle = HandleOf(id);
  if (!handle) return NoSuch("agent", id);
  AgentInputs inputs = world_.InputsAt(*handle);
  inputs.body.position = position;
  inputs.footing.z = z.value_or(inputs.footing.z);
  TakeOffLink(inputs);
  Stand(inputs);
  if (!keep_velocity) inputs.motion.velocity = {};
  inputs.knockback = {};
  inputs.goal.state.Apply(transition::kRestart);
  inputs.progress = {.order = inputs.progress.order};
  world_.intents.Replan(inputs.goal, inputs.progress);
  Write(*handle, inputs);
  if (handle->inactive) return absl::OkStatus();
  AgentTable& agents = world_.agents;
  const Row row = agents.row_of_slot[handle->index];
  // Its pairs stay listed, for the step to judge by where it lands.
  const AgentResults old = agents.ResultsAt(row);
  agents.Write(row, AgentResults{.partner_list = old.partner_list,
                                 .sensed_list = old.sensed_list,
                                 .shown_heading = old.shown_heading,
                                 .diagnostics = old.diagnostics,
                                 .moved_position = inputs.body.position});
  MarkPlaced(row);
  disordered_ = true;
  return absl::OkStatus();
}

absl::Status Editor::Despawn(AgentId id) {
  const std::optional<AgentHandle> handle = HandleOf(id);
  if (!handle) return NoSuch("agent", id);
  Remove(id, *handle);
  return absl::OkStatus();
}

void Editor::Insert(AgentInputs inputs) {
  THRONG_ASSERT(!HasAgent(inputs.id));
  changed_ids_.push_back(inputs.id);
  if (!inputs.active) {
    handles_[inputs.id] = {.index = Store(world_.inactive, free_inactive_, inputs), .inactive = 1};
    return;
  }
  inputs.motion.slot = TakeSlot(inputs.id, static_cast<Row>(world_.agents.size()));
  inputs.motion.traits = (inputs.motion.traits & ~Motion::kAwaitingEviction) | Motion::kPlaced;
  world_.agents.Append(inputs);
  if (world_.map.ground() != nullptr) world_.agents.Enable(Feature::kLevels);
  new_orders_ |= inputs.goal.state.Is(Fact::kNewOrder);
  handles_[inputs.id] = {.index = inputs.motion.slot, .inactive = 0};
  stats_.Add(inputs, world_.intents);
  disordered_ = placed_ = true;
}

void Editor::Remove(AgentId id, AgentHandle handle) {
  changed_ids_.push_back(id);
  handles_.erase(id);
  if (handle.inactive) {
    free_inactive_.push_back(handle.index);
    return;
  }
  const Row row = world_.agents.row_of_slot[handle.index];
  for (const Slot partner : world_.agents.PartnersOf(row)) {
    world_.owed_exits.Append(
        PairEvent(EventKind::kContactExit, id, world_.agents.id_of_slot[partner]));
  }
  for (const Slot sensed : world_.agents.SensedBy(row))
    world_.owed_exits.Append({EventKind::kSensorExit, id, world_.agents.id_of_slot[sensed]});
  THRONG_ASSERT(world_.agents.keys[row].id == id);
  NoteEdit(row);
  const AgentInputs inputs = world_.agents.InputsAt(row);
  TakeOffLink(inputs);
  OweOutOfRange(inputs, {});
  stats_.Remove(inputs, world_.intents);
  EditInParallel(workers_, world_.agents.motions)[row].traits |= Motion::kRemoved;
  departed_slots_.push_back(handle.index);
  disordered_ = true;
}

Slot Editor::TakeSlot(AgentId id, Row row) {
  if (!free_slots_.empty()) EditInParallel(workers_, world_.agents.id_of_slot);
  const Slot slot = Store(world_.agents.id_of_slot, free_slots_, id);
  if (slot == world_.agents.row_of_slot.size()) {
    world_.agents.row_of_slot.Append(row);
  } else {
    EditInParallel(workers_, world_.agents.row_of_slot)[slot] = row;
  }
  return slot;
}

Slot Editor::SlotForDeparted(AgentId id) { return departed_slots_.emplace_back(TakeSlot(id, 0)); }

void Editor::RecycleSlots() {
  free_slots_.insert(free_slots_.end(), departed_slots_.begin(), departed_slots_.end());
  departed_slots_.clear();
}

void Editor::MarkPlaced(Row row) {
  EditInParallel(workers_, world_.agents.motions)[row].traits |= Motion::kPlaced;
  placed_ = true;
}

template <typename Edit>
void Editor::EditGoals(const Edit& edit) {
  AgentTable& agents = world_.agents;
  Goal* goals = agents.goals.Edit();
  Progress* progresses = agents.progresses.Edit();
  SteeringInput* steering = agents.steering.Edit();
  for (size_t row = 0; row < agents.goals.size(); ++row)
    edit(goals[row], progresses[row], steering[row]);
  for (AgentInputs& agent : std::span(world_.inactive.Edit(), world_.inactive.size())) {
    edit(agent.goal, agent.progress, agent.steering);
  }
}

absl::Status Editor::PutFlock(Flock flock) {
  const FlockId id = flock.id;
  absl::StatusOr<FlockRules> rules = FlockRules::For(std::move(flock));
  if (!rules.ok()) return rules.status();
  if (absl::Status status = CanPutFlock(id); !status.ok()) return status;
  const bool replaces = HasFlock(id);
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
  if (!HasFlock(id)) return NoSuch("flock", id);
  FlockList& flocks = EditFlocks();
  flocks.erase(PlaceOf(flocks, id));
  EditGoals([&](Goal& goal, Progress& progress, SteeringInput& steering) {
    if (!goal.state.Is(IntentKind::kFlock) || progress.order != id) return;
    IntentPool::Clear(goal, progress);
    steering.desired_velocity = {};
  });
  return absl::OkStatus();
}

void Editor::Flush() {
  edited_flocks_.reset();
  if (world_.intents.IsDueForCompaction(handles_.size())) {
    world_.intents.Compact([&](const auto& renumber) {
      EditGoals([&](Goal& goal, Progress& progress, SteeringInput& /*steering*/) {
        renumber(goal, progress);
      });
    });
  }
  if (world_.data.IsDueForCompaction(handles_.size())) {
    world_.data.Compact([&](const auto& renumber) {
      for (Tag& tag : std::span(world_.agents.tags.Edit(), world_.agents.tags.size()))
        renumber(tag.data);
      for (AgentInputs& agent : std::span(world_.inactive.Edit(), world_.inactive.size()))
        renumber(agent.tag.data);
    });
  }
  if (world_.routes.IsDueForCompaction(handles_.size())) CompactRoutes();
  if (!changed_ids_.empty()) FlushIdIndex();
  FlushMap();
}

void Editor::CompactRoutes() {
  const AgentTable& agents = world_.agents;
  Corridor* corridors = world_.corridors.Edit();
  world_.routes.Compact([&](const auto& visit) {
    for (Row row = 0; row < agents.goals.size(); ++row) {
      const Motion& motion = agents.motions[row];
      if (agents.goals[row].has_corridor() && !motion.Has(Motion::kRemoved))
        visit(corridors[motion.slot]);
    }
  });
}

// Merges the ids that have come or gone into the sorted index.
void Editor::FlushIdIndex() {
  std::sort(changed_ids_.begin(), changed_ids_.end());
  changed_ids_.erase(std::unique(changed_ids_.begin(), changed_ids_.end()), changed_ids_.end());
  const size_t old_count = world_.by_id.size();
  const Rewrite index(world_.by_id, handles_.size());
  // Each stretch of the old index between two changes moves by the same amount.
  stretches_.clear();
  size_t from = 0;
  size_t to = 0;
  const auto keep_until = [&](size_t end) {
    if (from < end) stretches_.push_back({from, end, to});
    to += end - std::exchange(from, end);
  };
  const std::span old(index.before, old_count);
  for (const AgentId id : changed_ids_) {
    keep_until(std::ranges::lower_bound(old.subspan(from), id, {}, &IdIndexEntry::id) -
               old.begin());
    if (from < old_count && old[from].id == id) ++from;
    if (const auto handle = handles_.find(id); handle != handles_.end())
      index.after[to++] = {id, handle->second};
  }
  keep_until(old_count);
  THRONG_ASSERT(to == handles_.size());
  ForEachCopyJob(workers_, old_count, [&](size_t begin, size_t end) {
    for (auto stretch = std::ranges::upper_bound(stretches_, begin, {}, &Stretch::end);
         stretch != stretches_.end() && stretch->begin < end; ++stretch) {
      const size_t first = std::max(stretch->begin, begin);
      std::copy(index.before + first, index.before + std::min(stretch->end, end),
                index.after + stretch->to + (first - stretch->begin));
    }
  });
  changed_ids_.clear();
}

}  // namespace throng::internal
