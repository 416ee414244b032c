#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "absl/container/btree_map.h"
#include "base/box.h"
#include "base/box_tree.h"
#include "obstacles/area_set.h"
#include "obstacles/ground_mesh.h"
#include "throng/obstacle.h"

namespace throng::internal {

// One capsule of an obstacle's outline, in a frame of its own. A circle has no length.
struct Wall {
  Vec2 center;
  Vec2 axis;  // Unit vector.
  float half_length;
  float radius;
  uint32_t layer;
  uint32_t collides_with;
  // The same for the walls of one obstacle, and never 0. Like a slot, it never shows.
  uint32_t tag;
  Heights heights;
  // The ends as they were given, which walls that meet have in common to the bit.
  Vec2 a;
  Vec2 b;
  ObstacleId obstacle;

  // Such a wall blocks every agent, whatever its layer and mask.
  bool is_ground_edge() const { return tag == kGroundTag; }
  static constexpr uint32_t kGroundTag = 0xFFFFFFFF;

  friend bool operator==(const Wall&, const Wall&) = default;
};

// Only its shape is set.
Wall WallAlong(const Segment& edge);

// An obstacle that has an inside.
struct Solid {
  const Obstacle* shape;
  uint32_t layer;
  uint32_t collides_with;
  ObstacleId obstacle;
  Heights heights;

  friend bool operator==(const Solid&, const Solid&) = default;
};

// Items in an order that depends on the obstacles alone, not on how they came to be there.
template <typename Item>
struct SpatialIndex {
  std::vector<Item> items;
  std::vector<uint64_t> curve_positions;
  std::vector<Box> boxes;
  BoxTree tree;

  // The tree holds the boxes once more, and a fifteenth of that above them.
  size_t bytes() const {
    return items.size() * (sizeof(Item) + sizeof(uint64_t) + 2 * sizeof(Box) + 1);
  }
};

// What turns one index into another.
template <typename Item>
struct IndexPatch {
  std::vector<uint32_t> removed;  // Positions in the first, rising.
  SpatialIndex<Item> added;

  size_t size() const { return removed.size() + added.items.size(); }
  size_t bytes() const { return removed.size() * sizeof(uint32_t) + added.bytes(); }
};

template <typename Item>
IndexPatch<Item> PatchBetween(const SpatialIndex<Item>& from, const SpatialIndex<Item>& to);

// Obstacles to put, or as null, to remove.
using ObstacleChanges = Changes<Obstacle>;

// The obstacles of a world and their indexes. It never changes: a change makes a new set, by one
// merge with the old.
class ObstacleSet {
 public:
  ObstacleSet() = default;
  // Only the edges of the ground. Every obstacle that is added is thickened by its inset.
  explicit ObstacleSet(std::shared_ptr<const GroundMesh> ground);
  ObstacleSet(const ObstacleSet& old, const ObstacleChanges& changes);

  const std::vector<std::shared_ptr<const Obstacle>>& by_id() const { return by_id_; }
  // Null if there is none.
  std::shared_ptr<const Obstacle> Find(ObstacleId id) const;

  // What would turn this into `other`. An obstacle that was put again counts, also if it is equal.
  ObstacleChanges ChangesTo(const ObstacleSet& other) const;

  const SpatialIndex<Wall>& walls() const { return walls_; }
  const SpatialIndex<Solid>& solids() const { return solids_; }

  // Whether the point is in the solid part of one of its obstacles. Adds what that took to `steps`,
  // each of which is about as long as the test of one wall.
  bool Contains(const Obstacle& obstacle, Vec2 point, size_t& steps) const;

  // Null in a flat world.
  const GroundMesh* ground() const { return ground_.get(); }
  float inset() const { return ground_ != nullptr ? ground_->inset() : 0; }
  // Things meet if their heights differ by less than this.
  float reach() const { return ground_ != nullptr ? ground_->reach() : Heights::kUnbounded; }

  // How many obstacles have each pair of `layer` and `collides_with`.
  using LayerCounts = absl::btree_map<std::pair<uint32_t, uint32_t>, size_t>;
  const LayerCounts& layer_counts() const { return layer_counts_; }

  // With the obstacles themselves.
  size_t bytes() const { return shape_bytes_ + walls_.bytes() + solids_.bytes(); }

 private:
  std::vector<std::shared_ptr<const Obstacle>> by_id_;
  std::vector<uint32_t> tags_;  // For each of those, its Wall::tag.
  SpatialIndex<Wall> walls_;
  SpatialIndex<Solid> solids_;
  std::shared_ptr<const GroundMesh> ground_;
  LayerCounts layer_counts_;
  uint32_t last_tag_ = 0;
  size_t shape_bytes_ = 0;
};

// Holds all that the obstacle covers.
Box BoundsOf(const Obstacle& obstacle);

// Its memory, less what it shares with `earlier`. Either may be null.
size_t BytesOf(const Obstacle* obstacle, const Obstacle* earlier = nullptr);

}  // namespace throng::internal
