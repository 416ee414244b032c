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

  // Spreads as far as it can, and lists the tiles that it has got to.
  std::vector<uint32_t> Flood();

 private:
  // What is known of the way to a portal, by which the search enters that portal's tile.
  struct Label {
    float cost;
    uint32_t parent;  // The portal by which it entered the tile before, if any.
    uint32_t stamp;   // Tells this search's labels from those of earlier ones.
    bool closed;
  };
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
  void Leave(uint32_t portal, float cost, uint32_t parent);
  // Returns the portal that it has expanded, if there was one.
  uint32_t ExpandNext();
  void ReachWithinTile();
  // Appends the nodes from `node` to `portal`, both included.
  void TraceWithin(uint32_t tile, Tile::Index node, Tile::Index portal,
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
  float link_savings_ = 0;
  float to_nearest_link_ = Tile::kNoWay;

  // The best way so far: by a portal, by a node of the one tile, or straight.
  float best_ = Tile::kNoWay;
  uint32_t best_portal_ = NavGraph::kNone;
  Tile::Index best_node_ = Tile::kNoNode;
};

}  // namespace throng::internal
