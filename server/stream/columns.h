#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "absl/status/statusor.h"
#include "stream/seen_contacts.h"
#include "throng/state.h"
#include "throng/v1/frame.pb.h"
#include "throng/v1/world.pb.h"

namespace throng::server {

// A column that a delta frame rounds and sends as changes.
struct VectorColumn {
  v1::Column column;
  Vec2 (AgentView::*value)() const;
  v1::Steps* (v1::AgentDeltas::*steps)();
};

inline constexpr std::array<VectorColumn, 3> kVectorColumns = {{
    {v1::COLUMN_POSITION, &AgentView::position, &v1::AgentDeltas::mutable_position},
    {v1::COLUMN_VELOCITY, &AgentView::velocity, &v1::AgentDeltas::mutable_velocity},
    {v1::COLUMN_MOVED_POSITION, &AgentView::moved_position,
     &v1::AgentDeltas::mutable_moved_position},
}};

// The same for a column of one number.
struct ScalarColumn {
  v1::Column column;
  float (AgentView::*value)() const;
  v1::Steps* (v1::AgentDeltas::*steps)();
};

inline constexpr std::array<ScalarColumn, 2> kScalarColumns = {{
    {v1::COLUMN_Z, &AgentView::z, &v1::AgentDeltas::mutable_z},
    {v1::COLUMN_HEADING, &AgentView::heading, &v1::AgentDeltas::mutable_heading},
}};

// The agent columns that a view asks for.
class ColumnSet {
 public:
  static absl::StatusOr<ColumnSet> For(const v1::View& view, const v1::WorldConfig& config);

  bool empty() const { return bits_ == 0; }
  bool Has(v1::Column column) const { return (bits_ >> column & 1) != 0; }
  // Whether any of them tells of an agent's neighbours.
  bool has_contacts() const {
    return Has(v1::COLUMN_CONTACTS) || Has(v1::COLUMN_CONSTRAINT) || Has(v1::COLUMN_DIAGNOSTICS);
  }
  // Without those that a delta frame sends as steps: kVectorColumns and kScalarColumns.
  ColumnSet WithoutStepped() const;

  // The most that one agent can add to a message.
  size_t bytes_per_agent() const;

  void Append(AgentView agent, const SeenContacts& contacts, v1::AgentColumns& out) const;

  // Differs whenever one of the agent's numbers does, and all but surely for any other change.
  uint64_t Digest(AgentView agent, const SeenContacts& contacts) const;

  friend bool operator==(const ColumnSet&, const ColumnSet&) = default;

 private:
  template <typename Sink>
  void ForEachValue(AgentView agent, const SeenContacts& contacts, Sink sink) const;

  uint32_t bits_ = 0;
};

}  // namespace throng::server
