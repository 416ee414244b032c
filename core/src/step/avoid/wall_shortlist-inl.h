// The leaves of the wall index along a stretch of a strip. A search from the root costs more than
// all that is then done with the walls, so one search serves many vectors of agents.

#if defined(THRONG_STEP_AVOID_WALL_SHORTLIST_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef THRONG_STEP_AVOID_WALL_SHORTLIST_INL_H_
#undef THRONG_STEP_AVOID_WALL_SHORTLIST_INL_H_
#else
#define THRONG_STEP_AVOID_WALL_SHORTLIST_INL_H_
#endif

#include "obstacles/wall_geometry-inl.h"

HWY_BEFORE_NAMESPACE();
namespace throng::internal::HWY_NAMESPACE {

class WallShortlist {
 public:
  HWY_INLINE explicit WallShortlist(const SpatialIndex<Wall>& index) : index_(index) {}

  // Calls `visit(index, box)` for at least each wall that overlaps the box of some lane, in order.
  HWY_INLINE void ForEachNear(const Boxes& boxes, const auto& visit) {
    const Box bounds = boxes.Bounds();
    if (!(region_.Contains(bounds.low) && region_.Contains(bounds.high))) Refill(bounds);
    if (region_.empty()) {
      return ForEachOverlapping(index_, boxes,
                                [&](uint32_t item) HWY_ATTR { visit(item, index_.boxes[item]); });
    }
    uint64_t near_leaves = 0;
    for (uint32_t i = 0; i < kRoom; i += kFanOut)
      near_leaves |= uint64_t{OverlappingBoxes(boxes_[i / kFanOut], bounds)} << i;
    const BoxTree::Node* const leaves = index_.tree.levels()[0].data();
    // A loop ends where no processor can predict, so four leaves share one.
    while (near_leaves != 0) {
      uint32_t taken[4];
      uint64_t walls = 0;
      for (uint32_t i = 0; i < 4 && near_leaves != 0; ++i, near_leaves &= near_leaves - 1) {
        taken[i] = leaves_[std::countr_zero(near_leaves)];
        walls |= uint64_t{OverlappingBoxes(leaves[taken[i]], bounds)} << i * kFanOut;
      }
      for (const uint32_t i : SetBits(walls))
        visit(taken[i / kFanOut] * kFanOut + i % kFanOut, leaves[taken[i / kFanOut]][i % kFanOut]);
    }
  }

 private:
  static constexpr uint32_t kFanOut = BoxTree::kFanOut;
  static constexpr uint32_t kRoom = 2 * kFanOut;

  // The next vectors lie to the right. How far it looks ahead follows how many leaves it finds.
  HWY_NOINLINE void Refill(const Box& bounds) {
    // Of its height, since other lanes face other ways.
    constexpr float kSlack = 0.4F;
    constexpr float kMostLookAhead = 64;
    const std::span levels = index_.tree.levels();
    if (levels.size() == 1) return;
    const Vec2 size = bounds.high - bounds.low;
    region_ = bounds.Grown(size.y * kSlack);
    region_.high.x += size.y * look_ahead_;
    for (BoxTree::Node& node : boxes_) std::ranges::fill(node.low_x, INFINITY);
    uint32_t count = 0;
    for (BoxTree::Walk walk(index_.tree); !walk.done();) {
      const BoxTree::Node& node = walk.node();
      const uint32_t chosen = OverlappingBoxes(node, region_);
      const bool holds_leaves = walk.level() == 1;
      for (const uint32_t i : SetBits(holds_leaves ? chosen : 0)) {
        if (count == kRoom) {
          region_ = {};
          look_ahead_ *= 0.75F;
          return;
        }
        boxes_[count / kFanOut].Put(count % kFanOut, node[i]);
        leaves_[count++] = walk.first_item() + i;
        Prefetch(levels[0].data(), walk.first_item() + i);
        Prefetch(index_.items.data(), size_t{walk.first_item() + i} * kFanOut, kFanOut);
      }
      walk.Next(holds_leaves ? 0 : chosen);
    }
    if (count < kRoom * 2 / 3) look_ahead_ = std::min(look_ahead_ * 1.25F + 1, kMostLookAhead);
  }

  const SpatialIndex<Wall>& index_;
  Box region_;             // It lists all the leaves that overlap this. Empty if they did not fit.
  float look_ahead_ = 16;  // In heights of a vector's box.
  BoxTree::Node boxes_[kRoom / kFanOut] = {};
  uint32_t leaves_[kRoom];
};

}  // namespace throng::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
