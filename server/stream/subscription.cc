#include "stream/subscription.h"

#include "absl/strings/str_format.h"
#include "throng/proto/errors.h"

namespace throng::server {
namespace {

// A frame that takes this long is heavy. So is one past either size, which would take about as
// long.
constexpr std::chrono::milliseconds kHeavyTime{1};
constexpr size_t kHeavyAgents = 10'000;
constexpr size_t kHeavyBytes = 128 << 10;

}  // namespace

absl::StatusOr<std::unique_ptr<Subscription>> Subscription::Open(const v1::Open& request,
                                                                 ViewTable& views,
                                                                 std::shared_ptr<Feed> feed,
                                                                 const v1::WorldConfig& config) {
  if (request.has_resume() && request.resume().epoch() != feed->epoch()) {
    return absl::FailedPreconditionError(absl::StrFormat(
        "resume.epoch is %d, but the world's is %d: this is another history, so start afresh",
        request.resume().epoch(), feed->epoch()));
  }
  std::unique_ptr<Subscription> subscription(
      new Subscription(views, std::move(feed), config, request.frame_window()));
  THRONG_RETURN_IF_ERROR(subscription->SetView(request.view()).status());
  const MutexLock lock(subscription->mutex_);
  if (request.has_resume()) subscription->cursor_.tick = request.resume().after_tick();
  return subscription;
}

absl::StatusOr<v1::ViewResult> Subscription::SetView(const v1::View& view) {
  const absl::StatusOr<ViewSpec> spec = ViewSpec::For(view, config_);
  if (!spec.ok()) return spec.status();
  std::shared_ptr<SharedView> shared = views_.Get(feed_, *spec);
  THRONG_RETURN_IF_ERROR(shared->CheckSize());
  if (spec->format.columns.Has(v1::COLUMN_HEADING)) feed_->WantHeadings();
  const MutexLock lock(mutex_);
  view_.swap(shared);
  view_changed_ = true;
  v1::ViewResult result;
  result.set_sequence(sent_ + 1);
  return result;
}

absl::Status Subscription::Acknowledge(uint64_t sequence) {
  const MutexLock lock(mutex_);
  if (sequence > sent_) {
    return absl::InvalidArgumentError(
        absl::StrFormat("acknowledge is %d, but the last frame sent is %d", sequence, sent_));
  }
  acknowledged_ = std::max(acknowledged_, sequence);
  return absl::OkStatus();
}

bool Subscription::FrameIsDue(const Feed::Status& feed) const {
  if (window_ != 0 && sent_ - acknowledged_ >= window_) return false;
  if (view_changed_) return true;
  return feed.tick > cursor_.tick &&
         (feed.paused || view_->FramesDue(*cursor_.tick, feed.tick) > 0);
}

Subscription::Work Subscription::Pending() const {
  const Feed::Status feed = feed_->status();
  const MutexLock lock(mutex_);
  if (frame_ != nullptr || !feed.closed.ok()) return Work::kLight;
  if (!FrameIsDue(feed)) return Work::kNone;
  return heavy_ || view_changed_ ? Work::kHeavy : Work::kLight;
}

absl::StatusOr<std::optional<Chunk>> Subscription::NextChunk() {
  const Feed::Status feed = feed_->status();
  MutexLock lock(mutex_);
  if (frame_ == nullptr) {
    THRONG_RETURN_IF_ERROR(feed.closed);
    if (!FrameIsDue(feed)) return std::nullopt;
    view_changed_ = false;
    ++sent_;
    const std::shared_ptr<SharedView> view = view_;
    const Cursor from = cursor_;
    lock.Unlock();
    auto frame = view->FrameAfter(from);
    if (!frame.ok()) return frame.status();
    lock.Lock();
    frame_ = *std::move(frame);
    feed_->meters().frames.Increment();
    if (cursor_.baseline != nullptr) {
      feed_->meters().skipped_frames.Increment(
          std::max(view->FramesDue(*cursor_.tick, *frame_->reached.tick) - 1, 0.0));
    }
    cursor_ = frame_->reached;
    heavy_ = frame_->search_time > kHeavyTime || cursor_.baseline->ids.size() > kHeavyAgents ||
             frame_->chunks[0].size() > kHeavyBytes;
    next_chunk_ = 0;
  }
  Chunk chunk{{frame_, &frame_->chunks[next_chunk_]}, sent_};
  feed_->meters().frame_bytes.Increment(static_cast<double>(chunk.bytes->size()));
  if (++next_chunk_ == frame_->chunks.size()) frame_ = nullptr;
  return chunk;
}

}  // namespace throng::server
