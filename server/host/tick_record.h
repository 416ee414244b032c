#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "host/height_range.h"
#include "throng/state.h"
#include "throng/v1/snapshot.pb.h"

namespace throng::server {

using IdList = std::shared_ptr<const std::vector<AgentId>>;

// What happened in one tick, and where. It outlives the states, so that a reader who has skipped
// them can still tell which events were in its view.
class TickRecord {
 public:
  // Both lists are in rising order. `followed` has the agents that views move with.
  TickRecord(State before, State after, std::vector<AgentId> despawned, IdList followed);

  static absl::StatusOr<std::shared_ptr<const TickRecord>> Restore(const v1::SavedTick& saved);
  void Save(v1::SavedTick& saved) const;

  uint64_t tick() const { return tick_; }
  std::span<const Event> events() const { return events_; }
  std::span<const AgentId> despawned() const { return despawned_; }

  const std::vector<AgentId>& followed() const { return *followed_; }

  // Its memory, counted in events.
  size_t weight() const { return events_.size() + despawned_.size() + followed_->size() / 4; }

  // Looks up the places, and lets go of the states. It is too slow for the world's thread.
  void Locate() const;

  bool Follows(AgentId id) const;
  // Of an agent that it follows; empty if that was gone or inactive.
  std::optional<Place> PlaceOf(AgentId id) const;

  // What has an agent on `layers` and at `heights` that touches `region`, in rising order: indexes
  // into the events, and from their count on, into the despawned.
  std::vector<uint32_t> Select(const Region& region, HeightRange heights, uint32_t layers) const;

 private:
  struct Site {
    Vec2 position;
    float radius;
    uint32_t layer;
    uint32_t item;
    float z;
  };

  explicit TickRecord(const v1::SavedTick& saved);

  void Sort() const;

  const uint64_t tick_;
  const std::vector<Event> events_;
  const std::vector<AgentId> despawned_;
  const IdList followed_;

  mutable std::once_flag located_;
  mutable std::optional<State> before_;
  mutable std::optional<State> after_;
  mutable std::vector<std::optional<Place>> places_;  // Of the followed.
  mutable float largest_radius_ = 0;
  mutable std::once_flag sorted_;
  mutable std::vector<Site> sites_;  // By x, once any view has asked.
};

}  // namespace throng::server
