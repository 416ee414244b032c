#include "nav/tile.h"

#include <algorithm>
#include <bit>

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

float Tile::NarrowestCrossed(const Map& map, std::span<const Barrier> barriers,
                             const Footprint& from, const Footprint& to) {
  const GroundMesh* ground = map.ground();
  if (ground == nullptr) {
    for (const Barrier& barrier : barriers) {
      if (SegmentsCross(from.position, to.position, barrier.a, barrier.b)) return barrier.width;
    }
    return Heights::kUnbounded;
  }
  GroundMesh::Profile heights;
  const GroundMesh::Walk walk = ground->WalkTo(from, to.position, &heights);
  if (walk.blocked || std::abs(walk.end.z - to.z) >= ground->reach()) return Barrier::kWall;
  for (const Barrier& barrier : barriers) {
    if (SegmentsCross(from.position, to.position, barrier.a, barrier.b) &&
        barrier.heights.Contains(
            heights.HeightAt(CrossingShare(from.position, to.position, barrier.a, barrier.b)))) {
      return barrier.width;
    }
  }
  return Heights::kUnbounded;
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
  return NarrowestCrossed(map, BarriersTo(diameter), from, to) < diameter ? kNoWay
                                                                          : CostOf(map, from, to);
}

void Tile::LookAround(const Map& map, float diameter, const Footprint& eye,
                      std::vector<Sighting>& sightings) const {
  sightings.clear();
  const std::span<const Barrier> barriers = BarriersTo(diameter);
  for (size_t i = 0; i < nodes_.size(); ++i) {
    const Node& node = nodes_[i];
    if (IsTangent(node, node.at.position - eye.position) &&
        NarrowestCrossed(map, barriers, eye, node.at) >= diameter) {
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

std::unique_ptr<Tile::Table> Tile::MakeTable(float diameter) const {
  auto table = std::make_unique<Table>();
  table->costs.resize(nodes_.size() * portal_count_);
  table->next_nodes.resize(table->costs.size());
  table->first_crossing.push_back(0);
  Tree tree;
  for (Index portal = 0; portal < portal_count_; ++portal) {
    Spread(diameter, std::array{Sighting{portal, 0}}, tree);
    for (size_t node = 0; node < nodes_.size(); ++node) {
      table->costs[node * portal_count_ + portal] = tree.costs[node];
      table->next_nodes[node * portal_count_ + portal] = tree.parents[node];
      if (node < portal_count_ && node != portal && tree.costs[node] != kNoWay)
        table->crossings.push_back({static_cast<Index>(node), tree.costs[node]});
    }
    table->first_crossing.push_back(table->crossings.size());
  }
  return table;
}

const Tile::Table& Tile::TableFor(float diameter) const {
  size_t closed = 0;
  while (closed < widths_.size() && widths_[closed] < diameter) ++closed;
  const Table* table = tables_[closed].load(std::memory_order_acquire);
  if (table != nullptr) return *table;
  std::unique_ptr<Table> made = MakeTable(diameter);
  // Another thread may have made the same.
  if (!tables_[closed].compare_exchange_strong(table, made.get())) return *table;
  table_bytes_ += made->costs.size() * (sizeof(float) + sizeof(Index)) +
                  std::span(made->crossings).size_bytes();
  return *made.release();
}

}  // namespace throng::internal
