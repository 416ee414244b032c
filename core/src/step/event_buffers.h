#pragma once

#include <vector>

#include "base/column.h"
#include "step/context.h"
#include "throng/event.h"

namespace throng::internal {

// The events of a step, in a buffer for each block of rows, so that threads need no lock.
class EventBuffers {
 public:
  // Call before the first phase that reports anything.
  void Prepare(size_t rows) {
    if (blocks_.size() < BlockCount(rows)) blocks_.resize(BlockCount(rows));
  }

  std::vector<Event>& operator[](uint32_t block) {
    THRONG_ASSERT(block < blocks_.size());
    return blocks_[block].events;
  }

  // Appends them all to `events`, and empties the buffers.
  void MoveTo(Column<Event>& events) {
    for (Block& block : blocks_) {
      for (const Event& event : block.events) events.Append(event);
      block.events.clear();
    }
  }

 private:
  struct alignas(64) Block {
    std::vector<Event> events;
  };

  std::vector<Block> blocks_;
};

}  // namespace throng::internal
