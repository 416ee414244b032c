#pragma once

#include <vector>

#include "step/traffic/participant.h"
#include "step/traffic/traffic_context.h"

namespace throng::internal {

// What an agent remembers as it enters traffic by itself.
TrafficState NewcomerState(AgentId id);

// Writes those of `rows` that touch another agent and may pass one of the next two tests. Returns
// how many.
size_t PickSuspects(const TrafficContext& traffic, RowRange rows, Row* picked);

// Whether an agent that touches another, and is not in traffic, has met with what local avoidance
// cannot sort out.
bool NeedsTraffic(const TrafficContext& traffic, Row row);

// Whether such an agent is about to count as stuck, and yet is only behind others in a queue.
bool IsAtBackOfQueue(const TrafficContext& traffic, Row row);

// Appends what the agent will remember, unless it leaves traffic, and a state for each neighbour
// that it draws in.
void HandOn(const TrafficContext& traffic, const Participant& agent,
            std::vector<TrafficState>& next);

}  // namespace throng::internal
