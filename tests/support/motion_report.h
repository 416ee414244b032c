#pragma once

#include <functional>
#include <limits>

#include "support/scenes.h"

namespace throng::testing {

inline constexpr double kNever = std::numeric_limits<double>::infinity();

// How a crowd moved, judged from its positions alone.
struct MotionReport {
  // Seconds until the last agent first met the goal.
  double finished = kNever;
  int unfinished = 0;
  // The deepest of any pair at any tick, and at the last, as a share of their summed radii.
  double overlap = 0;
  double final_overlap = 0;
  // Steps of over 2% of a radius that undo the one before, per agent per minute.
  double reversals = 0;
  // The mean over the last two seconds.
  double final_speed = 0;
  // The furthest from the origin at the end.
  double extent = 0;
  int arrivals = 0;  // Events.
};

// Whether the agent, as it was at the start, has got where it should when it is at a position.
using MotionGoal = std::function<bool(const Agent&, Vec2)>;

// Within three radii of its destination.
bool NearDestination(const Agent& agent, Vec2 position);

// Runs for `seconds`, or with a `goal`, until all have met it. The scene's ids must count from 1.
MotionReport Judge(const Scene& scene, double seconds, const MotionGoal& goal = NearDestination,
                   int tick_rate = 30);

}  // namespace throng::testing
