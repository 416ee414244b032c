#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "nav/visibility_sweep.h"

namespace throng::internal {

// Calls its second argument with each number below its first, on any threads.
using ForEachIndex = absl::FunctionRef<void(size_t, absl::FunctionRef<void(uint32_t)>)>;

// The walls that came and went between two maps.
class MapChange {
 public:
  MapChange(const ObstacleSet& before, const ObstacleChanges& changes);

  // Each holds a wall.
  std::span<const Box> boxes() const { return boxes_; }
  // Whether any of those overlaps `box`.
  bool Touches(const Box& box) const;

  explicit MapChange(std::vector<Box> boxes);

 private:
  std::vector<Box> boxes_;
  BoxTree tree_;
};

// A sparse visibility graph: the corners of one map for one type of agent, each linked to those
// that it sees. It is built a little at a time, and a change to the map redoes only what that can
// affect. Once it is ready, it is the same however it came about.
class CornerGraph {
 public:
  struct Link {
    uint32_t to;
    float length;
  };

  // What is left to do: for some tips, to find their corners, and then for some, to look round
  // them.
  struct Backlog {
    std::vector<uint32_t> to_shape;
    std::vector<uint32_t> to_link;
    bool indexed = false;  // The corners are final, and have their numbers.
    bool ready = false;
  };

  CornerGraph(std::shared_ptr<const ObstacleSet> map, AgentType type);

  // It must be ready. Returns the work done.
  Work Update(std::shared_ptr<const ObstacleSet> map, const MapChange& change);

  // Stops soon after `budget`, and returns the work done.
  Work Build(Work budget, ForEachIndex for_each);

  const Backlog& backlog() const { return backlog_; }
  // Has a graph that is ready go through `backlog` again. False if that is not of this graph.
  bool Redo(Backlog backlog);

  bool ready() const { return backlog_.ready; }
  const std::shared_ptr<const ObstacleSet>& map() const { return map_; }
  Terrain terrain() const { return {*map_, type_}; }

  // About; and the same on every machine.
  size_t bytes() const;
  size_t tip_count() const { return sites_.size(); }

  // The rest is for a graph that is ready.
  size_t size() const { return corners_.size(); }
  const Corner& operator[](uint32_t corner) const { return corners_[corner]; }
  std::optional<uint32_t> CornerAt(Vec2 position) const;
  std::span<const Link> LinksOf(uint32_t corner) const {
    return {links_.data() + first_link_[corner], links_.data() + first_link_[corner + 1]};
  }
  // Equal for corners that can reach each other.
  uint32_t RegionOf(uint32_t corner) const { return regions_[corner]; }
  Sighting LookAround(Vec2 eye, Terrain& terrain) const {
    return internal::LookAround(eye, corners_, tree_, terrain);
  }

 private:
  struct Site {
    Tip tip;
    Corners corners;
    // By position, since numbers change with the map. A NaN ends each corner's list.
    std::vector<Vec2> seen;
    Box depends_on;
  };

  Work Shape(Site& site) const;
  Work Look(Site& site) const;
  Work Index();
  Work Connect();

  std::shared_ptr<const ObstacleSet> map_;
  AgentType type_;
  std::vector<Site> sites_;
  Backlog backlog_;

  std::vector<Corner> corners_;
  BoxTree tree_;
  absl::flat_hash_map<uint64_t, uint32_t> by_position_;
  std::vector<uint32_t> first_link_;
  std::vector<Link> links_;
  std::vector<uint32_t> regions_;
};

}  // namespace throng::internal
