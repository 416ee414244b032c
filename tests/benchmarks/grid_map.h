#pragma once

// Maps of the Moving AI benchmark sets. It uses only what the first release had, so that
// path_queries.cc can be built against that too.

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

#include "throng/simulation.h"

namespace throng::testing {

class GridMap {
 public:
  struct Trip {
    Vec2 start;
    Vec2 goal;
  };

  // Reads the map, and the trips in the .scen file beside it. Exits if either is missing.
  explicit GridMap(const std::string& path) {
    std::ifstream map(path);
    std::string word;
    while (map >> word && word != "map") {
    }
    while (map >> word) rows_.push_back(word);
    std::ifstream scenarios(path + ".scen");
    for (std::string line; std::getline(scenarios, line);) {
      Trip trip;
      std::istringstream words(line);
      if (words >> word >> word >> word >> word >> trip.start.x >> trip.start.y >> trip.goal.x >>
          trip.goal.y) {
        trips_.push_back({trip.start + Vec2{0.5F, 0.5F}, trip.goal + Vec2{0.5F, 0.5F}});
      }
    }
    if (rows_.empty() || trips_.empty()) {
      std::cerr << path << " must be a Moving AI map, with a .scen file beside it\n";
      std::exit(2);
    }
  }

  int width() const { return static_cast<int>(rows_[0].size()); }
  int height() const { return static_cast<int>(rows_.size()); }
  const std::vector<Trip>& trips() const { return trips_; }

  bool IsOpen(int x, int y) const {
    if (x < 0 || y < 0 || y >= height() || x >= std::ssize(rows_[y])) return false;
    return rows_[y][x] == '.' || rows_[y][x] == 'G' || rows_[y][x] == 'S';
  }

  // The lowest corner of each cell that can be reached from the start of the last trip.
  std::vector<Vec2> ConnectedCells() const {
    std::vector<Vec2> cells = {trips_.back().start - Vec2{0.5F, 0.5F}};
    std::vector<bool> seen(static_cast<size_t>(width()) * height());
    for (size_t i = 0; i < cells.size(); ++i) {
      for (const Vec2 step : {Vec2{1, 0}, {-1, 0}, {0, 1}, {0, -1}}) {
        const Vec2 cell = cells[i] + step;
        const auto x = static_cast<int>(cell.x);
        const auto y = static_cast<int>(cell.y);
        if (!IsOpen(x, y) || seen[y * width() + x]) continue;
        seen[y * width() + x] = true;
        cells.push_back(cell);
      }
    }
    return cells;
  }

  // A segment for each straight run between open and blocked cells, with ids from 1.
  std::vector<Obstacle> Outline(float cell_size = 1) const {
    std::vector<Obstacle> walls;
    for (const bool upright : {false, true}) {
      const auto is_open = [&](int along, int across) {
        return upright ? IsOpen(across, along) : IsOpen(along, across);
      };
      const auto corner = [&](int along, int across) {
        const Vec2 point{static_cast<float>(along), static_cast<float>(across)};
        return (upright ? Vec2{point.y, point.x} : point) * cell_size;
      };
      for (int across = 0; across <= (upright ? width() : height()); ++across) {
        for (int along = 0, first = 0, run = 0; along <= (upright ? height() : width()); ++along) {
          const int side = int{is_open(along, across)} - int{is_open(along, across - 1)};
          if (side == run) continue;
          if (run != 0)
            walls.push_back(
                {walls.size() + 1, Segment{corner(first, across), corner(along, across)}});
          first = along;
          run = side;
        }
      }
    }
    return walls;
  }

 private:
  std::vector<std::string> rows_;
  std::vector<Trip> trips_;
};

// Small enough to go wherever a point can, and so to compare with planners for points.
inline constexpr float kQueryRadius = 0.2F;

}  // namespace throng::testing
