#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "base/box.h"
#include "base/set_bits.h"

namespace throng::internal {

// A packed R-tree: a bounding volume hierarchy over items sorted along a space-filling curve. It
// has no pointers: box `n` of a level bounds node `n` of the level below. So it builds in one pass,
// and visits the items in their own order.
class BoxTree {
 public:
  static constexpr uint32_t kFanOut = 16;

  // Sibling boxes, laid out for a vector to test at once. Those left over are empty.
  struct alignas(64) Node {
    Box operator[](uint32_t i) const { return {{low_x[i], low_y[i]}, {high_x[i], high_y[i]}}; }
    void Put(uint32_t i, const Box& box) {
      low_x[i] = box.low.x;
      low_y[i] = box.low.y;
      high_x[i] = box.high.x;
      high_y[i] = box.high.y;
    }

    float low_x[kFanOut];
    float low_y[kFanOut];
    float high_x[kFanOut];
    float high_y[kFanOut];
  };

  BoxTree() = default;
  explicit BoxTree(std::vector<Box> items);

  // The items' own boxes first, and last the root.
  std::span<const std::vector<Node>> levels() const { return levels_; }

  // Goes through the nodes that a search picks, in the order of the items. The search keeps the
  // loop, since vector code cannot be inlined into a function built for another target.
  class Walk {
   public:
    explicit Walk(const BoxTree& tree) : levels_(tree.levels_), level_(levels_.size() - 1) {}

    bool done() const { return level_ >= levels_.size(); }
    const Node& node() const { return levels_[level_][node_]; }

    size_t level() const { return level_; }
    // Whether the node's boxes are the items' own, and the index of the first.
    bool at_items() const { return level_ == 0; }
    uint32_t first_item() const { return node_ * kFanOut; }

    // `chosen` has a bit for each box of the node that is to be looked into.
    void Next(uint32_t chosen) {
      if (at_items()) chosen = 0;
      while (chosen == 0) {
        if (++level_ == levels_.size()) return;
        chosen = waiting_[level_];
        node_ /= kFanOut;
      }
      waiting_[level_--] = chosen & (chosen - 1);
      node_ = node_ * kFanOut + std::countr_zero(chosen);
    }

   private:
    static constexpr size_t kMaxLevels = 8;  // Enough for 2^32 items.

    std::span<const std::vector<Node>> levels_;
    size_t level_;
    uint32_t node_ = 0;
    uint32_t waiting_[kMaxLevels] = {};  // For each level, the chosen boxes that are not done.
  };

  // Calls `visit(index)` for each item whose box, and whose ancestors' boxes, pass `wanted(box)`.
  template <typename Test, typename Visitor>
  void ForEach(const Test& wanted, const Visitor& visit) const {
    for (Walk walk(*this); !walk.done();) {
      uint32_t chosen = 0;
      for (uint32_t i = 0; i < kFanOut; ++i) {
        if (!wanted(walk.node()[i])) continue;
        chosen |= 1U << i;
        if (walk.at_items()) visit(walk.first_item() + i);
      }
      walk.Next(chosen);
    }
  }

  // Calls `visit(index)` for the items whose boxes overlap `region`, until it returns false.
  // Returns how many nodes it has looked at.
  template <typename Visitor>
  size_t ForEachIn(const Box& region, const Visitor& visit) const {
    size_t nodes = 0;
    for (Walk walk(*this); !walk.done(); ++nodes) {
      const uint32_t chosen = Overlapping(walk.node(), region);
      for (const uint32_t i : SetBits(walk.at_items() ? chosen : 0)) {
        if (!visit(walk.first_item() + i)) return nodes;
      }
      walk.Next(chosen);
    }
    return nodes;
  }

  // A bit for each box of the node. The compiler makes vectors of such loops.
  static constexpr auto kBits = [] {
    std::array<uint32_t, kFanOut> bits{};
    for (uint32_t i = 0; i < bits.size(); ++i) bits[i] = 1U << i;
    return bits;
  }();

  static uint32_t Overlapping(const Node& node, const Box& region) {
    uint32_t chosen = 0;
    for (uint32_t i = 0; i < kFanOut; ++i) {
      const bool overlaps = (node.low_x[i] <= region.high.x) & (node.high_x[i] >= region.low.x) &
                            (node.low_y[i] <= region.high.y) & (node.high_y[i] >= region.low.y);
      chosen |= kBits[i] & -static_cast<uint32_t>(overlaps);
    }
    return chosen;
  }

 private:
  std::vector<std::vector<Node>> levels_;
};

// A point's place along a Hilbert curve that covers the world.
uint64_t CurvePosition(Vec2 point);

// A BoxTree over boxes that come in any order. Items keep their indexes, but are visited in another
// order.
class BoxIndex {
 public:
  BoxIndex() = default;
  explicit BoxIndex(std::span<const Box> boxes);

  // As in BoxTree.
  size_t ForEachIn(const Box& region, const auto& visit) const {
    return tree_.ForEachIn(region, [&](uint32_t i) { return visit(items_[i]); });
  }
  void ForEach(const auto& wanted, const auto& visit) const {
    tree_.ForEach(wanted, [&](uint32_t i) { visit(items_[i]); });
  }

  bool Overlaps(const Box& region) const {
    bool any = false;
    tree_.ForEachIn(region, [&](uint32_t /*item*/) { return !(any = true); });
    return any;
  }

 private:
  BoxTree tree_;
  std::vector<uint32_t> items_;
};

}  // namespace throng::internal
