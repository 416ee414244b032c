#pragma once

#include <array>
#include <cstdint>

#include "support/scenes.h"

namespace throng::testing {

// Times are medians over the ticks, in nanoseconds for each agent.
struct Measurement {
  double tick = 0;
  double p99_over_median = 0;
  std::array<double, kPhaseCount> phases{};
  double bytes_per_agent = 0;
  double mean_speed = 0;
  uint64_t hash = 0;
};

// A tick is a step and publishing its state, while a reader still holds the one before, as in the
// server. Memory is the heap in use at its highest between ticks, when no buffer has been freed.
Measurement MeasureThrong(const Scene& scene, Options options, int ticks);

Measurement MeasureDetour(const Scene& scene, int ticks);

}  // namespace throng::testing
