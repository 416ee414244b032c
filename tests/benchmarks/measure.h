#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "support/scenes.h"

namespace throng::testing {

// Times are medians over the ticks, in nanoseconds for each agent.
struct Measurement {
  double tick = 0;
  double p99_over_median = 0;
  std::array<double, kPhaseCount> phases{};
  double bytes_per_agent = 0;
  double mean_speed = 0;
  double flockmates = 0;
  uint64_t hash = 0;
};

// One engine running one scene. Contestants take short turns, so that whatever else the machine is
// doing slows them all alike, and their ratios hold.
class Contestant {
 public:
  virtual ~Contestant() = default;

  // The first tick of a turn only warms the caches, and is not timed.
  virtual void TakeTurn(int ticks) = 0;
  virtual Measurement Finish() = 0;
};

// A tick is a step and publishing its state, while a reader still holds the one before, as in the
// server. Memory is the heap that it has in use, at its highest between ticks.
std::unique_ptr<Contestant> EnterThrong(const Scene& scene, Options options);

std::unique_ptr<Contestant> EnterDetour(const Scene& scene);

// Null if the build found no RVO2.
std::unique_ptr<Contestant> EnterRvo(const Scene& scene, int threads);

}  // namespace throng::testing
