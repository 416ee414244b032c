#include "host/feed.h"

#include <algorithm>
#include <utility>

namespace throng::server {

Feed::Feed(uint64_t epoch, Publication first, const ServerLimits& limits)
    : epoch_(epoch),
      max_ticks_(limits.max_history_ticks),
      max_events_(limits.max_history_events),
      followed_(limits.max_history_ticks, 2 * size_t{limits.max_streams}),
      latest_(std::make_shared<const Publication>(std::move(first))),
      complete_after_(latest_->state().tick()) {}

absl::Status Feed::RestoreHistory(const v1::SavedHistory& saved) {
  const MutexLock lock(mutex_);
  const uint64_t tick = latest_->state().tick();
  uint64_t last = saved.complete_after();
  for (const v1::SavedTick& saved_tick : saved.ticks()) {
    absl::StatusOr<std::shared_ptr<const TickRecord>> record = TickRecord::Restore(saved_tick);
    if (!record.ok()) return record.status();
    if (std::exchange(last, saved_tick.tick()) >= saved_tick.tick()) last = UINT64_MAX;
    if (last > tick) break;
    event_count_ += (*record)->weight();
    history_.push_back(*std::move(record));
  }
  if (last > tick) return absl::DataLossError("the saved events are out of order");
  complete_after_ = saved.complete_after();
  if (!history_.empty()) {
    for (const AgentId id : history_.back()->followed()) followed_.Note(id, tick);
    for (const v1::SavedSight& sight : saved.ticks().rbegin()->sights())
      visions_->Note(*Vision::For(sight.vision()), tick);
  }
  return absl::OkStatus();
}

v1::SavedHistory Feed::SaveHistory() const {
  // About 10 MB, which a shutdown or a move does not wait long for.
  constexpr size_t kMostEvents = 200'000;
  MutexLock lock(mutex_);
  auto first = history_.end();
  for (size_t events = 0; first != history_.begin() && events < kMostEvents;)
    events += (*--first)->weight();
  v1::SavedHistory saved;
  saved.set_complete_after(first == history_.begin() ? complete_after_ : first[-1]->tick());
  const std::vector<std::shared_ptr<const TickRecord>> records(first, history_.end());
  lock.Unlock();
  for (const auto& record : records) record->Save(*saved.add_ticks());
  return saved;
}

std::shared_ptr<const Publication> Feed::Latest() const {
  const MutexLock lock(mutex_);
  return latest_;
}

Feed::Status Feed::status() const {
  const MutexLock lock(mutex_);
  return {latest_->state().tick(), paused_, closed_};
}

size_t Feed::history_bytes() const {
  // An event, and where its two agents were.
  constexpr size_t kEventBytes = 64;
  const MutexLock lock(mutex_);
  return event_count_ * kEventBytes;
}

absl::StatusOr<Updates> Feed::After(std::optional<uint64_t> tick) const {
  const MutexLock lock(mutex_);
  if (!closed_.ok()) return closed_;
  if (!tick) return Updates{latest_};
  if (*tick < complete_after_ || *tick > latest_->state().tick()) {
    return absl::OutOfRangeError(absl::StrFormat(
        "the events after tick %d are needed, but the world has those after tick %d, up to %d "
        "(max_history_ticks is %d, max_history_events is %d)",
        *tick, complete_after_, latest_->state().tick(), max_ticks_, max_events_));
  }
  const auto first =
      std::partition_point(history_.begin(), history_.end(),
                           [&](const auto& record) { return record->tick() <= *tick; });
  return Updates{latest_, {first, history_.end()}};
}

void Feed::Publish(Publication publication, std::vector<AgentId> despawned,
                   std::vector<AgentId> teleported) {
  const State& state = publication.state();
  const uint64_t tick = state.tick();
  std::shared_ptr<const TickRecord> record;
  if (!state.events().empty() || !despawned.empty() || !teleported.empty()) {
    record = std::make_shared<const TickRecord>(Latest()->timeline, publication.timeline,
                                                std::move(despawned), std::move(teleported),
                                                followed_.At(tick), visions_);
  }
  // Swapped with the old one, which is then freed outside the lock.
  auto published = std::make_shared<const Publication>(std::move(publication));
  {
    const MutexLock lock(mutex_);
    latest_.swap(published);
    if (record != nullptr) {
      event_count_ += record->weight();
      history_.push_back(record);
      unlocated_.push_back(record);
    }
    // The newest tick stays whatever its size, so that a reader who keeps up never fails.
    while (!history_.empty() && history_.front()->tick() < tick &&
           (event_count_ > max_events_ || tick - history_.front()->tick() >= max_ticks_)) {
      complete_after_ = history_.front()->tick();
      event_count_ -= history_.front()->weight();
      history_.pop_front();
    }
  }
  // Each holds states until it is located, so a world that outruns the pool must do that itself.
  LocateAllBut(2);
}

void Feed::LocateAllBut(size_t newest) {
  for (;;) {
    MutexLock lock(mutex_);
    if (unlocated_.size() <= newest) return;
    const std::shared_ptr<const TickRecord> record = std::move(unlocated_.front());
    unlocated_.pop_front();
    lock.Unlock();
    record->Locate();
  }
}

void Feed::SetPaused(bool paused) {
  const MutexLock lock(mutex_);
  paused_ = paused;
}

void Feed::Close(absl::Status reason) {
  const MutexLock lock(mutex_);
  closed_ = std::move(reason);
}

void Feed::AddListener(std::weak_ptr<Listener> listener) {
  const MutexLock lock(listeners_mutex_);
  // A world that never ticks would otherwise keep an entry for every stream that it has had.
  if (listeners_.size() == listeners_.capacity()) {
    std::erase_if(listeners_, [](const auto& old) { return old.expired(); });
  }
  listeners_.push_back(std::move(listener));
}

bool Feed::has_listeners() {
  const MutexLock lock(listeners_mutex_);
  return !std::ranges::all_of(listeners_, &std::weak_ptr<Listener>::expired);
}

void Feed::WakeListeners() {
  LocateAllBut(0);
  std::vector<std::shared_ptr<Listener>> alive;
  {
    const MutexLock lock(listeners_mutex_);
    for (const std::weak_ptr<Listener>& listener : listeners_) {
      if (auto held = listener.lock()) alive.push_back(std::move(held));
    }
  }
  for (const std::shared_ptr<Listener>& listener : alive) listener->Wake();
}

}  // namespace throng::server
