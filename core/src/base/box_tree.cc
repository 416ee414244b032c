#include "base/box_tree.h"

#include <utility>

#include "throng/limits.h"

namespace throng::internal {

BoxTree::BoxTree(std::vector<Box> items) {
  while (!items.empty()) {
    std::vector<Box> parents((items.size() + kFanOut - 1) / kFanOut);
    std::vector<Node>& nodes = levels_.emplace_back(parents.size());
    items.resize(nodes.size() * kFanOut);
    for (size_t i = 0; i < items.size(); ++i) {
      nodes[i / kFanOut].Put(i % kFanOut, items[i]);
      parents[i / kFanOut].Include(items[i]);
    }
    if (parents.size() == 1) return;
    items = std::move(parents);
  }
}

BoxIndex::BoxIndex(std::span<const Box> boxes) {
  std::vector<std::pair<uint64_t, uint32_t>> order;
  order.reserve(boxes.size());
  for (const Box& box : boxes) {
    const Vec2 middle = (box.low + box.high) / 2;
    order.emplace_back(CurvePosition({std::clamp(middle.x, -kMaxCoordinate, kMaxCoordinate),
                                      std::clamp(middle.y, -kMaxCoordinate, kMaxCoordinate)}),
                       order.size());
  }
  std::sort(order.begin(), order.end());
  std::vector<Box> sorted;
  sorted.reserve(order.size());
  for (const auto& [position, item] : order) {
    items_.push_back(item);
    sorted.push_back(boxes[item]);
  }
  tree_ = BoxTree(std::move(sorted));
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
