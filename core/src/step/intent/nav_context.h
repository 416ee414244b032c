#pragma once

#include "nav/graph_cache.h"
#include "nav/route_pool.h"
#include "step/context.h"
#include "step/event_buffers.h"
#include "step/intent/intent_inputs.h"
#include "world/map_changes.h"

namespace throng::internal {

// What path following and path planning read and write. Of the agents, they write `goals`,
// `progresses` and `footings`.
struct NavContext {
  // As corridors and changes to the map count it.
  uint32_t tick() const { return static_cast<uint32_t>(step.tick); }

  const StepContext& step;
  const IntentInputs& inputs;        // Its map has the blockades too,
  const IntentInputs& world_inputs;  // and this one's does not.
  const Limits& limits;
  std::span<const MapChange> changes;
  AgentTable& agents;
  Column<Corridor>& corridors;
  RoutePool& routes;
  Column<Transit>& transits;
  GraphCache& graphs;
  EventBuffers& events;
};

}  // namespace throng::internal
