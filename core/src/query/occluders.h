#pragma once

// Decides most lines of sight within one small box on a plane, without a search of the walls' tree.
// Each axis is cut into slices, and for each slice, bit masks say which walls start by it and which
// end after it. Four masks then give the few walls whose boxes meet the line's, as in a bitmap
// index.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include "base/box.h"
#include "base/set_bits.h"
#include "obstacles/obstacle_set.h"

namespace throng::internal {

class Occluders {
 public:
  // A line that only grazes a wall is doubtful, and needs an exact cast.
  enum class Verdict : uint8_t { kClear, kBlocked, kDoubtful };

  // Call Add for each wall that touches `box`, and then Index.
  void Reset(const Box& box) {
    box_ = box;
    const float width = std::max(box.high.x - box.low.x, box.high.y - box.low.y);
    slices_per_unit_ = kSlices / std::max(width, kLeastWidth);
    slack_ = kRounding * (std::abs(box.low.x) + std::abs(box.low.y) + width);
    walls_.clear();
  }

  void Add(const Wall& wall) { walls_.push_back(&wall); }

  void Index() {
    blocks_.assign(walls_.size() > kMostWalls ? 0 : (walls_.size() + 63) / 64, {});
    for (size_t i = 0; i < walls_.size() && !blocks_.empty(); ++i) {
      Box box{walls_[i]->a, walls_[i]->a};
      box.Include(walls_[i]->b);
      box = box.Grown(MarginOf(*walls_[i]));
      const uint64_t bit = uint64_t{1} << i % 64;
      Block& block = blocks_[i / 64];
      block.x.Add(Column(box.low.x), Column(box.high.x), bit);
      block.y.Add(Strip(box.low.y), Strip(box.high.y), bit);
    }
    for (Block& block : blocks_) {
      block.x.Accumulate();
      block.y.Accumulate();
    }
  }

  // `from` must be in the box.
  Verdict Judge(Vec2 from, Vec2 to) const {
    Verdict verdict =
        box_.Contains(to) && walls_.size() <= kMostWalls ? Verdict::kClear : Verdict::kDoubtful;
    const int left = Column(std::min(from.x, to.x));
    const int right = Column(std::max(from.x, to.x));
    const int bottom = Strip(std::min(from.y, to.y));
    const int top = Strip(std::max(from.y, to.y));
    for (size_t b = 0; b < blocks_.size(); ++b) {
      const uint64_t near = blocks_[b].x.Between(left, right) & blocks_[b].y.Between(bottom, top);
      for (const uint32_t i : SetBits(near)) {
        const Verdict one = Judge(*walls_[64 * b + i], from, to);
        if (one == Verdict::kBlocked) return one;
        if (one == Verdict::kDoubtful) verdict = one;
      }
    }
    return verdict;
  }

 private:
  static constexpr int kSlices = 32;
  // Past this many, descending the tree is as fast.
  static constexpr size_t kMostWalls = 1024;
  // In units. It keeps the slices' width above 0.
  static constexpr float kLeastWidth = 1e-6F;
  // As a share of the coordinates: more than this test and an exact cast can differ by.
  static constexpr float kRounding = 0x1p-18F;

  struct Axis {
    void Add(int first, int last, uint64_t bit) {
      starts_by[first] |= bit;
      ends_from[last] |= bit;
    }
    void Accumulate() {
      for (int i = 1; i < kSlices; ++i) {
        starts_by[i] |= starts_by[i - 1];
        ends_from[kSlices - 1 - i] |= ends_from[kSlices - i];
      }
    }
    uint64_t Between(int first, int last) const { return starts_by[last] & ends_from[first]; }

    std::array<uint64_t, kSlices> starts_by{};
    std::array<uint64_t, kSlices> ends_from{};
  };

  // Of 64 walls.
  struct Block {
    Axis x;
    Axis y;
  };

  int Slice(float offset) const {
    return static_cast<int>(std::min(std::max(offset * slices_per_unit_, 0.0F), kSlices - 1.0F));
  }
  int Column(float x) const { return Slice(x - box_.low.x); }
  int Strip(float y) const { return Slice(y - box_.low.y); }

  float MarginOf(const Wall& wall) const {
    return wall.radius + slack_ + kRounding * wall.half_length;
  }

  // By separating axes: how far each segment's ends are to the side of the other.
  Verdict Judge(const Wall& wall, Vec2 from, Vec2 to) const {
    const Vec2 way = to - from;
    const float start = Cross(wall.axis, from - wall.center);
    const float end = Cross(wall.axis, to - wall.center);
    const float a = Cross(way, wall.a - from);
    const float b = Cross(way, wall.b - from);
    const float length = std::abs(way.x) + std::abs(way.y);
    // Both are positive if the ends are on one side, and negative if they are on either.
    const float line_gap = std::max(std::min(start, end), -std::max(start, end));
    const float wall_gap = std::max(std::min(a, b), -std::max(a, b));
    const float margin = MarginOf(wall);
    if (line_gap > margin || wall_gap > margin * length) return Verdict::kClear;
    const float doubt = margin - wall.radius;
    return line_gap < -doubt && wall_gap < -doubt * length ? Verdict::kBlocked : Verdict::kDoubtful;
  }

  Box box_;
  float slices_per_unit_ = 0;
  float slack_ = 0;
  std::vector<const Wall*> walls_;
  std::vector<Block> blocks_;
};

}  // namespace throng::internal
