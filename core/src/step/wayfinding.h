#pragma once

#include <vector>

#include "step/tick.h"

namespace throng::internal {

// The parts of pursuing a goal that are rare or look things up, and so go one agent at a time.

inline constexpr float kUsualGirth = 0.5F;

// Whether no obstacle that blocks the agent at `row` is between it and `point`.
// The line is `girth` times as wide as the agent: were it as wide, the wall that it is walking
// along would block its view.
bool Sees(const World& world, Row row, Vec2 point, float girth = kUsualGirth);

// Moves the agent at `row` on to the next point of its route, if it is near enough to this one.
// `reach` is near enough in any case. From further off it must be able to see the next point.
void TryNextLeg(const World& world, Row row, float reach, Goal& goal, Progress& progress);

// Sends an agent that cut a corner back to the waypoint, if it has since been pushed out of sight
// of its target.
void RetraceIfCutOff(const World& world, Row row, Goal& goal, Progress& progress);

struct Leader {
  Vec2 velocity;
  float keep_distance = 0;
};

// Aims a follower at its leader. If the leader has gone, that ends its intent and is reported.
Leader TrackLeader(const Tick& tick, Row row, Goal& goal, Progress& progress,
                   std::vector<Event>& events);

}  // namespace throng::internal
