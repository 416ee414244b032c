#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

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

  bool measuring(Time time) const { return time >= from_ && time < to_; }
  void OnFrame(const absl::StatusOr<v1::Frame>& frame);
  std::vector<uint64_t> SurelyInView(uint64_t ticks) const;
  void CollectAnswers();

  const uint64_t agent_;
  const Arena& arena_;
  const LoadOptions& options_;
  EventAudit& audit_;

  std::mutex mutex_;
  std::condition_variable decoded_;
  Time from_ = Time::max();
  Time to_ = Time::max();
  client::Mirror mirror_;
  std::set<uint64_t> lost_epochs_;
  v1::Vec2 position_;
  std::deque<Input> inputs_;
  std::deque<Sighting> sightings_;  // Since the oldest of the inputs.
  std::deque<client::Session::Answer<v1::QueryBatchResult>> shots_;
  Counts counts_;

  std::unique_ptr<client::Session> session_;
};

}  // namespace throng::ctl
