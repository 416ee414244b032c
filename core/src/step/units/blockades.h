#pragma once

#include <vector>

#include "step/context.h"
#include "world/editor.h"

namespace throng::internal {

// Brings WorldState::blockades up to date, and notes each change in the log of the map. The grid
// must be up to date.
void UpdateBlockades(const StepContext& step, const Editor& editor, WorldState& world);

// The map that routes are planned on: the world's, with a pillar for each blockade. What it keeps
// from step to step changes no result.
class RouteMap {
 public:
  const Map& For(const WorldState& world);

 private:
  Map map_;
  // What that was made of.
  std::shared_ptr<const ObstacleSet> obstacles_;
  std::vector<Blockade> blockades_;
  std::vector<std::shared_ptr<const Obstacle>> pillars_;  // For each of those.
};

}  // namespace throng::internal
