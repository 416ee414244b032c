#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "absl/container/flat_hash_map.h"
#include "throng/simulation.h"
#include "throng/v1/snapshot.pb.h"
#include "world/target_sight.h"
#include "world/timeline.h"

namespace throng::server {

// The inputs and orders that end by themselves: an input when its time is up, and an order when its
// target is out of sight. They go by ticks and states alone, so a replay ends them at the same
// ticks.
//
// What batches change is kept apart until the step. A snapshot has those batches, and applies them
// again.
class Leases {
 public:
  // An input lasts for `input_ticks`, or with 0, for ever.
  explicit Leases(uint64_t input_ticks) : input_ticks_(input_ticks) {}

  absl::Status Restore(const v1::SavedWorld& saved);
  void Save(v1::SavedWorld& saved) const;

  // Takes note of a desired velocity. False if it must not be set now, since it ends a tap.
  bool TakeInput(AgentId id, Vec2 velocity, bool keep_taps, const State& last);
  // The agent has been told to follow or pursue `target`. `witness` is a lookout that may see it.
  void Watch(AgentId id, AgentId target, std::shared_ptr<const TargetSight> sight, AgentId witness);
  // It has any other order now, or is gone.
  void End(AgentId id);
  // The same, but a pursuit goes on.
  void EndInput(AgentId id);
  // The agent can no longer be followed by the teams with these bits.
  void Vanish(AgentId id, uint64_t from_teams);

  // Whether its order lasts only while its target is seen.
  bool IsWatching(AgentId id) const;

  // Call it just before a step.
  void EndDue(const Timeline& timeline, Simulation& simulation);
  // Call it once that step has been taken.
  void Commit();

 private:
  struct Lease {
    uint64_t value = 0;  // The target, or without `sight`, the tick at which the input expires.
    std::shared_ptr<const TargetSight> sight;
    AgentId witness = 0;    // The lookout to ask first, which changes no result.
    bool is_press = false;  // The input is to start the agent in the coming step.
  };

  static constexpr uint64_t kNever = UINT64_MAX;

  // Null if there is none.
  const Lease* Find(AgentId id) const;
  bool WouldRest(AgentId id, const State& last) const;

  uint64_t input_ticks_;
  absl::flat_hash_map<AgentId, Lease> leases_;
  // Since the last step.
  absl::flat_hash_map<AgentId, std::optional<Lease>> changes_;
  absl::flat_hash_map<AgentId, uint64_t> vanished_;
};

}  // namespace throng::server
