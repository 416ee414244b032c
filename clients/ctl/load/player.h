#pragma once

#include <chrono>
#include <deque>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "load/arena.h"
#include "load/event_audit.h"
#include "load/load.h"
#include "load/report.h"
#include "throng/client/mirror.h"

namespace throng::ctl {

using Time = std::chrono::steady_clock::time_point;

// One client of a load test. It steers its agent, shoots, and mirrors what is round it.
class Player {
 public:
  Player(uint64_t agent, const Arena& arena, const LoadOptions& options, EventAudit& audit);

  absl::Status Join(const client::Client& client, const std::string& world);

  // Frames and inputs count from `from` until `to`.
  void Measure(Time from, Time to);

  // Neither waits. Latency counts from `due`, so a sender that falls behind hides nothing.
  void Steer(Time due);
  void Shoot(Time due);

  // Waits until every input has shown, or `deadline`, and adds its figures.
  void Finish(Time deadline, Counts& counts);

 private:
  struct Input {
    Time sent;
    client::Session::Answer<v1::CommandResult> answer;
    std::optional<v1::CommandResult> result;
  };

  struct Sighting {
    uint64_t tick;
    Time decoded;
  };

  bool measuring(Time time) const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    return time >= from_ && time < to_;
  }
  bool IsDone() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    return (inputs_.empty() && shots_.empty()) || !counts_.first_failure.ok();
  }
  void OnFrame(const absl::StatusOr<v1::Frame>& frame);
  std::vector<uint64_t> SurelyInView(uint64_t ticks) const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void CollectAnswers() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const uint64_t agent_;
  const Arena& arena_;
  const LoadOptions& options_;
  EventAudit& audit_;

  absl::Mutex mutex_;
  Time from_ ABSL_GUARDED_BY(mutex_) = Time::max();
  Time to_ ABSL_GUARDED_BY(mutex_) = Time::max();
  client::Mirror mirror_ ABSL_GUARDED_BY(mutex_);
  std::set<uint64_t> lost_epochs_ ABSL_GUARDED_BY(mutex_);
  v1::Vec2 position_ ABSL_GUARDED_BY(mutex_);
  std::deque<Input> inputs_ ABSL_GUARDED_BY(mutex_);
  std::deque<Sighting> sightings_ ABSL_GUARDED_BY(mutex_);  // Since the oldest of the inputs.
  std::deque<client::Session::Answer<v1::QueryBatchResult>> shots_ ABSL_GUARDED_BY(mutex_);
  Counts counts_ ABSL_GUARDED_BY(mutex_);

  std::unique_ptr<client::Session> session_;
};

}  // namespace throng::ctl
