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

  // Such an agent would rather go elsewhere than force its way, so only a passage gets it in
  // traffic.
  bool Wanders(Row row) const { return HasOrder(row) && agents.goals[row].Is(Fact::kWanders); }
  // Traffic never moves a flock member, a player that follows its own input, or one that cannot
  // or need not move at all.
  bool CanTakePart(Row row) const {
    if (agents.IsOnLink(row) || agents.motions[row].Has(Motion::kPlaced) ||
        nav.inputs.ScaleOf(row) == 0 ||
        (step.has_stances && agents.motions[row].stance() == Stance::kInRange)) {
      return false;
    }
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
