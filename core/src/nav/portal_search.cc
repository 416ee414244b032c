#include "nav/portal_search.h"

#include <algorithm>
#include <bit>
#include <limits>

namespace throng::internal {
namespace {

// The estimate is inflated by this, as in weighted A*. A way by portals is a little longer than the
// straight line even over open ground, so with 1 the search would spread far to either side.
constexpr float kGreed = 1.3F;
// Not within this many of its tile's widths from the target, so that short trips stay short.
constexpr float kCarefulTiles = 2;

constexpr Work kExpansionWork = 9;
constexpr size_t kPortalsPerWork = 8;
constexpr size_t kSightTestsPerWork = 64;

// A key is the estimated total of a way through a portal, with the portal's index within its tile
// in place of the lowest bits. Positive floats order like their bits.
constexpr int32_t kIndexMask = Tile::kMostNodes - 1;
constexpr int32_t kNotOpen = std::numeric_limits<int32_t>::max();
constexpr float kClosed = -1;

int32_t KeyOf(float total, uint32_t index) {
  return (std::bit_cast<int32_t>(total) & ~kIndexMask) | static_cast<int32_t>(index);
}

PathNode NodeOf(const Tile& tile, Tile::Index index) {
  const Tile::Node& node = tile.nodes()[index];
  return {node.at, node.corner != Tile::kNoNode ? &tile.corners()[node.corner] : nullptr};
}

}  // namespace

// Kept between searches, so that none has to clear a label for every portal.
//
// A label is of the way to a portal from within its own tile, so the labels of one tile are side by
// side, and relaxing them is one loop that the compiler makes vectors of. The queue holds tiles.
struct PortalSearch::Scratch {
  static inline thread_local std::vector<std::unique_ptr<Scratch>> spares;

  struct TileLabel {
    uint32_t stamp = 0;  // Tells this search's labels from those of earlier ones.
    int32_t queued;      // The least key, when it was last put in the queue.
    const float* table;
    bool is_aimed = false;  // Whether its estimates are for the present target.
  };

  // For each portal.
  std::vector<float> costs;
  std::vector<float> bounds;  // What a new way must beat. Once it is closed, none can.
  std::vector<float> estimates;
  std::vector<int32_t> keys;
  std::vector<uint32_t> entrances;  // The portal by which the way entered the tile, if any.

