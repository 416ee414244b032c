#pragma once

#include "step/avoid/steering.h"
#include "step/intent/nav_context.h"

namespace throng::internal {

// What traffic reads and writes. Of the agents, it writes only `goals` and `progresses`.
struct TrafficContext {
  // Whether a destination or a leader steers it.
  bool HasOrder(Row row) const {
    return agents.has_goals() &&
           agents.goals[row].Is(IntentKind::kDestination, IntentKind::kFollow);
  }

  // Traffic never moves a flock member, or a player that follows its own input.
  bool CanTakePart(Row row) const {
    if (agents.IsOnLink(row) || agents.motions[row].Has(Motion::kPlaced)) return false;
    return HasOrder(row) || !(agents.motions[row].Has(Motion::kDirect) ||
                              (agents.has_goals() && agents.goals[row].Is(IntentKind::kFlock)));
  }

  const Corridor& CorridorOf(Row row) const { return nav.corridors[agents.motions[row].slot]; }

  const NavContext& nav;
  const NearWalls& near_walls;
  SteeredVelocities& velocities;
  // So long, on average, that agents can run into each other without having touched before.
  bool steps_are_long;
  const StepContext& step = nav.step;
  AgentTable& agents = nav.agents;
  const NeighborLists& neighbors = nav.inputs.neighbors;
};

}  // namespace throng::internal
