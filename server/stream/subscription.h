#pragma once

#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "host/feed.h"
#include "stream/shared_view.h"
#include "system/mutex.h"
#include "throng/v1/simulation_service.pb.h"

namespace throng::server {

// One message of a stream: a serialised v1::Frame, to be sent with `sequence` added.
struct Chunk {
  std::shared_ptr<const std::string> bytes;
  uint64_t sequence;
};

// Decides what one stream is sent next. It queues nothing: whenever the reader is ready, it gets
// the newest state and the events that it has not had. Any thread may call it, but only one at a
// time may be in NextChunk.
class Subscription {
 public:
  enum class Work : uint8_t { kNone, kLight, kHeavy };

  static absl::StatusOr<std::unique_ptr<Subscription>> Open(const v1::Open& request,
                                                            ViewTable& views,
                                                            std::shared_ptr<Feed> feed,
                                                            const v1::WorldConfig& config);

  absl::StatusOr<v1::ViewResult> SetView(const v1::View& view);
  absl::Status Acknowledge(uint64_t sequence);

  // Whether its world has stopped, so that the stream is about to end.
  bool is_closed() const { return !feed_->status().closed.ok(); }

  // What NextChunk would have to do.
  Work Pending() const;

  // Empty if there is nothing to send now. An error ends the stream.
  absl::StatusOr<std::optional<Chunk>> NextChunk();

 private:
  Subscription(ViewTable& views, std::shared_ptr<Feed> feed, v1::WorldConfig config,
               uint32_t window)
      : views_(views), feed_(std::move(feed)), config_(std::move(config)), window_(window) {}

  bool FrameIsDue(const Feed::Status& feed) const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  ViewTable& views_;
  const std::shared_ptr<Feed> feed_;
  const v1::WorldConfig config_;
  const uint32_t window_;

  mutable Mutex mutex_;
  std::shared_ptr<SharedView> view_ ABSL_GUARDED_BY(mutex_);
  bool view_changed_ ABSL_GUARDED_BY(mutex_) = false;
  uint64_t sent_ ABSL_GUARDED_BY(mutex_) = 0;
  uint64_t acknowledged_ ABSL_GUARDED_BY(mutex_) = 0;
  Cursor cursor_ ABSL_GUARDED_BY(mutex_);
  std::shared_ptr<const SharedView::Frame> frame_
      ABSL_GUARDED_BY(mutex_);  // Until its last chunk is taken.
  size_t next_chunk_ ABSL_GUARDED_BY(mutex_) = 0;
  bool heavy_ ABSL_GUARDED_BY(mutex_) = true;  // Going by the last frame.
};

}  // namespace throng::server
