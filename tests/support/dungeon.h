#pragma once

#include <cstdint>
#include <vector>

#include "support/scenes.h"

namespace throng::testing {

// Rooms joined by doors and bent corridors, of one to three lanes, some with a closet. Agents of
// mixed sizes and speeds each have an errand to a place of their own, anywhere in it.
struct Dungeon {
  explicit Dungeon(uint64_t seed);

  struct Outcome {
    std::vector<AgentId> left;  // Those that never arrived.
    float seconds = 0;          // Until the last of the others did.
  };
  Outcome Run(float most_seconds = 600) const;

  Scene scene;
  int tick_rate = 0;  // From 8 to 60.
};

}  // namespace throng::testing
