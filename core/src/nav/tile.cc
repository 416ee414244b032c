#include "nav/tile.h"

#include <algorithm>
#include <bit>

#include "nav/sightlines.h"

namespace throng::internal {

Box TileShape::Grown(double margin) const {
  margin += 0x1p-22 * (std::abs(low.x) + std::abs(low.y) + size);
  return {(low - Point(margin, margin)).Rounded(),
          (low + Point(size + margin, size + margin)).Rounded()};
}

Tile::~Tile() {
  for (const std::atomic<const Table*>& table : tables_) delete table.load();
}

size_t Tile::bytes() const {
  return sizeof(*this) + barriers().size_bytes() + corners().size_bytes() + nodes().size_bytes() +
         std::span(edges_).size_bytes() + table_bytes_.load(std::memory_order_relaxed);
}

std::span<const Barrier> Tile::BarriersTo(float diameter) const {
  return {barriers_.begin(), std::ranges::lower_bound(barriers_, diameter, {}, &Barrier::width)};
}

float Tile::CostOf(const Map& map, const Footprint& from, const Footprint& to) const {
  return static_cast<float>(has_areas_
                                ? CostOfLine(map, layer_, cost_edges_, PlaceOf(from), PlaceOf(to))
                                : (to.position - from.position).Length());
}

float Tile::CostBetween(const Map& map, float diameter, const Footprint& from,
                        const Footprint& to) const {
  return Sightlines(map, BarriersTo(diameter), from).NarrowestTo(to) < diameter
             ? kNoWay
             : CostOf(map, from, to);
}

void Tile::LookAround(const Map& map, float diameter, const Footprint& eye,
                      std::vector<Sighting>& sightings) const {
  sightings.clear();
  const Sightlines lines(map, BarriersTo(diameter), eye);
  for (size_t i = 0; i < nodes_.size(); ++i) {
    const Node& node = nodes_[i];
    if (IsTangent(node, node.at.position - eye.position) &&
        lines.NarrowestTo(node.at) >= diameter) {
      sightings.push_back({static_cast<Index>(i), CostOf(map, eye, node.at)});
    }
  }
}

void Tile::Spread(float diameter, std::span<const Sighting> sources, Tree& tree) const {
  tree.costs.assign(nodes_.size(), kNoWay);
  tree.parents.assign(nodes_.size(), kNoNode);
  // A heap of the cost's bits, and then the node. Positive floats order like their bits.
  thread_local std::vector<uint64_t> open;
  const auto offer = [&](Index node, float cost, Index parent) {
    if (cost >= tree.costs[node]) return;
    tree.costs[node] = cost;
    tree.parents[node] = parent;
    // No shortest way bends at a portal.
    if (node < portal_count_ && parent != kNoNode) return;
    open.push_back(uint64_t{std::bit_cast<uint32_t>(cost)} << 32 | node);
    std::push_heap(open.begin(), open.end(), std::greater());
  };
  for (const Sighting& source : sources) offer(source.node, source.cost, kNoNode);
  while (!open.empty()) {
    std::pop_heap(open.begin(), open.end(), std::greater());
    const auto node = static_cast<Index>(open.back());
    const auto cost = std::bit_cast<float>(static_cast<uint32_t>(open.back() >> 32));
    open.pop_back();
    if (cost > tree.costs[node]) continue;
    for (uint32_t i = first_edge_[node]; i < first_edge_[node + 1]; ++i) {
      if (edges_[i].width >= diameter) offer(edges_[i].to, cost + edges_[i].cost, node);
    }
  }
}

// By the Bellman-Ford algorithm, for all portals at once. Its inner loop makes vectors,
// which is several times as fast as a run of Dijkstra's algorithm for each.
std::unique_ptr<Tile::Table> Tile::MakeTable(float diameter) const {
  const size_t portals = portal_count_;
  auto table = std::make_unique<Table>();
  table->costs.assign(nodes_.size() * portals, kNoWay);
  table->next_nodes.assign(table->costs.size(), kNoNode);
  const auto for_each_edge = [&](size_t node, const auto& visit) {
    for (uint32_t i = first_edge_[node]; i < first_edge_[node + 1]; ++i) {
      if (edges_[i].width >= diameter) visit(edges_[i]);
    }
  };
  // Returns whether a way from `node` is shorter by this edge.
  const auto relax = [&](size_t node, Index next, float cost) {
    float* __restrict own = &table->costs[node * portals];
    const float* __restrict theirs = &table->costs[next * portals];
    Index* __restrict nexts = &table->next_nodes[node * portals];
    int32_t any = 0;
    for (size_t i = 0; i < portals; ++i) {
      const float offer = theirs[i] + cost;
      const int32_t better = -int32_t{offer < own[i]};
      own[i] = std::min(own[i], offer);
      nexts[i] = static_cast<Index>((next & better) | (nexts[i] & ~better));
      any |= better;
    }
    return any != 0;
  };
  if (portals == 0) return table;

  for (size_t portal = 0; portal < portals; ++portal) {
    table->costs[portal * portals + portal] = 0;
    for_each_edge(portal, [&](const Edge& edge) {
      table->costs[edge.to * portals + portal] = edge.cost;
      table->next_nodes[edge.to * portals + portal] = static_cast<Index>(portal);
    });
  }
  // No shortest way bends at a portal, so those are done last. The other nodes are in the order of
  // their corners' positions, so sweeps to and fro carry a way far.
  std::vector<uint8_t> changed(nodes_.size(), 1);
  for (bool any = true, forth = true; std::exchange(any, false); forth = !forth) {
    for (size_t i = portals; i < nodes_.size(); ++i) {
      const auto node = static_cast<Index>(forth ? i : nodes_.size() - 1 - (i - portals));
      if (std::exchange(changed[node], 0) == 0) continue;
      for_each_edge(node, [&](const Edge& edge) {
        if (edge.to < portals || !relax(edge.to, node, edge.cost)) return;
        changed[edge.to] = 1;
        any = true;
      });
    }
  }
  for (size_t portal = 0; portal < portals; ++portal) {
    for_each_edge(portal, [&](const Edge& edge) {
      if (edge.to >= portals) relax(portal, edge.to, edge.cost);
    });
  }
  return table;
}

const Tile::Table& Tile::TableFor(float diameter) const {
  const auto closed = std::ranges::lower_bound(widths_, diameter) - widths_.begin();
  const Table* table = tables_[closed].load(std::memory_order_acquire);
  if (table != nullptr) return *table;
  std::unique_ptr<Table> made = MakeTable(diameter);
  // Another thread may have made the same.
  if (!tables_[closed].compare_exchange_strong(table, made.get())) return *table;
  table_bytes_ += made->costs.size() * (sizeof(float) + sizeof(Index));
  return *made.release();
}

}  // namespace throng::internal
