// The walls along a stretch of a strip. A search of the wall index costs more than all that is then
// done with the walls, so one search serves several vectors of agents.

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
    if (count_ > kRoom) {
      return ForEachOverlapping(index_, boxes, [&](uint32_t item)
                                                   HWY_ATTR { visit(item, index_.boxes[item]); });
    }
    uint64_t near = 0;
    for (uint32_t i = 0; i < count_; i += kLanes) {
      near |= uint64_t{Bits(FirstLanes(count_ - i) & (Load(low_x_ + i) <= bounds.high.x) &
                            (Load(high_x_ + i) >= bounds.low.x) & (Load(low_y_ + i) <= bounds.high.y) &
                            (Load(high_y_ + i) >= bounds.low.y))}
              << i;
    }
    for (const uint32_t i : SetBits(near))
      visit(items_[i], Box{{low_x_[i], low_y_[i]}, {high_x_[i], high_y_[i]}});
  }

 private:
  static constexpr uint32_t kRoom = 64;

  // The next vectors lie to the right. How far it looks ahead follows how many walls it finds.
  HWY_NOINLINE void Refill(const Box& bounds) {
    // Of its height, since other lanes face other ways.
    constexpr float kSlack = 0.125F;
    constexpr float kMostLookAhead = 16;
    const Vec2 size = bounds.high - bounds.low;
    region_ = bounds.Grown(size.y * kSlack);
    region_.high.x += size.x * look_ahead_;
    count_ = 0;
    for (BoxTree::Walk walk(index_.tree); !walk.done() && count_ <= kRoom;) {
      const BoxTree::Node& node = walk.node();
      const uint32_t chosen = OverlappingBoxes(node, region_);
      for (const uint32_t i : SetBits(walk.at_items() ? chosen : 0)) {
        low_x_[count_] = node.low_x[i];
        low_y_[count_] = node.low_y[i];
        high_x_[count_] = node.high_x[i];
        high_y_[count_] = node.high_y[i];
        items_[count_++] = walk.first_item() + i;
        __builtin_prefetch(&index_.items[walk.first_item() + i]);
      }
      walk.Next(chosen);
    }
    if (count_ > kRoom) region_ = {};
    look_ahead_ = std::clamp(look_ahead_ * (count_ > kRoom * 3 / 4 ? 0.75F : 1.125F), 0.5F,
                             kMostLookAhead);
  }

  const SpatialIndex<Wall>& index_;
  Box region_;            // It lists all the walls that overlap this.
  float look_ahead_ = 3;  // In widths of a vector's box.
  uint32_t count_ = 0;    // Over the room if they did not fit.
  float low_x_[kRoom + BoxTree::kFanOut] = {};
  float low_y_[kRoom + BoxTree::kFanOut] = {};
  float high_x_[kRoom + BoxTree::kFanOut] = {};
  float high_y_[kRoom + BoxTree::kFanOut] = {};
  uint32_t items_[kRoom + BoxTree::kFanOut];
};

}  // namespace throng::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
