#pragma once

#include <algorithm>
#include <memory>

#include "obstacles/obstacle_set.h"

namespace throng::internal {

// The obstacles of a past tick, as their difference from an older set. Ticks that are kept for
// rewinding share that set, so a wall that moves costs each of them one wall and not the whole map.
struct ObstaclePatch {
  // Null if the two differ by so much that `to` had better be kept whole.
  static std::shared_ptr<const ObstaclePatch> Between(const ObstacleSet& from,
                                                      const std::shared_ptr<const ObstacleSet>& to);

  // Its memory, less the obstacles that `earlier`, a patch of the same set or null, holds too.
  size_t BytesBeyond(const ObstacleSet& from, const ObstaclePatch* earlier) const;

  std::weak_ptr<const ObstacleSet> result;
  ObstacleChanges changes;
  IndexPatch<Wall> walls;
  IndexPatch<Solid> solids;
};

// Searches a set with its patch, if it has one. Each calls `visit(item)` for the items whose boxes
// pass `wanted(box)`.
class PatchedObstacles {
 public:
  PatchedObstacles(const ObstacleSet& set, const ObstaclePatch* patch) : set_(set), patch_(patch) {}

  void ForEachWall(const auto& wanted, const auto& visit) const {
    ForEach(set_.walls(), patch_ != nullptr ? &patch_->walls : nullptr, wanted, visit);
  }
  void ForEachSolid(const auto& wanted, const auto& visit) const {
    ForEach(set_.solids(), patch_ != nullptr ? &patch_->solids : nullptr, wanted, visit);
  }

 private:
  template <typename Item>
  static void ForEach(const SpatialIndex<Item>& index, const IndexPatch<Item>* patch,
                      const auto& wanted, const auto& visit) {
    index.tree.ForEach(wanted, [&](uint32_t i) {
      if (patch == nullptr || !std::ranges::binary_search(patch->removed, i)) visit(index.items[i]);
    });
    if (patch == nullptr) return;
    patch->added.tree.ForEach(wanted, [&](uint32_t i) { visit(patch->added.items[i]); });
  }

  const ObstacleSet& set_;
  const ObstaclePatch* patch_;
};

}  // namespace throng::internal
