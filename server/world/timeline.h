#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_format.h"
#include "throng/state.h"
#include "world/vision.h"

namespace throng::server {

// A world's newest state, and where things were in the few ticks before it. A copy is cheap.
class Timeline {
 public:
  Timeline(State first, uint32_t rewind_ticks)
      : newest_(std::move(first)), rewind_ticks_(rewind_ticks) {}

  void Advance(State next) {
    if (rewind_ticks_ > 0) {
      Space space = past_.empty() ? newest_.space() : newest_.space(past_.back().space);
      const size_t bytes = space.BytesBeyond(past_.empty() ? next : past_.back().space);
      past_.push_back({space, bytes, std::make_shared<SightCache>(space)});
      past_bytes_ += bytes;
    }
    if (past_.size() > rewind_ticks_) DropOldest();
    newest_ = std::move(next);
    sights_ = std::make_shared<SightCache>(newest_);
  }

  // Forgets the oldest ticks until the rest fit. Says whether it forgot any.
  bool FitInto(size_t bytes) {
    const bool over = past_bytes_ > bytes;
    while (past_bytes_ > bytes) DropOldest();
    return over;
  }

  size_t past_bytes() const { return past_bytes_; }
  const State& newest() const { return newest_; }

  absl::StatusOr<const Space*> At(uint64_t tick) const {
    const uint64_t oldest = newest_.tick() - past_.size();
    if (tick == newest_.tick()) return &newest_;
    if (tick >= oldest && tick < newest_.tick()) return &past_[tick - oldest].space;
    return absl::OutOfRangeError(
        absl::StrFormat("tick is %d, but the world has ticks %d to %d (rewind_ticks is %d)", tick,
                        oldest, newest_.tick(), rewind_ticks_));
  }

  const std::shared_ptr<const SightCache>& sights() const { return sights_; }
  // For a tick that At accepts.
  const SightCache& SightsAt(uint64_t tick) const {
    return tick == newest_.tick() ? *sights_
                                  : *past_[past_.size() - (newest_.tick() - tick)].sights;
  }

 private:
  struct Past {
    Space space;
    size_t bytes;  // That it does not share with the tick before.
    std::shared_ptr<const SightCache> sights;
  };

  void DropOldest() {
    past_bytes_ -= past_.front().bytes;
    past_.erase(past_.begin());
  }

  State newest_;
  std::shared_ptr<const SightCache> sights_ = std::make_shared<SightCache>(newest_);
  uint32_t rewind_ticks_;
  std::vector<Past> past_;
  size_t past_bytes_ = 0;
};

}  // namespace throng::server
