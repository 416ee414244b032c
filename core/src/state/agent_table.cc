#include "state/agent_table.h"

#include <array>
#include <bit>

namespace throng::internal {
namespace {

Body BodyOf(const Agent& agent) { return {agent.position, agent.radius, agent.mass}; }

Motion MotionOf(const Agent& agent, Slot slot, uint32_t flags) {
  if (agent.immediate_velocity) flags |= Motion::kImmediate;
  if (agent.direct_control) flags |= Motion::kDirect;
  if (agent.stable_contact_resolution) flags |= Motion::kStable;
  const uint32_t priority = static_cast<uint32_t>(agent.avoidance_priority);
  return {agent.velocity, slot, priority << Motion::kPriorityShift | flags};
}

Drive DriveOf(const Agent& agent) {
  return {agent.desired_velocity, agent.avoidance_weight, agent.correction_velocity_weight};
}

Filter FilterOf(const Agent& agent) {
  return {agent.layer, agent.collision_mask, agent.contact_event_mask,
          agent.maximum_correction_speed};
}

template <typename Record>
void WriteIfChanged(Column<Record>& column, Row row, const Record& record) {
  using Bits = std::array<uint32_t, 4>;
  if (std::bit_cast<Bits>(column[row]) != std::bit_cast<Bits>(record)) column.Edit()[row] = record;
}

}  // namespace

Agent AgentTable::Read(Row row) const {
  const uint32_t traits = motions[row].traits;
  return {
      .id = places[row].id,
      .position = bodies[row].position,
      .radius = bodies[row].radius,
      .velocity = motions[row].velocity,
      .desired_velocity = drives[row].desired_velocity,
      .mass = bodies[row].mass,
      .avoidance_priority = static_cast<int32_t>(traits) >> Motion::kPriorityShift,
      .avoidance_weight = drives[row].avoidance_weight,
      .correction_velocity_weight = drives[row].correction_velocity_weight,
      .maximum_correction_speed = filters[row].maximum_correction_speed,
      .layer = filters[row].layer,
      .collision_mask = filters[row].collision_mask,
      .contact_event_mask = filters[row].contact_event_mask,
      .immediate_velocity = (traits & Motion::kImmediate) != 0,
      .direct_control = (traits & Motion::kDirect) != 0,
      .stable_contact_resolution = (traits & Motion::kStable) != 0,
  };
}

void AgentTable::Append(const Agent& agent, Slot slot) {
  places.Append({.cell = 0, .id = agent.id});
  bodies.Append(BodyOf(agent));
  motions.Append(MotionOf(agent, slot, Motion::kPlaced));
  drives.Append(DriveOf(agent));
  filters.Append(FilterOf(agent));
  touches.Append({});
  holds.Append({});
  trails.Append({.moved_position = agent.position});
}

void AgentTable::Write(Row row, const Agent& agent) {
  const Motion motion = motions[row];
  WriteIfChanged(bodies, row, BodyOf(agent));
  WriteIfChanged(motions, row, MotionOf(agent, motion.slot, motion.traits & Motion::kPlaced));
  WriteIfChanged(drives, row, DriveOf(agent));
  WriteIfChanged(filters, row, FilterOf(agent));
}

}  // namespace throng::internal
