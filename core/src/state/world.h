#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "flock/flock_rules.h"
#include "route/ledger.h"
#include "space/box.h"
#include "space/grid.h"
#include "space/obstacle_patch.h"
#include "space/obstacle_set.h"
#include "state/agent_table.h"
#include "state/column.h"
#include "throng/event.h"
#include "throng/limits.h"
#include "throng/settings.h"

namespace throng::internal {

class PathFinder;

// Where an agent is kept.
struct Home {
  uint32_t index : 31;  // Its slot, or if inactive, its index in World::inactive.
  uint32_t inactive : 1;
};

struct Resident {
  AgentId id;
  Home home;
};

// Everything that a State shows and a snapshot holds. A copy shares all the large parts.
struct World {
  uint64_t tick = 0;
  Settings settings;
  Limits limits;
  // What the last step took as typical; 0 before any has had agents.
  float typical_radius = 0;

  AgentTable agents;
  Grid grid;
  Column<Row> row_of_slot;     // Stale for a slot without an agent: use RowOf.
  Column<AgentId> id_of_slot;  // Holds until the step after the agent has gone.
  Column<Inputs> inactive;
  Column<Resident> by_id;

  // The pairs that have entered and not exited. One of the two agents lists the other: a count,
  // then that many slots in rising order. The list at 0 is empty.
  Column<Slot> partners;
  // Exits for the pairs listed by agents that have gone, which the next step reports.
  Column<Event> owed_exits;
  Column<Event> events;
  bool piled_up = false;

  OrderBook orders;
  Column<Course> courses;  // By slot, for those who navigate and are not Goal::kFresh.
  RouteLedger routes;
  std::shared_ptr<PathFinder> paths;
  std::shared_ptr<const FlockList> flocks = std::make_shared<FlockList>();

  std::shared_ptr<const ObstacleSet> obstacles = std::make_shared<ObstacleSet>();
  // Only in a Space that was kept for rewinding, where it applies to `obstacles`.
  std::shared_ptr<const ObstaclePatch> obstacle_patch;
  // Bounds the solids and pillars put since the last step, which may have landed on agents.
  Box new_solids;
  // False only if no agent is Motion::kAwaitingEviction.
  bool evictions_waiting = false;

  World() { partners.Append(0); }

  std::optional<Row> RowOf(Slot slot) const {
    const Row row = row_of_slot[slot];
    if (row < agents.size() && agents.motions[row].slot == slot) return row;
    return std::nullopt;
  }

  std::span<const Slot> PartnersOf(Row row) const {
    const Slot* list = &partners[agents.trails[row].partners];
    return {list + 1, *list};
  }

  Inputs InputsAt(Home home) const {
    return home.inactive ? inactive[home.index] : agents.Read(row_of_slot[home.index]);
  }

  Agent AgentOf(const Inputs& inputs, bool active) const {
    Agent agent = inputs.Get(active);
    agent.intent = orders.Read(inputs.goal, inputs.progress);
    return agent;
  }
};

inline Event PairEvent(EventKind kind, AgentId a, AgentId b) {
  return {kind, std::min(a, b), std::max(a, b)};
}

}  // namespace throng::internal
