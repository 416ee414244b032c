// Prints how well crowds move with default settings: the worst of several seeds of each scene.

#include <algorithm>

#include "absl/strings/str_format.h"
#include "support/motion_report.h"
#include "support/motion_scenes.h"

namespace throng::testing {
namespace {

constexpr int kSeeds = 10;
constexpr double kTimeLimit = 120;

MotionReport Worst(const char* name, const std::function<Scene(int)>& make, const MotionGoal& goal,
                   double seconds = kTimeLimit) {
  MotionReport worst{.finished = 0};
  double mean = 0;
  size_t agents = 0;
  for (int seed = 1; seed <= kSeeds; ++seed) {
    const Scene scene = make(seed);
    agents = std::max(agents, scene.agents.size());
    const MotionReport report = Judge(scene, seconds, goal);
    mean += report.finished / kSeeds;
    worst.arrivals += report.arrivals;
    for (const auto figure :
         {&MotionReport::finished, &MotionReport::overlap, &MotionReport::final_overlap,
          &MotionReport::reversals, &MotionReport::final_speed, &MotionReport::extent}) {
      worst.*figure = std::max(worst.*figure, report.*figure);
    }
  }
  absl::PrintF("%-16s %6d %14s %7.1f%% %10.2f\n", name, agents,
               goal ? absl::StrFormat("%.1f, %.1f", mean, worst.finished) : "", 100 * worst.overlap,
               worst.reversals);
  return worst;
}

void Report() {
  absl::PrintF("The worst of %d seeds. Seconds are until the last agent is there: mean, worst.\n\n",
               kSeeds);
  absl::PrintF("%-16s %6s %14s %8s %10s\n", "scene", "agents", "seconds", "overlap", "reversals");
  const auto through = [](const Agent& /*agent*/, Vec2 position) { return position.x > 0; };
  Worst(
      "ring", [](int seed) { return Ring(240 + seed, 50); }, NearDestination);
  Worst(
      "corridor", [](int seed) { return Corridor(20, 8, seed); }, NearDestination);
  Worst(
      "narrow corridor", [](int seed) { return Corridor(24, 6, seed); }, NearDestination);
  Worst(
      "crossing", [](int seed) { return Crossing(14, seed); }, NearDestination);
  Worst(
      "forest", [](int seed) { return Forest(14, seed); }, NearDestination);
  Worst(
      "door", [](int seed) { return Door(16, 2.4F, seed); }, through);
  Worst(
      "crush", [](int seed) { return Crush(20, seed); }, nullptr, 20);
  const MotionReport rally = Worst(
      "rally", [](int seed) { return Rally(1000, seed); }, nullptr, 80);
  absl::PrintF(
      "\nAfter 80 s of the rally: %d arrivals of %d, within %.1f of the point, speed %.2g, overlap "
      "%.1f%%.\n",
      rally.arrivals, 1000 * kSeeds, rally.extent, rally.final_speed, 100 * rally.final_overlap);
}

}  // namespace
}  // namespace throng::testing

int main() { throng::testing::Report(); }
