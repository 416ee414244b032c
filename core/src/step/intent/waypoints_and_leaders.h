#pragma once

#include <vector>

#include "step/intent/intent_inputs.h"
#include "throng/settings.h"

namespace throng::internal {

// The parts of goal seeking that are rare or look things up, and so go one agent at a time.

// Moves the agent at `row` on to the next point of its route, if it is near enough to this one.
// `reach` is near enough in any case. From further off it must be able to see the next point.
void TryNextLeg(const IntentInputs& inputs, const AgentTable& agents, Row row, float reach,
                Goal& goal, Progress& progress, std::vector<Event>& events);

// Sends an agent that cut a corner back to the waypoint, if it has since been pushed out of sight
// of its target.
void RetraceIfCutOff(const IntentInputs& inputs, const AgentTable& agents, Row row, Goal& goal,
                     Progress& progress);

struct Leader {
  Vec2 velocity;
  float keep_distance = 0;
};

// Aims a follower at its leader. If the leader has gone, that ends its intent and is reported.
Leader TrackLeader(const Settings& settings, const IntentInputs& inputs, const AgentTable& agents,
                   Row row, Goal& goal, Progress& progress, std::vector<Event>& events);

}  // namespace throng::internal
