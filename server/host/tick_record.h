#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "host/height_range.h"
#include "host/visions_in_use.h"
#include "host/witnesses.h"
#include "throng/state.h"
#include "throng/v1/snapshot.pb.h"
#include "world/timeline.h"

namespace throng::server {

using IdList = std::shared_ptr<const std::vector<AgentId>>;

// What happened in one tick, and where. It outlives the states, so that a reader who has skipped
// them can still tell which events were in its view.
class TickRecord {
 public:
  // The lists are in rising order. `followed` has the agents that views move with.
  TickRecord(const Timeline& before, const Timeline& after, std::vector<AgentId> despawned,
             std::vector<AgentId> teleported, IdList followed,
             std::shared_ptr<VisionsInUse> visions);

  static absl::StatusOr<std::shared_ptr<const TickRecord>> Restore(const v1::SavedTick& saved);
  void Save(v1::SavedTick& saved) const;

  uint64_t tick() const { return tick_; }
  std::span<const Event> events() const { return events_; }
  std::span<const AgentId> despawned() const { return despawned_; }
  // They are not saved, since a stream that resumes starts with no positions.
  std::span<const AgentId> teleported() const { return teleported_; }

  const std::vector<AgentId>& followed() const { return *followed_; }

  // Its memory, counted in events.
  size_t weight() const {
    return events_.size() + despawned_.size() + followed_->size() / 4 + teleported_.size() / 8;
  }

  // Looks up the places, and lets go of the states. It is too slow for the world's thread.
  void Locate() const;

  bool Follows(AgentId id) const;
  // Of an agent that it follows; empty if that was gone or inactive.
  std::optional<Place> PlaceOf(AgentId id) const;

  // What has an agent on `layers` and at `heights` that touches `region`, in rising order: indexes
  // into the events, and from their count on, into the despawned.
  std::vector<uint32_t> Select(const Region& region, HeightRange heights, uint32_t layers) const;

  // The event at this index as the audience may know it, if at all. `newest` is the newest state.
  std::optional<Event> EventFor(const Audience& audience, size_t index, const State& newest) const;
  // Whether the audience saw the despawned agent at this index until it went.
  bool SawDespawn(const Audience& audience, size_t index) const;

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
  // An agent that has gone is where it was last seen, even if its id has been taken again.
  Witnesses::Party PartyOf(AgentId id, bool parting) const;
  void FindWitnesses() const;

  const uint64_t tick_;
  const std::vector<Event> events_;
  const std::vector<AgentId> despawned_;
  const std::vector<AgentId> teleported_;
  const IdList followed_;
  const std::shared_ptr<VisionsInUse> visions_;

  mutable std::once_flag located_;
  mutable std::optional<State> before_;
  mutable std::optional<State> after_;
  mutable std::shared_ptr<const SightCache> sights_before_;
  mutable std::shared_ptr<const SightCache> sights_after_;
  mutable Witnesses witnesses_;  // Of two parties for each item: its agent and its other.
  mutable std::vector<std::optional<Place>> places_;  // Of the followed.
  mutable float largest_radius_ = 0;
  mutable std::once_flag sorted_;
  mutable std::vector<Site> sites_;  // By x, once any view has asked.
};

}  // namespace throng::server
