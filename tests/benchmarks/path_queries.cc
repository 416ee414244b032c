// Prints the mean microseconds of a path query over all the trips of a map, in the best of three
// rounds. It also builds against the first release: see compare_routes.

#include <algorithm>
#include <chrono>

#include "grid_map.h"

int main(int argc, char** argv) {
  using Clock = std::chrono::steady_clock;
  if (argc != 2) return 2;
  const throng::testing::GridMap map(argv[1]);
  throng::Simulation simulation = throng::Simulation::Create({.threads = 1}).value();
  for (const throng::Obstacle& wall : map.Outline()) simulation.PutObstacle(wall).IgnoreError();
  const throng::State state = simulation.state();
  std::chrono::duration<double, std::micro> best = std::chrono::hours(1);
  for (int round = 0; round < 3; ++round) {
    const Clock::time_point start = Clock::now();
    for (const auto& trip : map.trips()) {
      if (state.FindPath({trip.start, trip.goal, throng::testing::kQueryRadius})->reached) continue;
      std::cerr << "no path from " << trip.start.x << ", " << trip.start.y << " to " << trip.goal.x
                << ", " << trip.goal.y << '\n';
      return 1;
    }
    best = std::min<decltype(best)>(best, Clock::now() - start);
  }
  std::cout << best.count() / static_cast<double>(map.trips().size()) << '\n';
}
