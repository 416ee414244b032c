#include "space/box_tree.h"

#include <utility>

#include "throng/limits.h"

namespace throng::internal {

BoxTree::BoxTree(std::vector<Box> items) {
  while (!items.empty()) {
    items.resize((items.size() + kFanOut - 1) / kFanOut * kFanOut);
    std::vector<Box> parents;
    if (items.size() > kFanOut) {
      parents.resize(items.size() / kFanOut);
      for (size_t i = 0; i < items.size(); ++i) parents[i / kFanOut].Include(items[i]);
    }
    levels_.push_back(std::exchange(items, std::move(parents)));
  }
}

uint64_t CurvePosition(Vec2 point) {
  const auto quantise = [](double coordinate) {
    return static_cast<uint32_t>((coordinate / kMaxCoordinate + 1) * 0x7FFFFFFF);
  };
  uint32_t x = quantise(point.x);
  uint32_t y = quantise(point.y);
  uint64_t position = 0;
  for (int bit = 31; bit >= 0; --bit) {
    const uint32_t right = x >> bit & 1;
    const uint32_t up = y >> bit & 1;
    position = position << 2 | ((3 * right) ^ up);
    if (up == 0) {
      std::swap(x, y);
      x ^= 0 - right;
      y ^= 0 - right;
    }
  }
  return position;
}

}  // namespace throng::internal
