#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "absl/container/btree_map.h"
#include "space/box.h"
#include "space/box_tree.h"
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
  ObstacleId obstacle;
};

// An obstacle that has an inside.
struct Solid {
  const Obstacle* shape;
  uint32_t layer;
  uint32_t collides_with;
  ObstacleId obstacle;
};

// Items in an order that depends on the obstacles alone, not on how they came to be there.
template <typename Item>
struct SpatialIndex {
  std::vector<Item> items;
  std::vector<uint64_t> curve_positions;
  std::vector<Box> boxes;
  BoxTree tree;
};

// Obstacles to put, or as null, to remove.
using ObstacleChanges = absl::btree_map<ObstacleId, std::shared_ptr<const Obstacle>>;

// The obstacles of a world and their indexes. It never changes: a change makes a new set, by one
// merge with the old.
class ObstacleSet {
 public:
  ObstacleSet() = default;
  ObstacleSet(const ObstacleSet& old, const ObstacleChanges& changes);

  const std::vector<std::shared_ptr<const Obstacle>>& by_id() const { return by_id_; }
  // Null if there is none.
  std::shared_ptr<const Obstacle> Find(ObstacleId id) const;

  // What would turn this into `other`. An obstacle that was put again counts, also if it is equal.
  ObstacleChanges ChangesTo(const ObstacleSet& other) const;

  const SpatialIndex<Wall>& walls() const { return walls_; }
  const SpatialIndex<Solid>& solids() const { return solids_; }

 private:
  std::vector<std::shared_ptr<const Obstacle>> by_id_;
  std::vector<uint32_t> tags_;  // For each of those, its Wall::tag.
  SpatialIndex<Wall> walls_;
  SpatialIndex<Solid> solids_;
  uint32_t last_tag_ = 0;
};

// Holds all that the obstacle covers.
Box BoundsOf(const Obstacle& obstacle);

}  // namespace throng::internal
