#pragma once

#include <array>
#include <cstdint>

#include "throng/agent.h"

namespace throng::internal {

// Counts of the active agents, kept up as they come and go, from which the automatic lengths
// follow without a pass over the crowd. Radii are rounded up to one of 16 steps in each octave.
class Census {
 public:
  void Add(const Agent& agent) { Count(agent, 1); }
  void Remove(const Agent& agent) { Count(agent, -1); }

  // The median radius of the agents that collide. `current` stays while it is in the middle third,
  // so that an even mix of two sizes does not regrid the world at every spawn. 0 without agents.
  float TypicalRadius(float current) const;

  // No agent has a radius between the result and `bound`.
  float LargestRadiusUpTo(float bound) const;

  // Whether any agent asks for contact events.
  bool has_listeners() const { return listeners_ > 0; }

 private:
  static constexpr int kBuckets = 28 * 16;  // From 2^-10 to 2^18.
  using Histogram = std::array<int32_t, kBuckets>;

  void Count(const Agent& agent, int32_t change);

  Histogram all_{};
  Histogram colliding_{};
  int32_t all_count_ = 0;
  int32_t colliding_count_ = 0;
  int32_t listeners_ = 0;
};

}  // namespace throng::internal
