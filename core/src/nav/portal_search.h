#pragma once

#include <memory>
#include <vector>

#include "nav/nav_graph.h"

namespace throng::internal {

// A point of a path through the graph.
struct PathNode {
  Footprint at;
  const Corner* corner = nullptr;  // If it stands beside one.
  const Link* link = nullptr;      // If the path goes on by one.
};

// Resumable A* over the portals, as in HPA*. It spreads from an origin only as far as its targets
// need, so a search from a goal serves all the agents who go there.
class PortalSearch {
 public:
  enum class Direction : uint8_t { kToOrigin, kFromOrigin };

  // `speed` turns a link's seconds into a cost. Work is added to `terrain`'s, and no search goes on
  // once that has passed `max_work`.
  PortalSearch(const NavGraph& graph, Terrain& terrain, float speed, const Footprint& origin,
               Direction direction, Work max_work);
  ~PortalSearch();

  // Of the cheapest way between the target and the origin, or Tile::kNoWay.
  float Reach(const Footprint& target);
  // That way, from the last target to the origin. Only for Direction::kToOrigin.
  void Trace(std::vector<PathNode>& path) const;

  // Portals are few, so on a short trip the way that looks cheapest may not be, once it is pulled
  // taut. This makes the next cheapest the one to trace. False if there is none that could win.
  bool TakeRival();

  // Spreads as far as it can, and lists the tiles that it has got to.
  std::vector<uint32_t> Flood();

 private:
  struct Scratch;

  // The nodes in sight of a point, and what it costs to go from there to each portal of its tile.
  struct Entry {
    Footprint at;
    uint32_t tile;
    std::vector<Tile::Sighting> sightings;
    std::vector<float> costs;
  };

  void Enter(const Footprint& at, Entry& entry);
  void AimAt(Point target);
  float Estimate(Vec2 position) const;
  // Infinite if the search cannot leave by this portal.
  float CostOfLeaving(const NavGraph::Portal& exit) const;
  // Call before the labels of the tile's portals are used.
  void Touch(uint32_t tile);
  void EstimateFor(uint32_t tile);
  // Offers each portal of the tile `cost` and its element of `onward`, by way of `entrance`.
  void Relax(uint32_t tile, float cost, const float* onward, uint32_t entrance);
  // Puts the tile in the queue, under its most promising portal.
  void Enqueue(uint32_t tile);
  // Whether it may go on, and has a way left that could cost less.
  bool IsOpenBelow(float cost) const;
  // Returns the portal by which it has entered a tile, if it has.
  uint32_t ExpandNext();
  void ReachWithinTile();
  // Of the way that enters the target's tile by this portal.
  float CostThrough(uint32_t portal) const;
  // Appends the nodes from `node` to `portal` of the tile with this index, both included.
  void TraceWithin(uint32_t index, Tile::Index node, Tile::Index portal,
                   std::vector<PathNode>& path) const;
  Tile::Index BestSighting(const Entry& entry, Tile::Index portal) const;

  const NavGraph& graph_;
  Work& work_;
  const Work max_work_;
  const float diameter_;
  const float speed_;
  const Direction direction_;
  std::unique_ptr<Scratch> scratch_;

  // For the estimate.
  Vec2 aim_;
  float careful_within_ = 0;  // This near to the aim, it is not inflated.
  float link_savings_ = 0;
  float to_nearest_link_ = Tile::kNoWay;

  // The best way so far: by a portal, by a node of the one tile, or straight.
  float best_ = Tile::kNoWay;
  uint32_t best_portal_ = NavGraph::kNone;
  Tile::Index best_node_ = Tile::kNoNode;
  float rival_ = 0;  // The cost of the way that is to be traced.
};

}  // namespace throng::internal
