#include "state/agent_table.h"

#include <array>
#include <bit>

namespace throng::internal {
namespace {

template <typename Record>
void WriteIfChanged(Column<Record>& column, Row row, const Record& record) {
  using Bits = std::array<uint32_t, 4>;
  if (std::bit_cast<Bits>(column[row]) != std::bit_cast<Bits>(record)) column.Edit()[row] = record;
}

}  // namespace

void Inputs::Set(const Agent& agent) {
  uint32_t traits = static_cast<uint32_t>(agent.avoidance_priority) << Motion::kPriorityShift;
  traits |= motion.traits & (Motion::kPlaced | Motion::kStirred | Motion::kAwaitingEviction);
  if (agent.immediate_velocity) traits |= Motion::kImmediate;
  if (agent.direct_control) traits |= Motion::kDirect;
  if (agent.stable_contact_resolution) traits |= Motion::kStable;
  id = agent.id;
  body = {agent.position, agent.radius, agent.mass};
  motion = {agent.velocity, motion.slot, traits};
  drive = {agent.desired_velocity, agent.avoidance_weight, agent.correction_velocity_weight};
  filter = {agent.layer, agent.collision_mask, agent.contact_event_mask,
            agent.maximum_correction_speed};
}

Agent Inputs::Get(bool active) const {
  return {
      .id = id,
      .position = body.position,
      .radius = body.radius,
      .velocity = motion.velocity,
      .desired_velocity = drive.desired_velocity,
      .mass = body.mass,
      .avoidance_priority = static_cast<int32_t>(motion.traits) >> Motion::kPriorityShift,
      .avoidance_weight = drive.avoidance_weight,
      .correction_velocity_weight = drive.correction_velocity_weight,
      .maximum_correction_speed = filter.maximum_correction_speed,
      .layer = filter.layer,
      .collision_mask = filter.collision_mask,
      .contact_event_mask = filter.contact_event_mask,
      .active = active,
      .immediate_velocity = (motion.traits & Motion::kImmediate) != 0,
      .direct_control = (motion.traits & Motion::kDirect) != 0,
      .stable_contact_resolution = (motion.traits & Motion::kStable) != 0,
  };
}

Inputs AgentTable::Read(Row row) const {
  Inputs inputs{places[row].id, bodies[row], motions[row], drives[row], filters[row]};
  if (has_goals()) {
    inputs.goal = goals[row];
    inputs.progress = progresses[row];
  }
  return inputs;
}

void AgentTable::Append(const Inputs& inputs) {
  if (has_goals() || inputs.goal.state != 0) AddGoals(size() + 1);
  places.Append({.cell = 0, .id = inputs.id});
  bodies.Append(inputs.body);
  motions.Append(inputs.motion);
  drives.Append(inputs.drive);
  filters.Append(inputs.filter);
  touches.Append({});
  holds.Append({});
  trails.Append({.moved_position = inputs.body.position});
  Write(static_cast<Row>(size() - 1), inputs);
}

void AgentTable::Write(Row row, const Inputs& inputs) {
  WriteIfChanged(bodies, row, inputs.body);
  WriteIfChanged(motions, row, inputs.motion);
  WriteIfChanged(drives, row, inputs.drive);
  WriteIfChanged(filters, row, inputs.filter);
  if (!has_goals() && inputs.goal.state == 0) return;
  AddGoals(size());
  WriteIfChanged(goals, row, inputs.goal);
  WriteIfChanged(progresses, row, inputs.progress);
}

void AgentTable::AddGoals(size_t rows) {
  goals.GrowTo(rows);
  progresses.GrowTo(rows);
}

}  // namespace throng::internal
