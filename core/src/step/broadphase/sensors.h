#pragma once

#include <vector>

#include "agents/agent_table.h"
#include "agents/grid.h"
#include "step/context.h"
#include "step/event_buffers.h"
#include "throng/limits.h"

namespace throng::internal {

// What one block of rows has found. No result depends on what a step leaves here.
struct alignas(64) SensorBlock {
  // The agents near one group of sensors, as vectors load them.
  struct Candidates {
    std::vector<float> x, y, radius, level;
    std::vector<uint32_t> layer;
    std::vector<Slot> slot;
  };

  Candidates candidates;
  std::vector<Slot> lists;  // As in AgentTable::sensed, but with an empty one for each sensor too.
  size_t size = 0;          // How much of that is in use.
  size_t first_list = 0;    // Where it goes in AgentTable::sensed.
  std::vector<Slot> gone;
  std::vector<Slot> come;
};

// Rewrites AgentTable::sensed for the final positions, and reports the differences. Returns whether
// there was too much to sense, so that the sensors had to be rationed.
bool TrackSensors(const StepContext& step, const Grid& grid, const Limits& limits,
                  AgentTable& agents, EventBuffers& events, std::vector<SensorBlock>& scratch);

}  // namespace throng::internal
