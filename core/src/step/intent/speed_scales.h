#pragma once

#include "agents/agent_table.h"
#include "obstacles/map.h"
#include "step/context.h"

namespace throng::internal {

// What each agent's speed is multiplied by: its own scale, that of the area that it stands in, and
// what its top speed calls for; or 0 while it holds or is displaced. Empty if that is 1 for all.
void FindSpeedScales(const StepContext& step, const Map& map, const PopulationStats& stats,
                     const AgentTable& agents, Column<float>& scales);

// Goal seeking scales the speeds of the agents that it steers. For the others, the desired velocity
// is the caller's own, and must outlast the scale. So it is scaled only for as long as this lives.
class ScaledSteering {
 public:
  ScaledSteering(const StepContext& step, const Column<float>& scales, AgentTable& agents);
  ~ScaledSteering();
  ScaledSteering(const ScaledSteering&) = delete;
  ScaledSteering& operator=(const ScaledSteering&) = delete;

 private:
  AgentTable& agents_;
  std::optional<Column<SteeringInput>> unscaled_;
};

}  // namespace throng::internal
