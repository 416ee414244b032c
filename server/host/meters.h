#pragma once

#include <array>
#include <chrono>
#include <deque>

#include "absl/status/status.h"
#include "prometheus/counter.h"
#include "prometheus/histogram.h"
#include "throng/options.h"

namespace throng::server {

// In seconds. They are closest round the lengths of the usual ticks.
inline prometheus::Histogram::BucketBoundaries TickBuckets() {
  return {0.0001, 0.00025, 0.0005, 0.001, 0.002, 0.004, 0.008, 0.012,
          0.0167, 0.025,   0.0333, 0.05,  0.1,   0.25,  1};
}

// What is counted of one world. It goes when the world does.
struct WorldMeters {
  prometheus::Histogram tick_seconds{TickBuckets()};
  prometheus::Counter batches;
  prometheus::Counter frames;
  prometheus::Counter skipped_frames;
  prometheus::Counter frame_bytes;
};

// What is counted of all worlds together. Any thread may call it.
class ServerMeters final : public PhaseObserver {
 public:
  static constexpr size_t kStatusCodes = 17;

  ServerMeters() {
    for (int phase = 0; phase < kPhaseCount; ++phase) phase_seconds.emplace_back(TickBuckets());
  }

  void Begin(Phase /*phase*/) override { begun_ = std::chrono::steady_clock::now(); }
  void End(Phase phase) override {
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - begun_;
    phase_seconds[static_cast<size_t>(phase)].Observe(time.count());
  }

  // A client that leaves has not been refused.
  void Count(const absl::Status& status) {
    if (!status.ok() && !absl::IsCancelled(status))
      refusals[static_cast<size_t>(status.code())].Increment();
  }

  std::deque<prometheus::Histogram> phase_seconds;
  std::array<prometheus::Counter, kStatusCodes> refusals;
  prometheus::Counter refused_connections;

 private:
  static inline thread_local std::chrono::steady_clock::time_point begun_;
};

}  // namespace throng::server