  std::vector<TileLabel> tiles;
  uint32_t stamp = 0;
  std::vector<uint64_t> open;  // A heap of a key, and then the tile.
  std::vector<uint32_t> touched;
  Entry origin;
  Entry target;
  Tile::Tree origin_tree;  // Within the origin's tile. Empty until a target is there.
};

PortalSearch::PortalSearch(const NavGraph& graph, Terrain& terrain, float speed,
                           const Footprint& origin, Direction direction, Work max_work)
    : graph_(graph),
      work_(terrain.work),
      max_work_(max_work),
      diameter_(terrain.diameter()),
      speed_(speed),
      direction_(direction),
      aim_(origin.position.Rounded()) {
  if (Scratch::spares.empty()) Scratch::spares.push_back(std::make_unique<Scratch>());
  scratch_ = std::move(Scratch::spares.back());
  Scratch::spares.pop_back();
  Scratch& scratch = *scratch_;
  if (++scratch.stamp == 0) scratch = {.stamp = 1};
  if (const size_t portals = graph.portals().size(); scratch.costs.size() < portals) {
    for (auto* numbers : {&scratch.costs, &scratch.bounds, &scratch.estimates})
      numbers->resize(portals);
    scratch.keys.resize(portals);
    scratch.entrances.resize(portals);
  }
  if (scratch.tiles.size() < graph.tile_count()) scratch.tiles.resize(graph.tile_count());
  scratch.open.clear();
  scratch.touched.clear();
  scratch.origin_tree.costs.clear();

  Enter(origin, scratch.origin);
  Touch(scratch.origin.tile);
  Relax(scratch.origin.tile, 0, scratch.origin.costs.data(), NavGraph::kNone);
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
  work_ += entry.sightings.size() * tile.work_of_cost();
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
inline float PortalSearch::Estimate(Vec2 position) const {
  const float distance = Length(position - aim_);
  const float straight =
      graph_.least_cost() * std::max(distance, kGreed * distance - (kGreed - 1) * careful_within_);
  return std::max(straight - link_savings_, std::min(straight, to_nearest_link_));
}

void PortalSearch::AimAt(Point target) {
  aim_ = target.Rounded();
  careful_within_ =
      kCarefulTiles * static_cast<float>(graph_.tile(scratch_->target.tile).shape().size);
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
  work_ += links.size() / 4 + scratch_->touched.size() / 16;
  scratch_->open.clear();
  for (const uint32_t tile : scratch_->touched) {
    Scratch::TileLabel& label = scratch_->tiles[tile];
    label.is_aimed = false;
    if (std::exchange(label.queued, kNotOpen) == kNotOpen) continue;
    EstimateFor(tile);
    Enqueue(tile);
  }
}

float PortalSearch::CostOfLeaving(const NavGraph::Portal& exit) const {
  if (exit.twin == NavGraph::kNone) return Tile::kNoWay;
  if (exit.link == NavGraph::kNone) return 0;
  const Link& link = graph_.map().links->by_id()[exit.link];
  const bool may_take = link.two_way || exit.starts_link == (direction_ == Direction::kFromOrigin);
  return may_take ? link.seconds * speed_ : Tile::kNoWay;
}

void PortalSearch::EstimateFor(uint32_t tile) {
  Scratch& scratch = *scratch_;
  const uint32_t first = graph_.FirstPortalOf(tile);
  const uint32_t end = graph_.FirstPortalOf(tile + 1);
  const NavGraph::Portal* __restrict portals = graph_.portals().data() + first;
  const float* __restrict costs = scratch.costs.data() + first;
  float* __restrict estimates = scratch.estimates.data() + first;
  int32_t* __restrict keys = scratch.keys.data() + first;
  const uint32_t count = end - first;
  for (uint32_t i = 0; i < count; ++i) estimates[i] = Estimate(portals[i].position);
  // The ends of links come last.
  for (size_t i = count - graph_.tile(tile).link_ends().size(); i < count; ++i) {
    if (portals[i].twin != NavGraph::kNone)
      estimates[i] =
          CostOfLeaving(portals[i]) + Estimate(graph_.portals()[portals[i].twin].position);
  }
  for (uint32_t i = 0; i < count; ++i) {
    const int32_t key = KeyOf(costs[i] + estimates[i], i);
    keys[i] = keys[i] != kNotOpen ? key : kNotOpen;
  }
  scratch.tiles[tile].is_aimed = true;
  work_ += 1 + count / kPortalsPerWork;
}

void PortalSearch::Touch(uint32_t tile) {
  Scratch& scratch = *scratch_;
  if (scratch.tiles[tile].stamp == scratch.stamp) {
    if (!scratch.tiles[tile].is_aimed) EstimateFor(tile);
    return;
  }
  scratch.tiles[tile] = {scratch.stamp, kNotOpen,
                         graph_.tile(tile).TableFor(diameter_).costs.data()};
  scratch.touched.push_back(tile);
  work_ += kExpansionWork;
  const uint32_t first = graph_.FirstPortalOf(tile);
  const uint32_t count = graph_.FirstPortalOf(tile + 1) - first;
  std::fill_n(scratch.costs.data() + first, count, Tile::kNoWay);
  for (uint32_t i = first; i < first + count; ++i)
    scratch.bounds[i] = CostOfLeaving(graph_.portals()[i]) == Tile::kNoWay ? kClosed : Tile::kNoWay;
  std::fill_n(scratch.keys.data() + first, count, kNotOpen);
  EstimateFor(tile);
}

void PortalSearch::Relax(uint32_t tile, float cost, const float* __restrict onward,
                         uint32_t entrance) {
  Scratch& scratch = *scratch_;
  const uint32_t first = graph_.FirstPortalOf(tile);
  const uint32_t count = graph_.FirstPortalOf(tile + 1) - first;
  float* __restrict costs = scratch.costs.data() + first;
  float* __restrict bounds = scratch.bounds.data() + first;
  const float* __restrict estimates = scratch.estimates.data() + first;
  int32_t* __restrict keys = scratch.keys.data() + first;
  uint32_t* __restrict entrances = scratch.entrances.data() + first;
  for (uint32_t i = 0; i < count; ++i) {
    const float offer = cost + onward[i];
    const int32_t better = -int32_t{offer < bounds[i]};
    const auto choose = [better]<typename T>(T& label, T value) {
      label = std::bit_cast<T>((std::bit_cast<int32_t>(value) & better) |
                               (std::bit_cast<int32_t>(label) & ~better));
    };
    choose(costs[i], offer);
    choose(bounds[i], offer);
    choose(keys[i], KeyOf(offer + estimates[i], i));
    choose(entrances[i], entrance);
  }
  work_ += kExpansionWork + count / kPortalsPerWork;
  Enqueue(tile);
}

void PortalSearch::Enqueue(uint32_t tile) {
  Scratch& scratch = *scratch_;
  int32_t least = kNotOpen;
  const int32_t* keys = scratch.keys.data();
  for (size_t i = graph_.FirstPortalOf(tile), end = graph_.FirstPortalOf(tile + 1); i < end; ++i)
    least = std::min(least, keys[i]);
  if (std::exchange(scratch.tiles[tile].queued, least) == least || least == kNotOpen) return;
  scratch.open.push_back(static_cast<uint64_t>(least) << 32 | tile);
  std::push_heap(scratch.open.begin(), scratch.open.end(), std::greater());
}

bool PortalSearch::IsOpenBelow(float cost) const {
  const std::vector<uint64_t>& open = scratch_->open;
  return !open.empty() && work_ <= max_work_ &&
         std::bit_cast<float>(static_cast<uint32_t>(open.front() >> 32)) < cost;
}

uint32_t PortalSearch::ExpandNext() {
  Scratch& scratch = *scratch_;
  std::pop_heap(scratch.open.begin(), scratch.open.end(), std::greater());
  const auto key = static_cast<int32_t>(scratch.open.back() >> 32);
  const auto from = static_cast<uint32_t>(scratch.open.back());
  scratch.open.pop_back();
  if (key != scratch.tiles[from].queued) return NavGraph::kNone;
  const auto close = [&](uint32_t portal) {
    scratch.bounds[portal] = kClosed;
    scratch.keys[portal] = kNotOpen;
  };
  const uint32_t index = graph_.FirstPortalOf(from) + (key & kIndexMask);
  close(index);
  Enqueue(from);

  const NavGraph::Portal& exit = graph_.portals()[index];
  const uint32_t tile = graph_.portals()[exit.twin].tile;
  Touch(tile);
  // To go back the same way could gain nothing.
  close(exit.twin);
  const size_t first = graph_.FirstPortalOf(tile);
  const size_t count = graph_.FirstPortalOf(tile + 1) - first;
  Relax(tile, scratch.costs[index] + CostOfLeaving(exit),
        scratch.tiles[tile].table + (exit.twin - first) * count, exit.twin);
  return exit.twin;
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

float PortalSearch::CostThrough(uint32_t portal) const {
  const Scratch& scratch = *scratch_;
  const uint32_t twin = graph_.portals()[portal].twin;
  if (twin == NavGraph::kNone) return Tile::kNoWay;
  const NavGraph::Portal& exit = graph_.portals()[twin];
  if (scratch.tiles[exit.tile].stamp != scratch.stamp) return Tile::kNoWay;
  return scratch.costs[twin] + CostOfLeaving(exit) +
         scratch.target.costs[portal - graph_.FirstPortalOf(scratch.target.tile)];
}

bool PortalSearch::TakeRival() {
  // How much more a rival may cost.
  constexpr float kHandicap = 1.3F;
  const uint32_t tile = scratch_->target.tile;
  if (best_ > graph_.tile(tile).shape().size) return false;
  const float last = std::max(rival_, best_);
  rival_ = kHandicap * best_;
  bool found = false;
  for (uint32_t portal = graph_.FirstPortalOf(tile); portal < graph_.FirstPortalOf(tile + 1);
       ++portal) {
    const float cost = CostThrough(portal);
    if (cost <= last || cost >= rival_) continue;
    rival_ = cost;
    best_portal_ = portal;
    found = true;
  }
  return found;
}

float PortalSearch::Reach(const Footprint& target) {
  Scratch& scratch = *scratch_;
  Enter(target, scratch.target);
  AimAt(target.position);
  best_ = Tile::kNoWay;
  rival_ = 0;
  best_portal_ = NavGraph::kNone;
  best_node_ = Tile::kNoNode;
  if (scratch.target.tile == scratch.origin.tile) ReachWithinTile();

  const uint32_t first = graph_.FirstPortalOf(scratch.target.tile);
  const std::vector<float>& exits = scratch.target.costs;
  const auto try_portal = [&](uint32_t portal) {
    const float cost = CostThrough(portal);
    if (cost >= best_) return;
    best_ = cost;
    best_portal_ = portal;
  };
  for (uint32_t i = 0; i < exits.size(); ++i) try_portal(first + i);
  // A target that is shut in is not worth a search of the whole map.
  if (std::ranges::count(exits, Tile::kNoWay) == std::ssize(exits)) return best_;
  while (IsOpenBelow(best_)) {
    const uint32_t portal = ExpandNext();
    if (portal - first < exits.size()) try_portal(portal);
  }
  return best_;
}

std::vector<uint32_t> PortalSearch::Flood() {
  while (!scratch_->open.empty() && work_ <= max_work_) ExpandNext();
  std::vector<uint32_t> tiles = scratch_->touched;
  std::sort(tiles.begin(), tiles.end());
  return tiles;
}

Tile::Index PortalSearch::BestSighting(const Entry& entry, Tile::Index portal) const {
  const Tile& tile = graph_.tile(entry.tile);
  const std::vector<float>& costs = tile.TableFor(diameter_).costs;
  return std::ranges::min(entry.sightings, {},
                          [&](const Tile::Sighting& seen) {
                            return seen.cost +
                                   costs[size_t{seen.node} * tile.portal_count() + portal];
                          })
      .node;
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
    portal = scratch.entrances[twin];
    if (portal != NavGraph::kNone) {
      TraceWithin(portals[twin].tile, in_tile(twin), in_tile(portal), path);
      continue;
    }
    const auto backwards = std::ssize(path);
    TraceWithin(scratch.origin.tile, BestSighting(scratch.origin, in_tile(twin)), in_tile(twin),
                path);
    std::reverse(path.begin() + backwards, path.end());
  }
  path.push_back({scratch.origin.at});
}

}  // namespace throng::internal
