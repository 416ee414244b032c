#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

#include "absl/strings/str_format.h"
#include "support/scenes.h"

namespace throng::testing {

inline constexpr int kMostTicks = 3000;

class Run {
 public:
  explicit Run(const Scene& scene) : simulation(scene.Build({})) {}

  // Commands count, as in a server.
  template <typename Commands>
  double Tick(const Commands& commands) {
    const auto start = std::chrono::steady_clock::now();
    commands();
    simulation.Step(kTimeStep).IgnoreError();
    state = simulation.state();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
        .count();
  }
  double Tick() {
    return Tick([] {});
  }

  // Until nobody waits for a route.
  void Settle(std::vector<double>& times) {
    do {
      times.push_back(Tick());
    } while (state.awaiting_routes() > 0 && times.size() < kMostTicks);
  }

  void Send(AgentId id, Vec2 goal) {
    simulation
        .Update(id, {.intent = Destination{.position = goal, .speed = kSpeed, .navigate = true}})
        .IgnoreError();
  }

  Simulation simulation;
  State state = simulation.state();
};

inline double Median(std::vector<double> times) {
  std::nth_element(times.begin(), times.begin() + std::ssize(times) / 2, times.end());
  return times[times.size() / 2];
}

inline bool Check(const char* what, double value, double most) {
  absl::PrintF("%-5s %-62s %6.2f  (at most %g)\n", value <= most ? "ok" : "MISS", what, value,
               most);
  return value <= most;
}

}  // namespace throng::testing
