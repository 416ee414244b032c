#pragma once

#include <cstdint>

#include "throng/ground.h"
#include "throng/intent.h"

namespace throng::internal {

// An agent that holds where it may close a way. Routes take it for a pillar.
struct Blockade {
  static constexpr size_t kMost = 2048;

  AgentId id = 0;
  Place place;
  float radius = 0;
  uint32_t layer = 0;
  uint32_t collision_mask = 0;

  friend bool operator==(const Blockade&, const Blockade&) = default;
};

}  // namespace throng::internal
