#pragma once

#include <vector>

#include "step/traffic/participant.h"
#include "step/traffic/traffic_context.h"

namespace throng::internal {

// Memory that traffic reuses. No result depends on what a step leaves here.
struct TrafficScratch {
  struct alignas(64) Block {
    std::vector<Row> newcomers;
    std::vector<Row> queueing;
  };

  std::vector<Block> blocks;
  std::vector<Participant> participants;
  std::vector<uint32_t> index_of_row;  // Among the participants, plus 1. All 0 between steps.
  std::vector<uint32_t> parents;
  std::vector<uint32_t> cluster_ends;
  std::vector<Participant*> lists;  // The clusters, and twice as much room for ChooseWishes.
  std::vector<TrafficState> next;
};

// Replaces the steered velocities of the agents that are in one another's way where local avoidance
// cannot sort it out. Updates `states`, which is in the order of ids.
void DirectTraffic(const TrafficContext& traffic, Column<TrafficState>& states,
                   TrafficScratch& scratch);

}  // namespace throng::internal
