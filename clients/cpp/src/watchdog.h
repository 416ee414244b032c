#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>

#include "absl/status/status.h"
#include "absl/synchronization/mutex.h"
#include "grpcpp/alarm.h"

namespace throng::client {

// Cancels a stream whose reader has waited three heartbeat periods for a message. It starts with
// the first heartbeat, since an older server sends none. It must not outlive the stream.
class Watchdog {
 public:
  Watchdog(std::function<void()> cancel, double period_seconds)
      : state_(std::make_shared<State>()) {
    const absl::MutexLock lock(&state_->mutex);
    state_->cancel = std::move(cancel);
    state_->period = std::chrono::duration<double>(period_seconds);
  }
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog() {
    const absl::MutexLock lock(&state_->mutex);
    state_->cancel = nullptr;
  }

  // Only the time between these two counts, so a reader that is busy elsewhere blames nobody.
  void Waiting() {
    const absl::MutexLock lock(&state_->mutex);
    state_->silent_periods = 0;
  }
  void Heard(bool heartbeat) {
    const absl::MutexLock lock(&state_->mutex);
    state_->silent_periods.reset();
    if (heartbeat && !state_->alarm) SetAlarm(state_);
  }

  // UNAVAILABLE if it has cancelled the stream.
  absl::Status verdict() const {
    const absl::MutexLock lock(&state_->mutex);
    return state_->verdict;
  }

 private:
  static constexpr int kMostSilentPeriods = 3;

  struct State {
    absl::Mutex mutex;
    std::function<void()> cancel ABSL_GUARDED_BY(mutex);
    std::chrono::duration<double> period ABSL_GUARDED_BY(mutex){};
    std::optional<int> silent_periods ABSL_GUARDED_BY(mutex);
    std::optional<grpc::Alarm> alarm ABSL_GUARDED_BY(mutex);
    absl::Status verdict ABSL_GUARDED_BY(mutex);
  };

  static void SetAlarm(const std::shared_ptr<State>& state)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(state->mutex) {
    using Clock = std::chrono::system_clock;
    const Clock::time_point next =
        Clock::now() + std::chrono::duration_cast<Clock::duration>(state->period);
    state->alarm.emplace().Set(next, [weak = std::weak_ptr(state)](bool due) {
      if (const auto alive = weak.lock(); due && alive != nullptr) OnAlarm(alive);
    });
  }

  static void OnAlarm(const std::shared_ptr<State>& state) {
    const absl::MutexLock lock(&state->mutex);
    if (state->cancel == nullptr) return;
    if (state->silent_periods) ++*state->silent_periods;
    if (state->silent_periods.value_or(0) <= kMostSilentPeriods) return SetAlarm(state);
    state->verdict = absl::UnavailableError("the server has stopped sending heartbeats");
    state->cancel();
  }

  const std::shared_ptr<State> state_;
};

}  // namespace throng::client
