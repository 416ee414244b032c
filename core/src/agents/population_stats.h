#pragma once

#include <array>
#include <cstdint>

#include "absl/container/flat_hash_map.h"
#include "absl/numeric/int128.h"
#include "agents/intent_pool.h"

namespace throng::internal {

// Statistics of the active agents, updated as each comes or goes, so that no step needs a pass over
// the crowd for them. Radii are in a histogram with 16 buckets for each octave.
class PopulationStats {
 public:
  void Add(const AgentInputs& agent, const IntentPool& intents) { Count(agent, intents, 1); }
  void Remove(const AgentInputs& agent, const IntentPool& intents) { Count(agent, intents, -1); }
  // The part of those two that depends on its order. `change` is 1 or -1.
  void CountOrder(const AgentInputs& agent, const IntentPool& intents, int32_t change);

  // The median radius of the agents that collide. `current` stays while it is in the middle third,
  // so that an even mix of two sizes does not regrid the world at every spawn. 0 without agents.
  float TypicalRadius(float current) const;

  // No agent has a radius between the result and `bound`.
  float LargestRadiusUpTo(float bound) const;

  // The radius of one circle with the area of all the agents that are sent to `point`.
  float CrowdRadiusAt(Vec2 point) const;

  // Of the orders of the agents that collide. 0 if none has one.
  float MeanSpeed() const;

  size_t navigators() const { return navigators_; }
  size_t followers() const { return followers_; }
  size_t pursuers() const { return pursuers_; }
  size_t wanderers() const { return wanderers_; }
  size_t holders() const { return holders_; }
  size_t vehicles() const { return vehicles_; }
  size_t sensors() const { return sensors_; }
  // Whether any agent has a speed scale or a top speed, or holds.
  bool any_slowed() const { return scaled_ + holders_ > 0; }
  // Whether any agent is on a team, pursues or holds.
  bool any_stance() const { return teamed_ + pursuers_ + holders_ > 0; }

  bool AllHaveOneRadius() const;
  // Whether any agent has a maximum correction speed.
  bool any_correction_capped() const { return correction_capped_ > 0; }
  // True only if all have one priority, none pushes others, and none is `ratio` times as heavy as
  // another.
  bool AllArePeers(float ratio) const;
  // True only if no mask keeps any two agents apart.
  bool all_collide() const { return selective_ == 0; }

  // Whether any agent asks for contact events.
  bool has_listeners() const { return listeners_ > 0; }

 private:
  static constexpr int kBuckets = 28 * 16;  // From 2^-10 to 2^18.
  using Histogram = std::array<int32_t, kBuckets>;

  void Count(const AgentInputs& agent, const IntentPool& intents, int32_t change);

  Histogram all_{};
  Histogram colliding_{};
  std::array<int32_t, 256> masses_{};  // By the exponent of the float.
  int32_t all_count_ = 0;
  int32_t colliding_count_ = 0;
  // Of the radii's bits as numbers, and of their squares. Together they give the exact variance.
  absl::int128 radius_sum_ = 0;
  absl::int128 radius_squares_ = 0;
  int32_t correction_capped_ = 0;
  int32_t privileged_ = 0;  // Agents that have a priority or push others.
  int32_t listeners_ = 0;
  int32_t selective_ = 0;  // Agents whose layer or mask may keep them from colliding.
  int32_t navigators_ = 0;
  int32_t followers_ = 0;
  int32_t pursuers_ = 0;
  int32_t wanderers_ = 0;
  int32_t holders_ = 0;
  int32_t vehicles_ = 0;
  int32_t sensors_ = 0;
  int32_t scaled_ = 0;
  int32_t teamed_ = 0;
  int32_t ordered_ = 0;
  absl::int128 total_speed_ = 0;  // Of those, in fixed point.
  // Squared radii in fixed point, whose sum no order of adding and removing can change.
  absl::flat_hash_map<uint64_t, absl::int128> area_sent_to_;
};

}  // namespace throng::internal
