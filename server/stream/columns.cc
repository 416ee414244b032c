#include "stream/columns.h"

#include "absl/strings/str_format.h"
#include "world/translate.h"

namespace throng::server {
namespace {

constexpr size_t kLongestVarint = 10;

void WriteContacts(const ContactState& contact, v1::AgentColumns& out) {
  out.add_agent_contacts(contact.agent_contact_count);
  out.add_obstacle_contacts(contact.obstacle_contact_count);
  out.add_blocking_contacts(contact.blocking_agent_contact_count);
  out.add_forward_penetration(contact.forward_penetration_pressure);
  out.add_combined_normal_x(contact.combined_normal.x);
  out.add_combined_normal_y(contact.combined_normal.y);
  out.add_touching(contact.is_touching());
}

void WriteConstraint(const Constraint& constraint, v1::AgentColumns& out) {
  out.add_constraint_agent(constraint.agent);
  out.add_constraint_normal_x(constraint.normal.x);
  out.add_constraint_normal_y(constraint.normal.y);
  out.add_allowed_normal_speed(constraint.allowed_normal_speed);
  out.add_constraint_blocks_movement(constraint.blocks_movement);
  out.add_constraint_is_dominant(constraint.is_dominant);
}

void WriteDiagnostics(const Diagnostics& diagnostics, v1::AgentColumns& out) {
  out.add_neighbor_count(diagnostics.neighbor_count);
  out.add_lower_priority_contacts(diagnostics.lower_priority_contacts);
  out.add_equal_priority_contacts(diagnostics.equal_priority_contacts);
  out.add_higher_priority_contacts(diagnostics.higher_priority_contacts);
  out.add_constraint_mass(diagnostics.other_mass);
  out.add_constraint_radius(diagnostics.other_radius);
  out.add_constraint_penetration(diagnostics.penetration);
  out.add_constraint_correction_limit(diagnostics.correction_limit);
}

void WritePair(Vec2 v, google::protobuf::RepeatedField<float>* x,
               google::protobuf::RepeatedField<float>* y) {
  x->Add(v.x);
  y->Add(v.y);
}

}  // namespace

absl::StatusOr<ColumnSet> ColumnSet::For(const v1::View& view, const v1::WorldConfig& config) {
  ColumnSet set;
  for (const int column : view.columns()) {
    if (column == v1::COLUMN_UNSPECIFIED || !v1::Column_IsValid(column)) {
      return absl::InvalidArgumentError(
          absl::StrFormat("view.columns has %d, which is no column that this server has", column));
    }
    set.bits_ |= 1U << column;
  }
  if (set.Has(v1::COLUMN_DIAGNOSTICS) && !config.diagnostics()) {
    return absl::FailedPreconditionError(
        "view.columns has COLUMN_DIAGNOSTICS, but the world was made without diagnostics");
  }
  if (set.bits_ == 0) set.bits_ = 1U << v1::COLUMN_POSITION | 1U << v1::COLUMN_VELOCITY;
  if (view.omit_agents()) set.bits_ = 0;
  return set;
}

size_t ColumnSet::bytes_per_agent() const {
  const auto cost = [&](v1::Column column, size_t bytes) { return Has(column) ? bytes : 0; };
  return kLongestVarint + cost(v1::COLUMN_POSITION, 8) + cost(v1::COLUMN_VELOCITY, 8) +
         cost(v1::COLUMN_RADIUS, 4) + cost(v1::COLUMN_LAYER, 5) +
         cost(v1::COLUMN_MOVED_POSITION, 8) + cost(v1::COLUMN_CONTACTS, 19) +
         cost(v1::COLUMN_CONSTRAINT, kLongestVarint + 14) + cost(v1::COLUMN_DIAGNOSTICS, 20) +
         cost(v1::COLUMN_STATUS, 1) + cost(v1::COLUMN_FLOCK, 5);
}

void ColumnSet::Write(const State& state, size_t begin, size_t end, v1::AgentColumns& out) const {
  for (size_t index = begin; index < end; ++index) {
    const AgentView agent = state.active(index);
    out.add_ids(agent.id());
    if (Has(v1::COLUMN_POSITION)) WritePair(agent.position(), out.mutable_x(), out.mutable_y());
    if (Has(v1::COLUMN_VELOCITY)) WritePair(agent.velocity(), out.mutable_vx(), out.mutable_vy());
    if (Has(v1::COLUMN_RADIUS)) out.add_radius(agent.radius());
    if (Has(v1::COLUMN_LAYER)) out.add_layer(agent.layer());
    if (Has(v1::COLUMN_STATUS)) out.add_status(ToProto(agent.status()));
    if (Has(v1::COLUMN_FLOCK)) out.add_flock(agent.flock());
    if (Has(v1::COLUMN_MOVED_POSITION)) {
      WritePair(agent.moved_position(), out.mutable_moved_x(), out.mutable_moved_y());
    }
    if (Has(v1::COLUMN_CONTACTS)) WriteContacts(agent.contact(), out);
    if (Has(v1::COLUMN_CONSTRAINT))
      WriteConstraint(agent.contact().constraint.value_or(Constraint{}), out);
    if (Has(v1::COLUMN_DIAGNOSTICS))
      WriteDiagnostics(agent.diagnostics().value_or(Diagnostics{}), out);
  }
}

}  // namespace throng::server
