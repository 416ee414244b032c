#pragma once

#include <cstdint>
#include <memory>

#include "agents/agent_table.h"
#include "agents/blockade.h"
#include "agents/data_pool.h"
#include "agents/grid.h"
#include "agents/intent_pool.h"
#include "agents/traffic_state.h"
#include "base/box.h"
#include "base/column.h"
#include "flock/flock_rules.h"
#include "nav/route_pool.h"
#include "obstacles/map.h"
#include "obstacles/obstacle_patch.h"
#include "throng/event.h"
#include "throng/limits.h"
#include "throng/settings.h"
#include "world/map_changes.h"

namespace throng::internal {

class GraphCache;

struct IdIndexEntry {
  AgentId id;
  AgentHandle handle;
};

// Everything that a State shows and a snapshot holds. A copy shares all the large parts.
struct WorldState {
  uint64_t tick = 0;
  Settings settings;
  Limits limits;
  // What the last step took as typical; 0 before any has had agents.
  float typical_radius = 0;
  float sight = GridLayout::kLeastSight;  // Its automatic neighbour distance, in those.

  AgentTable agents;
  Grid grid;
  Column<AgentInputs> inactive;
  Column<IdIndexEntry> by_id;

  // Exits from contacts, links, sensors and ranges that commands have caused, which the next step
  // reports.
  Column<Event> owed_exits;
  Column<Event> events;
  bool piled_up = false;

  IntentPool intents;
  DataPool data;
  Column<Corridor> corridors;  // By slot, for those who navigate and whose order is not new.
  RoutePool routes;
  Column<Transit> transits;      // By slot, for those who are on a link.
  Column<TrafficState> traffic;  // Of those who are in traffic, by rising id.
  Column<Blockade> blockades;    // Likewise.
  // How many agents the last step left waiting for a route.
  uint32_t awaiting_routes = 0;
  std::shared_ptr<GraphCache> graphs;
  std::shared_ptr<const FlockList> flocks = std::make_shared<FlockList>();

  Map map;
  MapChangeLog map_changes;
  // Only in a Space that was kept for rewinding, where it applies to the obstacles of `map`.
  std::shared_ptr<const ObstaclePatch> obstacle_patch;
  // Bounds the solids and pillars put since the last step, which may have landed on agents.
  Box new_solids;
  // False only if no agent is Motion::kAwaitingEviction.
  bool evictions_waiting = false;

  AgentInputs InputsAt(AgentHandle handle) const {
    return handle.inactive ? inactive[handle.index]
                           : agents.InputsAt(agents.row_of_slot[handle.index]);
  }

  Agent AgentOf(const AgentInputs& inputs) const {
    Agent agent = inputs.Get();
    agent.intent = intents.Read(inputs.goal, inputs.progress);
    agent.data = data[inputs.tag.data];
    return agent;
  }
};

}  // namespace throng::internal
