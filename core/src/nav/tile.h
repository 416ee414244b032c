#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <span>
#include <vector>

#include "nav/area_costs.h"
#include "nav/corners.h"

namespace throng::internal {

// In a flat world only its position counts.
using Footprint = GroundMesh::Footprint;

inline Place PlaceOf(const Footprint& at) { return {at.position.Rounded(), at.z}; }

// A square of the map, and the pieces of its outline that it shares with each neighbour.
struct TileShape {
  struct Border {
    Point from;
    Point to;

    friend bool operator==(const Border&, const Border&) = default;
  };

  // Rounded outwards.
  Box Grown(double margin) const;

  Point low;
  double size;
  std::vector<Border> borders;
};

// A visibility graph of one square of the map, for a point. Each edge knows the narrowest gate that
// it crosses, so the graph serves every radius. A tile is a pure function of what is in and near
// its square, and never changes.
class Tile {
 public:
  using Index = uint16_t;  // Of a node.
  static constexpr Index kNoNode = 0xFFFF;
  static constexpr size_t kMostNodes = 2048;
  static constexpr float kNoWay = Heights::kUnbounded;

  struct Node {
    Footprint at;
    // At a corner, the outward directions that it stands for. A path leaves it at a tangent.
    Vec2 first;
    Vec2 last;
    Index corner = kNoNode;
  };

  // The first nodes are portals, by which a search enters and leaves. Those on the borders come
  // first, border by border, and then these.
  struct LinkEnd {
    LinkId link;
    bool is_start;
  };

  // A node that is in sight, and what it costs to go there.
  struct Sighting {
    Index node;
    float cost;
  };

  // The positions of some corners. Lanes that are not in use have an infinite x.
  struct CornerBlock {
    static constexpr size_t kSize = 32;

    std::array<float, kSize> x;
    std::array<float, kSize> y;
  };

  // The shortest ways from some sources to each node.
  struct Tree {
    std::vector<float> costs;
    std::vector<Index> parents;
  };

  // The shortest ways to every portal, for one range of diameters.
  struct Table {
    // For each node, an element for each portal.
    std::vector<float> costs;
    std::vector<Index> next_nodes;
  };

  Tile(const Map& map, const Profile& profile, TileShape shape);
  ~Tile();

  const TileShape& shape() const { return shape_; }
  // No change outside it can change the tile.
  const Box& depends_on() const { return depends_on_; }

  std::span<const Node> nodes() const { return nodes_; }
  Index portal_count() const { return portal_count_; }
  // For each border, where its portals end.
  std::span<const Index> border_ends() const { return border_ends_; }
  std::span<const LinkEnd> link_ends() const { return link_ends_; }
  // Both in the order of x. The second is the faster to scan.
  std::span<const Corner> corners() const { return corners_; }
  std::span<const CornerBlock> corner_blocks() const { return corner_blocks_; }
  const Box& corner_bounds() const { return corner_bounds_; }
  float thickest_wall() const { return thickest_wall_; }
  // The walls, and then the gates from the narrowest on.
  std::span<const Barrier> barriers() const { return barriers_; }
  size_t bytes() const;
  // What it takes to find the cost of a line, beyond finding its length.
  Work work_of_cost() const {
    return has_areas_ ? kCostOfLineWork / 2 + cost_edges_.size() / 8 : 0;
  }

  // These take a map that the tile is valid for, and the width that a gate must have.

  // kNoWay if something is between them. Both are within the tile.
  float CostBetween(const Map& map, float diameter, const Footprint& from,
                    const Footprint& to) const;
  void LookAround(const Map& map, float diameter, const Footprint& eye,
                  std::vector<Sighting>& sightings) const;
  // By Dijkstra's algorithm.
  void Spread(float diameter, std::span<const Sighting> sources, Tree& tree) const;
  // It is made at its first use. Any thread may call it.
  const Table& TableFor(float diameter) const;

 private:
  friend class TileBuilder;

  struct Edge {
    Index to;
    float cost;
    float width;
  };

  bool IsTangent(const Node& node, Point way) const {
    // It errs towards yes, by about a degree and by how far the node stands off its corner.
    constexpr double kSlack = 0.01;
    return way.Dot(node.first) * way.Dot(node.last) <=
           kSlack * way.LengthSquared() + 4 * nudge_ * (std::abs(way.x) + std::abs(way.y));
  }

  std::span<const Barrier> BarriersTo(float diameter) const;
  float CostOf(const Map& map, const Footprint& from, const Footprint& to) const;
  std::unique_ptr<Table> MakeTable(float diameter) const;

  const TileShape shape_;
  const uint32_t layer_;
  const double nudge_;
  Box depends_on_;

  std::vector<Barrier> barriers_;
  std::vector<CostEdge> cost_edges_;
  bool has_areas_ = false;
  std::vector<Corner> corners_;
  std::vector<CornerBlock> corner_blocks_;
  Box corner_bounds_;
  float thickest_wall_ = 0;

  std::vector<Node> nodes_;
  Index portal_count_ = 0;
  std::vector<Index> border_ends_;
  std::vector<LinkEnd> link_ends_;
  std::vector<uint32_t> first_edge_;
  std::vector<Edge> edges_;

  // The different widths of the edges, rising. There is a table for each range between them.
  std::vector<float> widths_;
  mutable std::vector<std::atomic<const Table*>> tables_;
  mutable std::atomic<size_t> table_bytes_ = 0;
};

}  // namespace throng::internal
