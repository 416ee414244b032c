#pragma once

#include <algorithm>
#include <cmath>
#include <queue>
#include <vector>

#include "grid_map.h"

namespace throng::testing {

// The shortest paths for a point, by Dijkstra's algorithm over all the corners that see each other.
// No agent's path can be shorter. It shares no code with the routes that it checks.
class GridOracle {
 public:
  explicit GridOracle(const GridMap& map) : map_(map) {
    // Off its corner, so that a line along a wall is in open cells.
    constexpr double kNudge = 1e-4;
    for (int y = 0; y <= map.height(); ++y) {
      for (int x = 0; x <= map.width(); ++x) {
        for (const int dx : {0, 1}) {
          for (const int dy : {0, 1}) {
            if (!map.IsOpen(x - dx, y - dy) && map.IsOpen(x - 1 + dx, y - dy) &&
                map.IsOpen(x - dx, y - 1 + dy) && map.IsOpen(x - 1 + dx, y - 1 + dy)) {
              corners_.push_back({x + (2 * dx - 1) * kNudge, y + (2 * dy - 1) * kNudge});
            }
          }
        }
      }
    }
    in_sight_.resize(corners_.size());
    for (size_t a = 0; a < corners_.size(); ++a) {
      for (size_t b = 0; b < a; ++b) {
        if (!IsClear(corners_[a], corners_[b])) continue;
        in_sight_[a].push_back(b);
        in_sight_[b].push_back(a);
      }
    }
  }

  double Shortest(GridMap::Trip trip) const {
    const Point start{trip.start.x, trip.start.y};
    const Point goal{trip.goal.x, trip.goal.y};
    if (IsClear(start, goal)) return Distance(start, goal);
    using Entry = std::pair<double, size_t>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> open;
    std::vector<double> lengths(corners_.size(), INFINITY);
    const auto offer = [&](size_t corner, double length) {
      if (length < lengths[corner]) open.emplace(lengths[corner] = length, corner);
    };
    for (size_t i = 0; i < corners_.size(); ++i) {
      if (IsClear(start, corners_[i])) offer(i, Distance(start, corners_[i]));
    }
    double best = INFINITY;
    for (; !open.empty() && open.top().first < best; open.pop()) {
      const auto [length, at] = open.top();
      if (length > lengths[at]) continue;
      if (IsClear(corners_[at], goal)) best = std::min(best, length + Distance(corners_[at], goal));
      for (const size_t next : in_sight_[at])
        offer(next, length + Distance(corners_[at], corners_[next]));
    }
    return best;
  }

 private:
  struct Point {
    double x;
    double y;
  };

  static double Distance(Point a, Point b) { return std::hypot(a.x - b.x, a.y - b.y); }

  // From cell to cell along the line.
  bool IsClear(Point a, Point b) const {
    int x = static_cast<int>(a.x);
    int y = static_cast<int>(a.y);
    const int step_x = b.x > a.x ? 1 : -1;
    const int step_y = b.y > a.y ? 1 : -1;
    while (map_.IsOpen(x, y)) {
      const bool there_x = x == static_cast<int>(b.x);
      const bool there_y = y == static_cast<int>(b.y);
      if (there_x && there_y) return true;
      const bool sideways =
          there_y || (!there_x && std::abs((x + (step_x > 0) - a.x) * (b.y - a.y)) <
                                      std::abs((y + (step_y > 0) - a.y) * (b.x - a.x)));
      sideways ? x += step_x : y += step_y;
    }
    return false;
  }

  const GridMap& map_;
  std::vector<Point> corners_;
  std::vector<std::vector<size_t>> in_sight_;
};

}  // namespace throng::testing
