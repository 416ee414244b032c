#pragma once

#include <vector>

#include "agents/agent_table.h"
#include "agents/grid.h"
#include "step/broadphase/touching_pairs.h"
#include "step/context.h"
#include "step/event_buffers.h"

namespace throng::internal {

// Memory that contact tracking reuses, for one block of rows. No result depends on what it holds.
struct alignas(64) ContactBlock {
  std::vector<PairLink> entered;  // With the other's row.
  std::vector<PairLink> pairs;    // With the other's slot.
  uint32_t first_list = 0;        // In AgentTable::partners.
  uint32_t list_size = 0;
};

// Reports the pairs that have come to touch and those that have parted, and writes the agents'
// lists of partners. Returns whether there were more pairs than Limits::max_contact_pairs, so that
// new ones were rationed.
bool TrackContacts(const StepContext& step, const Grid& grid, const Limits& limits,
                   AgentTable& agents, EventBuffers& events, std::vector<ContactBlock>& scratch);

// Limits::max_contact_pairs, with its default filled in.
int64_t PairLimit(const Limits& limits, size_t agents);

}  // namespace throng::internal
