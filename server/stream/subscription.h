#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "absl/status/statusor.h"
#include "host/feed.h"
#include "stream/frame_encoder.h"
#include "throng/v1/simulation_service.pb.h"

namespace throng::server {

// Decides what one stream is sent next. It queues nothing: whenever the reader is ready, it gets
// the newest state and the events that it has not had.
class Subscription {
 public:
  static absl::StatusOr<std::unique_ptr<Subscription>> Open(const v1::Open& request,
                                                            std::shared_ptr<Feed> feed,
                                                            const v1::WorldConfig& config);

  // Any thread may call these two.
  absl::Status SetView(const v1::View& view);
  absl::Status Acknowledge(uint64_t sequence);

  // Empty if there is nothing to send now. An error ends the stream. One thread at a time.
  absl::StatusOr<std::optional<v1::Frame>> NextChunk();

 private:
  Subscription(std::shared_ptr<Feed> feed, v1::WorldConfig config, uint32_t window)
      : feed_(std::move(feed)), config_(std::move(config)), window_(window) {}

  absl::Status BeginFrame();
  void DiffObstacles(const State& state, FrameEncoder::Contents& contents);

  const std::shared_ptr<Feed> feed_;
  const v1::WorldConfig config_;
  const uint32_t window_;

  std::mutex mutex_;
  ColumnSet columns_;
  bool view_changed_ = false;
  uint64_t sent_ = 0;
  uint64_t acknowledged_ = 0;

  std::optional<uint64_t> last_tick_;
  ObstacleList obstacles_sent_;
  std::optional<FrameEncoder> encoder_;
};

}  // namespace throng::server
