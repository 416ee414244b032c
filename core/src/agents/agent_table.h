#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "absl/container/flat_hash_map.h"
#include "agents/records.h"
#include "base/column.h"
#include "throng/event.h"
#include "throng/ground.h"

namespace throng::internal {

// A structure of arrays, with one row for each active agent. The column of a feature that is not in
// use is empty.
struct AgentColumns {
  size_t size() const { return keys.size(); }
  bool has_goals() const { return !goals.empty(); }
  // If not, all agents are on one level.
  bool has_levels() const { return !footings.empty(); }
  bool IsOnLink(Row row) const { return has_levels() && footings[row].is_on_link(); }
  float LevelOf(Row row) const { return has_levels() ? footings[row].level : 0; }
  Place PlaceOf(Row row) const { return {bodies[row].position, LevelOf(row)}; }
  uint32_t TeamOf(Row row) const { return tags.empty() ? 0 : tags[row].team; }
  Privilege PrivilegeOf(Row row) const {
    return privileges.empty() ? Privilege{} : privileges[row];
  }
  bool Holds(Row row) const { return !tags.empty() && tags[row].holds(); }
  bool IsVehicle(Row row) const { return !locomotions.empty() && locomotions[row].is_vehicle(); }
  // Whether it takes its steered velocity at once. A vehicle's limits stand in for smoothing.
  bool IsUnsmoothed(Row row) const {
    return motions[row].Has(Motion::kImmediate) || IsVehicle(row);
  }
  bool IsDisplaced(Row row) const {
    return !knockbacks.empty() && knockbacks[row].is_under_way != 0;
  }

  Column<SortKey> keys;
#define THRONG_DECLARE_COLUMN(Record, column, one, feature) Column<Record> column;
  THRONG_AGENT_COLUMNS(THRONG_DECLARE_COLUMN)
};

// Calls `visit(feature, column...)` for each column but the keys, with that column of each table.
void ForEachColumn(const auto& visit, auto&... tables) {
#define THRONG_VISIT(Record, column, one, feature) visit(Feature::feature, tables.column...);
  THRONG_AGENT_COLUMNS(THRONG_VISIT)
#undef THRONG_VISIT
}

// The active agents. After a sort they are in the order of their keys.
struct AgentTable : AgentColumns {
  AgentTable() {
    partners.Append(0);
    sensed.Append(0);
  }

  AgentInputs InputsAt(Row row) const;
  AgentResults ResultsAt(Row row) const;

  // These copy no shared column that would stay the same.
  void Write(Row row, const AgentInputs& records);
  void Write(Row row, AgentResults records);

  // Adds a row at the end, out of order.
  void Append(const AgentInputs& inputs);

  // Makes the feature's columns, full of defaults, if they are not there.
  void Enable(Feature feature);

  // Empty if the slot's agent has been removed.
  std::optional<Row> RowOf(Slot slot) const {
    const Row row = row_of_slot[slot];
    if (row < size() && motions[row].slot == slot) return row;
    return std::nullopt;
  }

  std::span<const Slot> PartnersOf(Row row) const {
    const Slot* list = &partners[partner_lists.empty() ? 0 : partner_lists[row]];
    return {list + 1, *list};
  }

  bool has_contact_pairs() const { return partners.size() > 1; }
  std::span<const Slot> SensedBy(Row row) const {
    const Slot* list = &sensed[sensed_lists.empty() ? 0 : sensed_lists[row]];
    return {list + 1, *list};
  }

  uint32_t ReportOf(Row row) const { return contacts[row].report; }

  THRONG_REPORT_COLUMNS(THRONG_DECLARE_COLUMN)
#undef THRONG_DECLARE_COLUMN

  Column<Row> row_of_slot;     // Stale for a slot without an agent: use RowOf.
  Column<AgentId> id_of_slot;  // Holds until the step after the agent has gone.

  // The contact pairs that have entered and not exited. One of the two agents lists the other: a
  // count, then that many slots in rising order. The list at 0 is empty.
  Column<Slot> partners;
  // Likewise those that each sensor has found, in no order.
  Column<Slot> sensed;
};

// An event about a contact pair, which names the lower id first.
inline Event PairEvent(EventKind kind, AgentId a, AgentId b) {
  return {kind, std::min(a, b), std::max(a, b)};
}

// Where an agent is kept.
struct AgentHandle {
  uint32_t index : 31;  // Its slot, or if inactive, its index in WorldState::inactive.
  uint32_t inactive : 1;
};

using AgentHandles = absl::flat_hash_map<AgentId, AgentHandle>;

}  // namespace throng::internal
