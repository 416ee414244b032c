#pragma once

#include <span>
#include <string>

namespace throng::testing {

// Times are in nanoseconds for each agent in a tick.
struct Race {
  std::string scene;
  std::string peer;
  double ours = 0;
  double theirs = 0;
};

// An SVG image with a pair of bars for each race, all on one scale. The names must need no
// escaping.
std::string DrawChart(std::span<const Race> races);

}  // namespace throng::testing
