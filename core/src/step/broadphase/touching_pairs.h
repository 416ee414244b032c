#pragma once

#include <atomic>
#include <span>
#include <vector>

#include "agents/agent_table.h"
#include "agents/grid.h"
#include "step/context.h"

namespace throng::internal {

// A pair of agents, as the one at `row` lists it.
struct PairLink {
  Row row;
  uint32_t other;  // Its row or its slot.

  friend auto operator<=>(const PairLink&, const PairLink&) = default;
};

// Lists the pairs that touch and were not touching, with the other's row. `budget` is how many more
// touching pairs, new or not, the world may have; the search gives up when it is spent. Without
// one, it is rationed.
void FindEntered(const StepContext& step, const AgentTable& agents, const Grid& grid, RowRange rows,
                 std::atomic<int64_t>* budget, std::vector<PairLink>& entered);

// `pairs` have the other's slot. Reports those that have parted, moves the rest to the front, and
// returns how many those are.
size_t DropParted(const StepContext& step, const AgentTable& agents, std::span<PairLink> pairs,
                  std::vector<Event>& events);

}  // namespace throng::internal
