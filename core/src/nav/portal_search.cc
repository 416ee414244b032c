#include "nav/portal_search.h"

#include <algorithm>
#include <bit>

namespace throng::internal {
namespace {

// The estimate is inflated by this, as in weighted A*. A way by portals is a little longer than the
// straight line even over open ground, so with 1 the search would spread far to either side.
constexpr float kGreed = 1.05F;

constexpr Work kExpansionWork = 3;
constexpr size_t kSightTestsPerWork = 64;

PathNode NodeOf(const Tile& tile, Tile::Index index) {
  const Tile::Node& node = tile.nodes()[index];
  return {node.at, node.corner != Tile::kNoNode ? &tile.corners()[node.corner] : nullptr};
}

}  // namespace

// Kept between searches, so that none has to clear a label for every portal.
struct PortalSearch::Scratch {
  static inline thread_local std::vector<std::unique_ptr<Scratch>> spares;

  const Label* Find(uint32_t portal) const {
    return labels[portal].stamp == stamp ? &labels[portal] : nullptr;
  }

  std::vector<Label> labels;
  uint32_t stamp = 0;
  std::vector<uint64_t> open;  // A heap of the estimate's bits, and then the portal.
  std::vector<uint32_t> reached;
  Entry origin;
  Entry target;
  Tile::Tree origin_tree;  // Within the origin's tile. Empty until a target is there.
};

PortalSearch::PortalSearch(const NavGraph& graph, Terrain& terrain, float speed,
                           const Footprint& origin, Direction direction, Work max_work)
    : graph_(graph),
      work_(terrain.work),
      max_work_(max_work),
      diameter_(static_cast<float>(2 * (1 - kTouchTolerance / 2) * terrain.radius())),
      speed_(speed),
      direction_(direction),
      aim_(origin.position.Rounded()) {
  if (Scratch::spares.empty()) Scratch::spares.push_back(std::make_unique<Scratch>());
  scratch_ = std::move(Scratch::spares.back());
  Scratch::spares.pop_back();
  Scratch& scratch = *scratch_;
  if (++scratch.stamp == 0) scratch = {.stamp = 1};
  if (scratch.labels.size() < graph.portals().size()) scratch.labels.resize(graph.portals().size());
  scratch.open.clear();
  scratch.reached.clear();
  scratch.origin_tree.costs.clear();

  Enter(origin, scratch.origin);
  for (uint32_t i = 0; i < scratch.origin.costs.size(); ++i) {
    if (scratch.origin.costs[i] != Tile::kNoWay)
      Leave(graph.FirstPortalOf(scratch.origin.tile) + i, scratch.origin.costs[i], NavGraph::kNone);
  }
}

PortalSearch::~PortalSearch() {
  constexpr size_t kMostSpares = 3;
  if (Scratch::spares.size() < kMostSpares) Scratch::spares.push_back(std::move(scratch_));
}

void PortalSearch::Enter(const Footprint& at, Entry& entry) {
  entry.at = at;
  entry.tile = graph_.TileAt(at.position);
  const Tile& tile = graph_.tile(entry.tile);
  tile.LookAround(graph_.map(), diameter_, at, entry.sightings);
  work_ += kExpansionWork + tile.nodes().size() * tile.barriers().size() / kSightTestsPerWork;
  const size_t portals = tile.portal_count();
  entry.costs.assign(portals, Tile::kNoWay);
  const float* table = tile.TableFor(diameter_).costs.data();
  float* costs = entry.costs.data();
  for (const auto [node, cost] : entry.sightings) {
    for (size_t i = 0; i < portals; ++i)
      costs[i] = std::min(costs[i], cost + table[node * portals + i]);
  }
}

// A link that is quicker than walking can beat the straight line, but only by what it saves, and
// only after the walk between it and the target.
float PortalSearch::Estimate(Vec2 position) const {
  const float straight = kGreed * graph_.least_cost() * Length(position - aim_);
  return std::max(straight - link_savings_, std::min(straight, to_nearest_link_));
}

void PortalSearch::AimAt(Point target) {
  aim_ = target.Rounded();
  link_savings_ = 0;
  to_nearest_link_ = Tile::kNoWay;
  const float least = graph_.least_cost();
  const std::span<const Link> links = graph_.map().links->by_id();
  for (const Link& link : links) {
    const float saving =
        least * Length(link.end.position - link.start.position) - link.seconds * speed_;
    if (saving <= 0 || !OnLayers(graph_.profile().layer, link.layers)) continue;
    link_savings_ += saving;
    to_nearest_link_ = std::min({to_nearest_link_, least * Length(link.start.position - aim_),
                                 least * Length(link.end.position - aim_)});
  }
  std::vector<uint64_t>& open = scratch_->open;
  for (uint64_t& entry : open) {
    const auto portal = static_cast<uint32_t>(entry);
    const float total = scratch_->labels[portal].cost + Estimate(graph_.portals()[portal].position);
    entry = uint64_t{std::bit_cast<uint32_t>(total)} << 32 | portal;
  }
  std::make_heap(open.begin(), open.end(), std::greater());
  work_ += (links.size() + open.size()) / 4;
}

void PortalSearch::Leave(uint32_t portal, float cost, uint32_t parent) {
  const NavGraph::Portal& exit = graph_.portals()[portal];
  if (exit.twin == NavGraph::kNone) return;
  if (exit.link != NavGraph::kNone) {
    const Link& link = graph_.map().links->by_id()[exit.link];
    if (!link.two_way && exit.starts_link != (direction_ == Direction::kFromOrigin)) return;
    cost += link.seconds * speed_;
  }
  Scratch& scratch = *scratch_;
  Label& label = scratch.labels[exit.twin];
  if (label.stamp != scratch.stamp) {
    scratch.reached.push_back(exit.twin);
  } else if (cost >= label.cost || label.closed) {
    return;
  }
  label = {cost, parent, scratch.stamp, false};
  const Vec2 position =
      exit.link == NavGraph::kNone ? exit.position : graph_.portals()[exit.twin].position;
  scratch.open.push_back(uint64_t{std::bit_cast<uint32_t>(cost + Estimate(position))} << 32 |
                         exit.twin);
  std::push_heap(scratch.open.begin(), scratch.open.end(), std::greater());
}

uint32_t PortalSearch::ExpandNext() {
  Scratch& scratch = *scratch_;
  std::pop_heap(scratch.open.begin(), scratch.open.end(), std::greater());
  const auto portal = static_cast<uint32_t>(scratch.open.back());
  scratch.open.pop_back();
  if (std::exchange(scratch.labels[portal].closed, true)) return NavGraph::kNone;
  const float cost = scratch.labels[portal].cost;
  const uint32_t tile = graph_.portals()[portal].tile;
  const uint32_t first = graph_.FirstPortalOf(tile);
  const auto crossings = graph_.tile(tile).TableFor(diameter_).From(portal - first);
  for (const auto [to, across] : crossings) Leave(first + to, cost + across, portal);
  work_ += kExpansionWork + crossings.size() / 8;
  return portal;
}

void PortalSearch::ReachWithinTile() {
  Scratch& scratch = *scratch_;
  const Tile& tile = graph_.tile(scratch.origin.tile);
  best_ = tile.CostBetween(graph_.map(), diameter_, scratch.target.at, scratch.origin.at);
  if (scratch.origin_tree.costs.empty()) {
    tile.Spread(diameter_, scratch.origin.sightings, scratch.origin_tree);
    work_ += 2 * tile.nodes().size();
  }
  for (const auto [node, cost] : scratch.target.sightings) {
    if (cost + scratch.origin_tree.costs[node] >= best_) continue;
    best_ = cost + scratch.origin_tree.costs[node];
    best_node_ = node;
  }
}

float PortalSearch::Reach(const Footprint& target) {
  Scratch& scratch = *scratch_;
  Enter(target, scratch.target);
  AimAt(target.position);
  best_ = Tile::kNoWay;
  best_portal_ = NavGraph::kNone;
  best_node_ = Tile::kNoNode;
  if (scratch.target.tile == scratch.origin.tile) ReachWithinTile();

  const uint32_t first = graph_.FirstPortalOf(scratch.target.tile);
  const std::vector<float>& exits = scratch.target.costs;
  const auto try_portal = [&](uint32_t portal) {
    const Label* label = scratch.Find(portal);
    if (label == nullptr || label->cost + exits[portal - first] >= best_) return;
    best_ = label->cost + exits[portal - first];
    best_portal_ = portal;
  };
  for (uint32_t i = 0; i < exits.size(); ++i) try_portal(first + i);
  // A target that is shut in is not worth a search of the whole map.
  if (std::ranges::count(exits, Tile::kNoWay) == std::ssize(exits)) return best_;
  while (!scratch.open.empty() && work_ <= max_work_ &&
         std::bit_cast<float>(static_cast<uint32_t>(scratch.open.front() >> 32)) < best_) {
    const uint32_t portal = ExpandNext();
    if (portal - first < exits.size()) try_portal(portal);
  }
  return best_;
}

std::vector<uint32_t> PortalSearch::Flood() {
  while (!scratch_->open.empty() && work_ <= max_work_) ExpandNext();
  std::vector<uint32_t> tiles = {scratch_->origin.tile};
  for (const uint32_t portal : scratch_->reached) tiles.push_back(graph_.portals()[portal].tile);
  std::sort(tiles.begin(), tiles.end());
  tiles.erase(std::unique(tiles.begin(), tiles.end()), tiles.end());
  return tiles;
}

Tile::Index PortalSearch::BestSighting(const Entry& entry, Tile::Index portal) const {
  const Tile& tile = graph_.tile(entry.tile);
  const std::vector<float>& costs = tile.TableFor(diameter_).costs;
  return std::ranges::min(entry.sightings, {}, [&](const Tile::Sighting& seen) {
           return seen.cost + costs[size_t{seen.node} * tile.portal_count() + portal];
         }).node;
}

void PortalSearch::TraceWithin(uint32_t index, Tile::Index node, Tile::Index portal,
                               std::vector<PathNode>& path) const {
  const Tile& tile = graph_.tile(index);
  const std::vector<Tile::Index>& next = tile.TableFor(diameter_).next_nodes;
  for (; node != Tile::kNoNode; node = next[size_t{node} * tile.portal_count() + portal])
    path.push_back(NodeOf(tile, node));
}

void PortalSearch::Trace(std::vector<PathNode>& path) const {
  const Scratch& scratch = *scratch_;
  const std::span<const NavGraph::Portal> portals = graph_.portals();
  const auto in_tile = [&](uint32_t portal) {
    return static_cast<Tile::Index>(portal - graph_.FirstPortalOf(portals[portal].tile));
  };
  path.assign(1, {scratch.target.at});
  if (best_portal_ == NavGraph::kNone) {
    for (Tile::Index node = best_node_; node != Tile::kNoNode;
         node = scratch.origin_tree.parents[node]) {
      path.push_back(NodeOf(graph_.tile(scratch.origin.tile), node));
    }
  } else {
    TraceWithin(scratch.target.tile, BestSighting(scratch.target, in_tile(best_portal_)),
                in_tile(best_portal_), path);
  }
  for (uint32_t portal = best_portal_; portal != NavGraph::kNone;) {
    // Twins on a border are one point.
    if (portals[portal].link != NavGraph::kNone) {
      path.back().link = &graph_.map().links->by_id()[portals[portal].link];
    } else {
      path.pop_back();
    }
    const uint32_t twin = portals[portal].twin;
    portal = scratch.labels[portal].parent;
    if (portal != NavGraph::kNone) {
      TraceWithin(portals[twin].tile, in_tile(twin), in_tile(portal), path);
      continue;
    }
    const auto backwards = std::ssize(path);
    TraceWithin(scratch.origin.tile, BestSighting(scratch.origin, in_tile(twin)), in_tile(twin), path);
    std::reverse(path.begin() + backwards, path.end());
  }
  path.push_back({scratch.origin.at});
}

}  // namespace throng::internal
