#pragma once

#include <cstdint>
#include <utility>

#include "system/clock.h"

namespace throng::server {

// When each tick is due. The schedule does not drift, and a world that falls behind runs ticks
// back to back to catch up; but only so many, or one long stall would be paid for by a long sprint.
class Pacer {
 public:
  Pacer(double tick_rate, uint32_t max_catch_up)
      : period_(std::chrono::round<Duration>(std::chrono::duration<double>(1 / tick_rate))),
        max_catch_up_(max_catch_up) {}

  void Start(Time now) {
    due_ = now + period_;
    behind_ = false;
  }

  // The tick that was due has ended.
  void Ticked(Time now) {
    due_ += period_;
    behind_ = now > due_;
    if (!behind_) return;
    ++late_ticks_;
    const Time earliest = now - period_ * (max_catch_up_ - 1);
    if (due_ < earliest) lost_ += earliest - std::exchange(due_, earliest);
  }

  Time due() const { return due_; }
  // If so, there is no pause before the next tick.
  bool behind() const { return behind_; }
  uint64_t late_ticks() const { return late_ticks_; }
  double lost_seconds() const { return std::chrono::duration<double>(lost_).count(); }

 private:
  const Duration period_;
  const int64_t max_catch_up_;
  Time due_;
  bool behind_ = false;
  uint64_t late_ticks_ = 0;
  Duration lost_{};
};

}  // namespace throng::server
