#include "stream/shared_view.h"

#include <cmath>

#include "throng/internal/prefetch.h"

namespace throng::server {
namespace {

// A step has run since a reader's last frame, so nothing of that is still in the cache.
void Prefetch(const Cursor& cursor) {
  if (cursor.baseline != nullptr) internal::Prefetch(std::span(cursor.baseline->ids));
  if (cursor.trend == nullptr) return;
  internal::Prefetch(std::span(cursor.trend->timings));
  internal::Prefetch(std::span(cursor.trend->numbers));
}

}  // namespace

SharedView::SharedView(std::shared_ptr<Feed> feed, const ViewSpec& spec, uint32_t max_agents,
                       uint32_t phase)
    : feed_(std::move(feed)), spec_(spec), max_agents_(max_agents), phase_(phase) {}

absl::Status SharedView::CheckSize() const {
  const std::shared_ptr<const Publication> latest = feed_->Latest();
  if (latest->state().active_count() <= max_agents_) return absl::OkStatus();
  return Baseline::Take(spec_, latest->timeline, nullptr, max_agents_).status();
}

double SharedView::FramesDue(uint64_t last, uint64_t now) const {
  // The offset keeps a tick that is exactly due from being rounded to just before.
  const auto frames_until = [&](uint64_t tick) {
    return std::floor((static_cast<double>(tick + phase_) + 1e-3) * spec_.frames_per_tick);
  };
  return frames_until(now) - frames_until(last);
}

absl::StatusOr<std::shared_ptr<const SharedView::Frame>> SharedView::FrameAfter(
    const Cursor& cursor) {
  const MutexLock lock(mutex_);
  if (spec_.follows != 0) feed_->Follow(spec_.follows);
  if (spec_.vision && spec_.vision->fog) feed_->Witness(*spec_.vision);
  const absl::StatusOr<Updates> updates = feed_->After(cursor.tick);
  if (!updates.ok()) return updates.status();
  const State& state = updates->latest->state();
  if (baseline_ == nullptr || baseline_->tick != state.tick()) {
    Prefetch(cursor);
    const Time start = RealTime();
    const Baseline* previous = baseline_ != nullptr ? baseline_.get() : cursor.baseline.get();
    absl::StatusOr<Baseline> baseline =
        Baseline::Take(spec_, updates->latest->timeline, previous, max_agents_);
    if (!baseline.ok()) return baseline.status();
    baseline_ = std::make_shared<const Baseline>(*std::move(baseline));
    search_time_ = RealTime() - start;
    frames_.clear();
  }
  for (const auto& [from, frame] : frames_) {
    if (from == cursor) return frame;
  }
  // Readers are rarely at more places than this, and a paused world must not collect them.
  constexpr size_t kMostFrames = 4;
  if (frames_.size() == kMostFrames) frames_.pop_back();
  Frame frame{.reached = {baseline_, state.tick()}, .search_time = search_time_};
  frame.chunks = EncodeFrame(feed_->epoch(), spec_, *updates, cursor, frame.reached);
  // With nobody deferred, a trend depends only on the last two baselines. So readers that have had
  // the same two frames share their next, however they came to them.
  for (const auto& [from, other] : frames_) {
    if (spec_.frame_bytes == 0 && from.baseline == cursor.baseline && cursor.baseline != nullptr &&
        (cursor.trend == nullptr || (cursor.trend->current && from.trend->current)))
      frame.reached.trend = other->reached.trend;
  }
  return frames_.emplace_back(cursor, std::make_shared<const Frame>(std::move(frame))).second;
}

std::shared_ptr<SharedView> ViewTable::Get(const std::shared_ptr<Feed>& feed,
                                           const ViewSpec& spec) {
  const MutexLock lock(mutex_);
  if (views_.size() >= next_sweep_) {
    absl::erase_if(views_, [](const auto& entry) { return entry.second.expired(); });
    next_sweep_ = 2 * views_.size() + 16;
  }
  std::weak_ptr<SharedView>& entry = views_[{feed.get(), spec}];
  std::shared_ptr<SharedView> view = entry.lock();
  if (view == nullptr) {
    // Views with a low frame rate take turns, so that their frames do not all fall on one tick.
    entry = view = std::make_shared<SharedView>(feed, spec, max_agents_, next_phase_++);
  }
  return view;
}

}  // namespace throng::server
