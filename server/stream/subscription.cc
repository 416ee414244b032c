#include "stream/subscription.h"

#include "absl/strings/str_format.h"
#include "throng/proto/errors.h"

namespace throng::server {

absl::StatusOr<std::unique_ptr<Subscription>> Subscription::Open(const v1::Open& request,
                                                                 std::shared_ptr<Feed> feed,
                                                                 const v1::WorldConfig& config) {
  if (request.has_resume() && request.resume().epoch() != feed->epoch()) {
    return absl::FailedPreconditionError(absl::StrFormat(
        "resume.epoch is %d, but the world's is %d: this is another history, so start afresh",
        request.resume().epoch(), feed->epoch()));
  }
  std::unique_ptr<Subscription> subscription(
      new Subscription(std::move(feed), config, request.frame_window()));
  THRONG_RETURN_IF_ERROR(subscription->SetView(request.view()));
  if (request.has_resume()) subscription->last_tick_ = request.resume().after_tick();
  return subscription;
}

absl::Status Subscription::SetView(const v1::View& view) {
  const absl::StatusOr<ColumnSet> columns = ColumnSet::For(view, config_);
  if (!columns.ok()) return columns.status();
  const std::lock_guard lock(mutex_);
  columns_ = *columns;
  view_changed_ = true;
  return absl::OkStatus();
}

absl::Status Subscription::Acknowledge(uint64_t sequence) {
  const std::lock_guard lock(mutex_);
  if (sequence > sent_) {
    return absl::InvalidArgumentError(
        absl::StrFormat("acknowledge is %d, but the last frame sent is %d", sequence, sent_));
  }
  acknowledged_ = std::max(acknowledged_, sequence);
  return absl::OkStatus();
}

absl::StatusOr<std::optional<v1::Frame>> Subscription::NextChunk() {
  if (!encoder_) THRONG_RETURN_IF_ERROR(BeginFrame());
  if (!encoder_) return std::nullopt;
  v1::Frame chunk = encoder_->NextChunk();
  if (chunk.last_chunk()) encoder_.reset();
  return chunk;
}

absl::Status Subscription::BeginFrame() {
  std::unique_lock lock(mutex_);
  if (window_ != 0 && sent_ - acknowledged_ >= window_) return feed_->After(std::nullopt).status();
  absl::StatusOr<News> news = feed_->After(last_tick_);
  if (!news.ok()) return news.status();
  const State state = news->latest->state;
  if (!std::exchange(view_changed_, false) && state.tick() == last_tick_) return absl::OkStatus();
  FrameEncoder::Contents contents{.epoch = feed_->epoch(),
                                  .sequence = ++sent_,
                                  .news = *std::move(news),
                                  .columns = columns_,
                                  .list_touching_pairs = !last_tick_.has_value()};
  lock.unlock();
  DiffObstacles(state, contents);
  last_tick_ = state.tick();
  encoder_.emplace(std::move(contents));
  return absl::OkStatus();
}

void Subscription::DiffObstacles(const State& state, FrameEncoder::Contents& contents) {
  const ObstacleList before = std::exchange(obstacles_sent_, state.obstacles());
  if (before == obstacles_sent_) return;
  size_t old = 0;
  const size_t old_count = before != nullptr ? before->size() : 0;
  for (const std::shared_ptr<const Obstacle>& obstacle : *obstacles_sent_) {
    while (old < old_count && (*before)[old]->id < obstacle->id) {
      contents.removed_obstacles.push_back((*before)[old++]->id);
    }
    const bool known = old < old_count && (*before)[old]->id == obstacle->id;
    if (!known || (*before)[old] != obstacle) contents.obstacles.push_back(obstacle);
    old += known;
  }
  while (old < old_count) contents.removed_obstacles.push_back((*before)[old++]->id);
}

}  // namespace throng::server
