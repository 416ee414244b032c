#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_format.h"
#include "throng/state.h"

namespace throng::server {

// A world's newest state, and where things were in the few ticks before it. A copy is cheap.
class Timeline {
 public:
  Timeline(State first, uint32_t rewind_ticks)
      : newest_(std::move(first)), rewind_ticks_(rewind_ticks) {}

  void Advance(State next) {
    if (rewind_ticks_ > 0) past_.push_back(newest_.space());
    if (past_.size() > rewind_ticks_) past_.erase(past_.begin());
    newest_ = std::move(next);
  }

  const State& newest() const { return newest_; }

  absl::StatusOr<const Space*> At(uint64_t tick) const {
    const uint64_t oldest = newest_.tick() - past_.size();
    if (tick == newest_.tick()) return &newest_;
    if (tick >= oldest && tick < newest_.tick()) return &past_[tick - oldest];
    return absl::OutOfRangeError(
        absl::StrFormat("tick is %d, but the world has ticks %d to %d (rewind_ticks is %d)", tick,
                        oldest, newest_.tick(), rewind_ticks_));
  }

 private:
  State newest_;
  uint32_t rewind_ticks_;
  std::vector<Space> past_;
};

}  // namespace throng::server
