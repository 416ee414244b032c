#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "space/box.h"

namespace throng::internal {

// A bounding-box hierarchy over items that come sorted along a space-filling curve. It has no
// pointers: node `n` of a level bounds nodes `n * kFanOut` and up of the level below. So it builds
// in one pass, and visits the items in their own order.
class BoxTree {
 public:
  BoxTree() = default;
  explicit BoxTree(std::vector<Box> items);

  bool empty() const { return levels_.empty(); }

  // Calls `visit(index)`, in rising order, for each item whose box and whose ancestors' boxes all
  // pass `wanted(box)`.
  template <typename Test, typename Visitor>
  [[gnu::always_inline]] void ForEach(const Test& wanted, Visitor&& visit) const {
    if (empty()) return;
    uint32_t waiting[kMaxLevels];  // For each level, the siblings that passed and are not done.
    const size_t top = levels_.size() - 1;
    size_t level = top;
    uint32_t first = 0;  // The first of those siblings.
    for (;;) {
      const Box* siblings = &levels_[level][first];
      uint32_t passed = 0;
      for (uint32_t i = 0; i < kFanOut; ++i) passed |= uint32_t{wanted(siblings[i])} << i;
      if (level == 0) {
        for (; passed != 0; passed &= passed - 1) visit(first + std::countr_zero(passed));
      }
      while (passed == 0) {
        if (level == top) return;
        passed = waiting[++level];
        first = first / (kFanOut * kFanOut) * kFanOut;
      }
      waiting[level--] = passed & (passed - 1);
      first = (first + std::countr_zero(passed)) * kFanOut;
    }
  }

 private:
  static constexpr uint32_t kFanOut = 8;
  static constexpr size_t kMaxLevels = 11;  // Enough for 2^32 items.

  std::vector<std::vector<Box>> levels_;  // Items first, each padded with empty boxes.
};

// A point's place along a Hilbert curve that covers the world.
uint64_t CurvePosition(Vec2 point);

}  // namespace throng::internal
