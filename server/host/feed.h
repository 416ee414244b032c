#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "host/followed_agents.h"
#include "host/meters.h"
#include "host/tick_record.h"
#include "system/mutex.h"
#include "throng/v1/world.pb.h"
#include "world/limits.h"
#include "world/timeline.h"

namespace throng::server {

// One tick, as readers see it.
struct Publication {
  const State& state() const { return timeline.newest(); }

  Timeline timeline;
  v1::TickStats stats;
};

// The newest state, and the events that led to it from some earlier tick.
struct Updates {
  std::shared_ptr<const Publication> latest;
  std::vector<std::shared_ptr<const TickRecord>> records;
};

// Where a world's thread leaves its results for all other threads. The lock is held only to move
// pointers, so that no reader can hold up a tick.
class Feed {
 public:
  class Listener {
   public:
    virtual ~Listener() = default;
    // The status has changed.
    virtual void Wake() = 0;
  };

  struct Status {
    uint64_t tick;
    bool paused;
    absl::Status closed;  // The reason given to Close.
  };

  Feed(uint64_t epoch, Publication first, const ServerLimits& limits);

  // Takes the events that led to the first publication. Call it before any reader comes.
  absl::Status RestoreHistory(const v1::SavedHistory& saved);
  // The newest part, which is enough for streams that were open to resume.
  v1::SavedHistory SaveHistory() const;

  WorldMeters& meters() { return meters_; }
  uint64_t epoch() const { return epoch_; }
  std::shared_ptr<const Publication> Latest() const;
  Status status() const;
  size_t history_bytes() const;

  // Fails if the events after `tick` are no longer all kept, or with the reason for Close.
  absl::StatusOr<Updates> After(std::optional<uint64_t> tick) const;

  // Has the records of the coming ticks say where the agent was.
  void Follow(AgentId id) { followed_.Note(id, status().tick); }

  // Has them say what this vision, which has fog, saw.
  void Witness(const Vision& vision) { visions_->Note(vision, status().tick); }

  // Has the world keep a heading for every agent, from its next tick on.
  void WantHeadings() { wants_headings_ = true; }
  bool wants_headings() const { return wants_headings_; }

  // It is dropped when it expires.
  void AddListener(std::weak_ptr<Listener> listener);
  bool has_listeners();

  // `despawned` has the ids that were despawned on the way to this tick, in rising order, and
  // `teleported` likewise.
  void Publish(Publication publication, std::vector<AgentId> despawned,
               std::vector<AgentId> teleported = {});
  void SetPaused(bool paused);
  void Close(absl::Status reason);

  // Takes time for each listener, so it is not for the world's thread.
  void WakeListeners();

 private:
  void LocateAllBut(size_t newest);

  const uint64_t epoch_;
  const uint32_t max_ticks_;
  const uint32_t max_events_;
  FollowedAgents followed_;
  const std::shared_ptr<VisionsInUse> visions_ = std::make_shared<VisionsInUse>(max_ticks_);
  WorldMeters meters_;
  std::atomic<bool> wants_headings_ = false;

  mutable Mutex mutex_;
  std::shared_ptr<const Publication> latest_ ABSL_GUARDED_BY(mutex_);
  // Only ticks in which something happened.
  std::deque<std::shared_ptr<const TickRecord>> history_ ABSL_GUARDED_BY(mutex_);
  std::deque<std::shared_ptr<const TickRecord>> unlocated_ ABSL_GUARDED_BY(mutex_);
  size_t event_count_ ABSL_GUARDED_BY(mutex_) = 0;
  uint64_t complete_after_ ABSL_GUARDED_BY(mutex_);  // The history has every event after this tick.
  bool paused_ ABSL_GUARDED_BY(mutex_) = false;
  absl::Status closed_ ABSL_GUARDED_BY(mutex_);

  Mutex listeners_mutex_;
  std::vector<std::weak_ptr<Listener>> listeners_ ABSL_GUARDED_BY(listeners_mutex_);
};

}  // namespace throng::server
