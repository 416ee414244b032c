#pragma once

#include "nav/path_cache.h"
#include "nav/planner_state.h"
#include "step/context.h"
#include "step/event_buffers.h"
#include "step/intent/intent_inputs.h"

namespace throng::internal {

// What path following and path planning read and write. Of the agents, they write `goals` and
// `progresses`.
struct NavContext {
  const StepContext& step;
  const IntentInputs& inputs;
  AgentTable& agents;
  Column<Corridor>& corridors;
  PlannerState& planner;
  PathCache& cache;
  EventBuffers& events;
};

}  // namespace throng::internal
