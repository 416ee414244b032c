#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "absl/container/flat_hash_map.h"
#include "absl/numeric/int128.h"
#include "state/agent_table.h"
#include "state/orders.h"

namespace throng::internal {

// Equal for equal points. Adding zero turns -0 into 0.
inline uint64_t KeyOf(Vec2 point) { return std::bit_cast<uint64_t>(point + Vec2{}); }

// Counts of the active agents, kept up as they come and go, from which the automatic lengths
// follow without a pass over the crowd. Radii are rounded up to one of 16 steps in each octave.
class Census {
 public:
  void Add(const Inputs& agent, const OrderBook& orders) { Count(agent, orders, 1); }
  void Remove(const Inputs& agent, const OrderBook& orders) { Count(agent, orders, -1); }

  // The median radius of the agents that collide. `current` stays while it is in the middle third,
  // so that an even mix of two sizes does not regrid the world at every spawn. 0 without agents.
  float TypicalRadius(float current) const;

  // No agent has a radius between the result and `bound`.
  float LargestRadiusUpTo(float bound) const;

  // The radius of one circle with the area of all the agents that are sent to `point`.
  float CrowdRadiusAt(Vec2 point) const;

  size_t navigators() const { return navigators_; }

  // True only if no mask keeps any two agents apart.
  bool all_collide() const { return choosy_ == 0; }

  // Whether any agent asks for contact events.
  bool has_listeners() const { return listeners_ > 0; }

 private:
  static constexpr int kBuckets = 28 * 16;  // From 2^-10 to 2^18.
  using Histogram = std::array<int32_t, kBuckets>;

  void Count(const Inputs& agent, const OrderBook& orders, int32_t change);

  Histogram all_{};
  Histogram colliding_{};
  int32_t all_count_ = 0;
  int32_t colliding_count_ = 0;
  int32_t listeners_ = 0;
  int32_t choosy_ = 0;
  int32_t navigators_ = 0;
  // Squared radii in fixed point, whose sum no order of adding and removing can change.
  absl::flat_hash_map<uint64_t, absl::int128> area_sent_to_;
};

}  // namespace throng::internal
