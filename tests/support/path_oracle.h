#pragma once

#include <vector>

#include "throng/obstacle.h"

namespace throng::testing {

// Shortest paths by brute force: a fine polygon round each end of every wall, and a link between
// every two points that see each other. It shares no code with the routes that it checks.
class PathOracle {
 public:
  PathOracle(const std::vector<Obstacle>& obstacles, double radius);

  bool Fits(Vec2 point) const { return IsClear(point, point); }
  bool IsClear(Vec2 a, Vec2 b) const;

  // Infinite if there is none.
  double Shortest(Vec2 from, Vec2 to) const;

 private:
  double radius_;
  std::vector<Segment> walls_;
  std::vector<Vec2> points_;
  std::vector<std::vector<int>> links_;
};

}  // namespace throng::testing
