#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "host/feed.h"
#include "stream/frame_encoder.h"
#include "system/clock.h"
#include "system/mutex.h"

namespace throng::server {

// One view of one world, for all the streams that ask for it. They all get the same baseline of a
// tick, so those that had the same frame before get the same bytes next, encoded once.
class SharedView {
 public:
  struct Frame {
    EncodedFrame chunks;
    Cursor reached;
    // To find who is in view. A view that holds few agents may have had to look at many.
    Duration search_time{};
  };

  // `phase` shifts the ticks at which frames are due.
  SharedView(std::shared_ptr<Feed> feed, const ViewSpec& spec, uint32_t max_agents, uint32_t phase);

  // Fails if it now holds too many agents.
  absl::Status CheckSize() const;

  // How many frames the frame rate allows after tick `last`, up to tick `now`.
  double FramesDue(uint64_t last, uint64_t now) const;

  // Of the newest tick.
  absl::StatusOr<std::shared_ptr<const Frame>> FrameAfter(const Cursor& cursor);

  const ViewSpec& spec() const { return spec_; }

 private:
  const std::shared_ptr<Feed> feed_;
  const ViewSpec spec_;
  const uint32_t max_agents_;
  const uint32_t phase_;

  Mutex mutex_;
  std::shared_ptr<const Baseline> baseline_ ABSL_GUARDED_BY(mutex_);
  Duration search_time_ ABSL_GUARDED_BY(mutex_){};
  std::vector<std::pair<Cursor, std::shared_ptr<const Frame>>> frames_
      ABSL_GUARDED_BY(mutex_);  // That lead to it.
};

// The views that are in use on a server. Any thread may call it.
class ViewTable {
 public:
  explicit ViewTable(uint32_t max_agents) : max_agents_(max_agents) {}

  std::shared_ptr<SharedView> Get(const std::shared_ptr<Feed>& feed, const ViewSpec& spec);

 private:
  const uint32_t max_agents_;

  Mutex mutex_;
  absl::flat_hash_map<std::pair<const Feed*, ViewSpec>, std::weak_ptr<SharedView>> views_
      ABSL_GUARDED_BY(mutex_);
  size_t next_sweep_ ABSL_GUARDED_BY(mutex_) = 0;
  uint32_t next_phase_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace throng::server
