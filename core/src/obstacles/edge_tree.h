#pragma once

#include <vector>

#include "base/box_tree.h"
#include "throng/obstacle.h"

namespace throng::internal {

// A bounding volume hierarchy over a polygon's edges, so that tests against one with thousands look
// at only a few. An outline's own order keeps near edges together.
class EdgeTree {
 public:
  explicit EdgeTree(const Polygon& polygon);

  // By the even-odd rule.
  bool Contains(Vec2 point) const;

  // Calls `visit(edge)` for those whose bounds pass `wanted(box)`.
  void ForEach(const auto& wanted, const auto& visit) const {
    tree_.ForEach(wanted, [&](uint32_t i) { visit(edges_[i]); });
  }

 private:
  std::vector<Segment> edges_;
  BoxTree tree_;
  bool inverted_;
};

}  // namespace throng::internal
