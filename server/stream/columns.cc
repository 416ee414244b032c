#include "stream/columns.h"

#include <bit>
#include <type_traits>

#include "absl/hash/hash.h"
#include "absl/strings/str_format.h"
#include "world/translate.h"

namespace throng::server {
namespace {

using Out = v1::AgentColumns;

constexpr size_t kLongestVarint = 10;

template <typename Sink>
void ForEachValueOf(const ContactState& contact, Sink& sink) {
  sink(&Out::add_agent_contacts, contact.agent_contact_count);
  sink(&Out::add_obstacle_contacts, contact.obstacle_contact_count);
  sink(&Out::add_blocking_contacts, contact.blocking_agent_contact_count);
  sink(&Out::add_forward_penetration, contact.forward_penetration_pressure);
  sink(&Out::add_combined_normal_x, contact.combined_normal.x);
  sink(&Out::add_combined_normal_y, contact.combined_normal.y);
  sink(&Out::add_touching, contact.is_touching());
}

template <typename Sink>
void ForEachValueOf(const Constraint& constraint, Sink& sink) {
  sink(&Out::add_constraint_agent, constraint.agent);
  sink(&Out::add_constraint_normal_x, constraint.normal.x);
  sink(&Out::add_constraint_normal_y, constraint.normal.y);
  sink(&Out::add_allowed_normal_speed, constraint.allowed_normal_speed);
  sink(&Out::add_constraint_blocks_movement, constraint.blocks_movement);
  sink(&Out::add_constraint_is_dominant, constraint.is_dominant);
}

template <typename Sink>
void ForEachValueOf(const Diagnostics& diagnostics, Sink& sink) {
  sink(&Out::add_neighbor_count, diagnostics.neighbor_count);
  sink(&Out::add_lower_priority_contacts, diagnostics.lower_priority_contacts);
  sink(&Out::add_equal_priority_contacts, diagnostics.equal_priority_contacts);
  sink(&Out::add_higher_priority_contacts, diagnostics.higher_priority_contacts);
  sink(&Out::add_constraint_mass, diagnostics.other_mass);
  sink(&Out::add_constraint_radius, diagnostics.other_radius);
  sink(&Out::add_constraint_penetration, diagnostics.penetration);
  sink(&Out::add_constraint_correction_limit, diagnostics.correction_limit);
}

}  // namespace

absl::StatusOr<ColumnSet> ColumnSet::For(const v1::View& view, const v1::WorldConfig& config) {
  ColumnSet set;
  for (const int column : view.columns()) {
    if (column == v1::COLUMN_UNSPECIFIED || !v1::Column_IsValid(column)) {
      return absl::InvalidArgumentError(
          absl::StrFormat("columns has %d, which is no column that this server has", column));
    }
    set.bits_ |= 1U << column;
  }
  if (set.Has(v1::COLUMN_DIAGNOSTICS) && !config.diagnostics()) {
    return absl::FailedPreconditionError(
        "columns has COLUMN_DIAGNOSTICS, but the world was made without diagnostics");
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
         cost(v1::COLUMN_STATUS, 1) + cost(v1::COLUMN_FLOCK, 5) + cost(v1::COLUMN_Z, 4) +
         cost(v1::COLUMN_KIND, 5) + cost(v1::COLUMN_DATA, 3 + kMaxDataBytes) +
         cost(v1::COLUMN_TEAM, 1) + cost(v1::COLUMN_HEADING, 4);
}

ColumnSet ColumnSet::WithoutStepped() const {
  ColumnSet rest = *this;
  for (const VectorColumn& vector : kVectorColumns) rest.bits_ &= ~(1U << vector.column);
  for (const ScalarColumn& scalar : kScalarColumns) rest.bits_ &= ~(1U << scalar.column);
  return rest;
}

// Calls `sink(&AgentColumns::add_something, value)` for each number.
template <typename Sink>
void ColumnSet::ForEachValue(AgentView agent, const SeenContacts& contacts, Sink sink) const {
  const auto pair = [&](Vec2 value, auto x, auto y) {
    sink(x, value.x);
    sink(y, value.y);
  };
  if (Has(v1::COLUMN_POSITION)) pair(agent.position(), &Out::add_x, &Out::add_y);
  if (Has(v1::COLUMN_VELOCITY)) pair(agent.velocity(), &Out::add_vx, &Out::add_vy);
  if (Has(v1::COLUMN_MOVED_POSITION))
    pair(agent.moved_position(), &Out::add_moved_x, &Out::add_moved_y);
  if (Has(v1::COLUMN_Z)) sink(&Out::add_z, agent.z());
  if (Has(v1::COLUMN_RADIUS)) sink(&Out::add_radius, agent.radius());
  if (Has(v1::COLUMN_LAYER)) sink(&Out::add_layer, agent.layer());
  if (Has(v1::COLUMN_STATUS)) sink(&Out::add_status, ToProto(agent.status()));
  if (Has(v1::COLUMN_FLOCK)) sink(&Out::add_flock, agent.flock());
  if (Has(v1::COLUMN_HEADING)) sink(&Out::add_heading, agent.heading());
  if (Has(v1::COLUMN_KIND)) sink(&Out::add_kind, agent.kind());
  if (Has(v1::COLUMN_TEAM)) sink(&Out::add_team, agent.team());
  if (!has_contacts()) return;
  const auto seen = contacts.find(agent.index());
  const bool is_whole = seen == contacts.end();
  const ContactState contact = is_whole ? agent.contact() : seen->second;
  if (Has(v1::COLUMN_CONTACTS)) ForEachValueOf(contact, sink);
  if (Has(v1::COLUMN_CONSTRAINT)) ForEachValueOf(contact.constraint.value_or(Constraint{}), sink);
  if (Has(v1::COLUMN_DIAGNOSTICS))
    ForEachValueOf(is_whole ? agent.diagnostics().value_or(Diagnostics{}) : Diagnostics{}, sink);
}

void ColumnSet::Append(AgentView agent, const SeenContacts& contacts, Out& out) const {
  out.add_ids(agent.id());
  ForEachValue(agent, contacts, [&](auto add, auto value) { (out.*add)(value); });
  if (Has(v1::COLUMN_DATA)) out.add_data(std::string(agent.data()));
}

uint64_t ColumnSet::Digest(AgentView agent, const SeenContacts& contacts) const {
  // Seeded for each process, so that nobody can prepare two values that pass for each other.
  uint64_t digest = Has(v1::COLUMN_DATA) ? absl::HashOf(agent.data()) : 0;
  ForEachValue(agent, contacts, [&]<typename T>(auto /*add*/, T value) {
    if constexpr (std::is_floating_point_v<T>) {
      digest ^= std::bit_cast<uint32_t>(value);
    } else {
      digest ^= static_cast<uint64_t>(value);
    }
    // Each of these steps can be undone, so none of them can hide a difference.
    digest *= 0x9E3779B97F4A7C15;
    digest ^= digest >> 29;
  });
  return digest;
}

}  // namespace throng::server
