#pragma once

#include "agents/agent_table.h"
#include "agents/grid.h"
#include "step/context.h"

namespace throng::internal {

// The most that Settings::maximum_neighbors can be.
inline constexpr uint32_t kMaxNeighbors = 10;

// Each agent's neighbours, nearest first. For each vector of agents there is a vector of entries
// for each rank. An agent without a neighbour of some rank has itself there.
struct NeighborLists {
  // As many as the default settings give. A prefetch of a constant length needs no loop.
  static constexpr size_t kUsualRanks = Settings{}.maximum_neighbors;

  // Rank 0 of the vector of agents that starts at `first`. The other ranks follow it.
  const RecordOffset* OfVector(Row first) const { return &entries[first * ranks]; }
  Row LaneOf(Row row) const { return row & (lanes - 1); }
  Row Of(Row row, size_t rank) const {
    return OfVector(row - LaneOf(row))[rank * lanes + LaneOf(row)] >> kRecordShift;
  }
  // Calls `visit(row)` for each neighbour of one agent.
  void ForEach(Row row, const auto& visit) const {
    for (size_t rank = 0; rank < ranks && Of(row, rank) != row; ++rank) visit(Of(row, rank));
  }

  Column<RecordOffset> entries;
  size_t ranks = 0;
  uint32_t lanes = 1;  // In each vector; a power of two.
};

// Lists the nearest agents that each agent collides with.
void FindNeighbors(const StepContext& step, const AgentTable& agents, const Grid& grid,
                   NeighborLists& neighbors);

}  // namespace throng::internal
