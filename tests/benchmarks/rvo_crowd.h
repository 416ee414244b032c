#pragma once

#include <memory>

#include "support/scenes.h"

namespace RVO {
class RVOSimulator;
}

namespace throng::testing {

// A scene in RVO2, with its neighbour distance and count. Agents look 1 s ahead for each other, and
// half of that for walls.
class RvoCrowd {
 public:
  RvoCrowd(const Scene& scene, int threads);

  void Step(float seconds);
  double MeanSpeed() const;

 private:
  std::shared_ptr<RVO::RVOSimulator> simulator_;
  int threads_;
};

}  // namespace throng::testing
