#pragma once

#include <memory>
#include <vector>

#include "support/scenes.h"

class dtCrowd;
class dtNavMesh;

namespace throng::testing {

// A scene without obstacles in Recast's DetourCrowd, on one flat polygon. Obstacle avoidance is on
// with the library's default sampling, at the scene's neighbour distance. Nothing else is on.
class DetourCrowd {
 public:
  explicit DetourCrowd(const Scene& scene);

  void Step(float seconds);

  // Shows that the agents are really on the mesh and moving.
  double MeanSpeed() const;

 private:
  std::unique_ptr<dtNavMesh, void (*)(dtNavMesh*)> mesh_;
  std::unique_ptr<dtCrowd, void (*)(dtCrowd*)> crowd_;
};

}  // namespace throng::testing
