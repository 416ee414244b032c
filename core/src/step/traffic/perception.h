#pragma once

#include "step/traffic/participant.h"
#include "step/traffic/traffic_context.h"

namespace throng::internal {

// Far enough to find a passage of so many diameters, and for a step at that speed.
NearWallSet WallsRound(const TrafficContext& traffic, Row row, float diameters, float speed);

// Whether `other` rests where the agent is going.
bool IsInPackOf(const TrafficContext& traffic, Row agent, Row other);

// Fills in what the agent knows of itself and of the walls.
void Perceive(const TrafficContext& traffic, Participant& agent);

// Adds the agent at `row` to its neighbours, if there is room. `them` is null if that one is not in
// traffic, and otherwise has been through Perceive.
void AddNeighbor(const TrafficContext& traffic, Participant& agent, Row row, Participant* them);

}  // namespace throng::internal
