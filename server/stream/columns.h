#pragma once

#include <cstddef>
#include <cstdint>

#include "absl/status/statusor.h"
#include "throng/state.h"
#include "throng/v1/frame.pb.h"
#include "throng/v1/world.pb.h"

namespace throng::server {

// The agent columns that a view asks for.
class ColumnSet {
 public:
  static absl::StatusOr<ColumnSet> For(const v1::View& view, const v1::WorldConfig& config);

  // False for a view without agents.
  bool has_agents() const { return bits_ != 0; }

  // The most that one agent can add to a message.
  size_t bytes_per_agent() const;

  // Writes the active agents from `begin` up to `end`.
  void Write(const State& state, size_t begin, size_t end, v1::AgentColumns& out) const;

 private:
  bool Has(v1::Column column) const { return (bits_ >> column & 1) != 0; }

  uint32_t bits_ = 0;
};

}  // namespace throng::server
