#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "support/scenes.h"

namespace throng::testing {

// A run whose every hash must be the same in every build and on every machine. Together they use
// every feature.
struct Trial {
  std::string_view name;
  int ticks;
  Scene scene;
  std::function<void(Simulation&, int tick)> command;
};

// Each can be played once.
std::vector<Trial> Trials();

// Calls `after_step` with each tick's number.
void Play(Trial& trial, const Options& options,
          const std::function<void(Simulation&, int tick)>& after_step);

}  // namespace throng::testing
