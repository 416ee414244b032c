#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "base/set_bits.h"
#include "nav/tile.h"

namespace throng::internal {

// Calls its second argument with each number below its first, on any threads.
using ForEachIndex = absl::FunctionRef<void(size_t, absl::FunctionRef<void(uint32_t)>)>;

// The navigation graph of one map: a quadtree of tiles, joined at their portals. It never changes.
// The graph of the next map shares every tile that the change is not near, and is the same as if it
// had been built afresh. So no state needs to hold one, and history cannot show in a route.
class NavGraph {
 public:
  static constexpr uint32_t kNone = 0xFFFFFFFF;

  struct Portal {
    Vec2 position;
    uint32_t tile;
    uint32_t twin = kNone;  // In the next tile, or at the link's other end.
    uint32_t link = kNone;  // An index into the map's links.
    bool starts_link = false;
  };

  // `earlier` is null, or a graph with the same profile and ground.
  NavGraph(Map map, const Profile& profile, const NavGraph* earlier, ForEachIndex for_each);

  const Map& map() const { return map_; }
  const Profile& profile() const { return profile_; }
  // The map would need too many tiles, so the graph has none.
  bool too_large() const { return tiles_.empty(); }
  // How many tiles it could not take from the earlier graph.
  size_t tiles_built() const { return tiles_built_; }
  size_t bytes() const;

  size_t tile_count() const { return tiles_.size(); }
  const Tile& tile(uint32_t index) const { return *tiles_[index]; }
  uint32_t TileAt(Point point) const;

  std::span<const Portal> portals() const { return portals_; }
  uint32_t FirstPortalOf(uint32_t tile) const { return first_portal_[tile]; }

  float thickest_wall() const { return thickest_wall_; }
  // The least that a unit of length costs anywhere.
  float least_cost() const { return least_cost_; }

  // Calls `visit(corner)` for the corners in `box` that are within `reach` of the line through
  // `origin` along the unit vector `axis`. Returns the work done.
  Work ForEachCornerNear(const Box& box, Point origin, Point axis, double reach,
                         const auto& visit) const {
    Work work = 0;
    const auto is_near = [&](const Cell& cell) {
      if (!cell.corners.Overlaps(box)) return false;
      const Point half = (Point(cell.corners.high) - cell.corners.low) * 0.5;
      return std::abs(axis.Cross(Point(cell.corners.low) + half - origin)) <=
             reach + std::abs(axis.x) * half.y + std::abs(axis.y) * half.x;
    };
    // Three siblings wait at each level.
    uint32_t stack[3 * kMostLevels + 1];
    int size = 0;
    for (stack[size++] = top_; size > 0; ++work) {
      const Cell& cell = cells_[stack[--size]];
      if (cell.tile == kNone) {
        for (uint32_t child = cell.first_child; child < cell.first_child + 4; ++child) {
          stack[size] = child;
          const Box& bounds = cells_[child].corners;
          size += (bounds.low.x <= box.high.x) & (box.low.x <= bounds.high.x) &
                  (bounds.low.y <= box.high.y) & (box.low.y <= bounds.high.y);
        }
        continue;
      }
      if (!is_near(cell)) continue;
      const Tile& tile = *tiles_[cell.tile];
      work += tile.corners().size() / 4;
      // Few are in the box, and which is unpredictable. So they are picked without branches.
      const std::span<const Tile::CornerBlock> blocks = tile.corner_blocks();
      for (size_t index = 0; index < blocks.size(); ++index) {
        const Tile::CornerBlock& block = blocks[index];
        if (block.x.front() > box.high.x) break;
        if (block.x.back() < box.low.x) continue;
        const size_t first = index * block.x.size();
        uint32_t inside = 0;
        for (size_t i = 0; i < block.x.size(); ++i) {
          inside |= kBits[i] &
                    -static_cast<uint32_t>((box.low.x <= block.x[i]) & (block.x[i] <= box.high.x) &
                                           (box.low.y <= block.y[i]) & (block.y[i] <= box.high.y));
        }
        for (const uint32_t i : SetBits(inside)) {
          const Corner& corner = tile.corners()[first + i];
          if (std::abs(axis.Cross(corner.vertex - origin)) <= reach) visit(corner);
        }
      }
    }
    return work / 4;
  }

 private:
  class Builder;
  static constexpr int kMostLevels = 40;
  // A table, since not every instruction set can shift each lane by its own amount.
  static constexpr auto kBits = [] {
    std::array<uint32_t, 32> bits{};
    for (uint32_t i = 0; i < bits.size(); ++i) bits[i] = 1U << i;
    return bits;
  }();

  // A square of the quadtree. Its children are in the order of x, and then of y.
  struct Cell {
    Point low;
    double size;
    uint32_t first_child = kNone;
    uint32_t tile = kNone;
    Box corners;  // Bounds those of its tiles.
  };

  const Map map_;
  const Profile profile_;
  std::vector<Cell> cells_;
  uint32_t top_ = 0;  // The smallest cell that has all the corners.
  std::vector<std::shared_ptr<const Tile>> tiles_;
  std::vector<uint32_t> first_portal_;
  std::vector<Portal> portals_;
  size_t tiles_built_ = 0;
  float thickest_wall_ = 0;
  float least_cost_ = 1;
};

}  // namespace throng::internal
