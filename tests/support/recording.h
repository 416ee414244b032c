#pragma once

#include <algorithm>
#include <vector>

#include "support/testing.h"

namespace throng::testing {

// A simulation that keeps all its events.
struct Recording {
  explicit Recording(const Scene& scene, int ticks_a_second = 30)
      : simulation(scene.Build()), state(simulation.state()), tick_rate(ticks_a_second) {}

  // Calls `each(before, after)` with the states around each step.
  void Run(float seconds, const auto& each) {
    for (long i = 0; i < std::lround(seconds * static_cast<float>(tick_rate)); ++i) {
      EXPECT_OK(simulation.Step(1 / static_cast<float>(tick_rate)));
      const State before = std::exchange(state, simulation.state());
      events.insert(events.end(), state.events().begin(), state.events().end());
      each(before, state);
    }
  }
  void Run(float seconds) {
    Run(seconds, [](const State& /*before*/, const State& /*after*/) {});
  }

  AgentView operator[](AgentId id) const { return state.Find(id).value(); }
  size_t Count(EventKind kind) const { return std::ranges::count(events, kind, &Event::kind); }

  Simulation simulation;
  State state;
  int tick_rate;
  std::vector<Event> events;
};

}  // namespace throng::testing
