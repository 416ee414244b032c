#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "throng/state.h"
#include "throng/v1/world.pb.h"
#include "world/limits.h"

namespace throng::server {

// One tick, as readers see it.
struct Publication {
  State state;
  v1::TickStats stats;
};

struct TickEvents {
  uint64_t tick;
  std::vector<Event> events;
};

// The newest state, and the events that led to it from some earlier tick.
struct News {
  std::shared_ptr<const Publication> latest;
  std::vector<std::shared_ptr<const TickEvents>> events;
};

// Where a world's thread leaves its results for all other threads. The lock is held only to move
// pointers, so that no reader can hold up a tick.
class Feed {
 public:
  class Listener {
   public:
    virtual ~Listener() = default;
    // There is a new tick, or the feed has closed.
    virtual void Wake() = 0;
  };

  Feed(uint64_t epoch, Publication first, const ServerLimits& limits);

  uint64_t epoch() const { return epoch_; }
  std::shared_ptr<const Publication> Latest() const;

  // Fails if the events after `tick` are no longer all kept, or with the reason for Close.
  absl::StatusOr<News> After(std::optional<uint64_t> tick) const;

  // It is dropped when it expires.
  void AddListener(std::weak_ptr<Listener> listener);

  void Publish(Publication publication);
  void Close(absl::Status reason);

  // Takes time for each listener, so it is not for the world's thread.
  void WakeListeners();

 private:
  const uint64_t epoch_;
  const uint32_t max_ticks_;
  const uint32_t max_events_;

  mutable std::mutex mutex_;
  std::shared_ptr<const Publication> latest_;
  std::deque<std::shared_ptr<const TickEvents>> history_;  // Only ticks that had events.
  size_t event_count_ = 0;
  uint64_t complete_after_;  // The history has every event after this tick.
  absl::Status closed_;

  std::mutex listeners_mutex_;
  std::vector<std::weak_ptr<Listener>> listeners_;
};

}  // namespace throng::server
