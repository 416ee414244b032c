// Builds a tile's reduced visibility graph: the only edges at a corner are its tangents.
//
// Any path along the edges is sound wherever the nodes are, since each edge is tested against every
// barrier. Their placement only decides how short it is.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "nav/sightlines.h"
#include "nav/tile.h"

namespace throng::internal {
namespace {

// An open border gets this many portals. With fewer, searches are faster and paths are longer.
constexpr double kPortalsPerBorder = 5;

// A tile is split long before it has this much, unless that is all within a few agents' widths.
// Such a tile would take seconds to build, so routes treat it as solid.
constexpr size_t kMostWalls = 2048;
constexpr size_t kMostNodes = Tile::kMostNodes;

// In Profile::unit: how far inside a road, or outside a swamp, a route keeps where there is room.
constexpr double kVerge = 0.125;

}  // namespace

class TileBuilder {
 public:
  TileBuilder(const Map& map, const Profile& profile, Tile& tile)
      : map_(map), profile_(profile), tile_(tile), box_(tile.shape_.Grown(4 * profile.nudge())) {}

  void Build() {
    if (FindBarriers()) {
      tile_.cost_edges_ = CostEdgesIn(map_, profile_.layer, box_);
      map_.areas->ForEachIn(box_, profile_.layer,
                            [&](const Area& area) { tile_.has_areas_ |= area.cost != 1; });
      if (!tile_.has_areas_) tile_.cost_edges_.clear();
      AddPortals();
      for (size_t i = 0; i < tile_.corners_.size(); ++i) AddNodesAt(static_cast<Tile::Index>(i));
      AddEntrances();
    }
    if (overfull_ || tile_.nodes_.size() > kMostNodes) MakeSolid();
    Connect();
  }

 private:
  using Node = Tile::Node;

  void Gather(double margin, std::vector<Barrier>& walls) {
    walls.clear();
    tile_.depends_on_ = tile_.shape_.Grown(margin);
    ForEachWallIn(map_, profile_, tile_.depends_on_, [&](const Barrier& wall) {
      if (!Touches(tile_.depends_on_.Grown(wall.radius), wall.a, wall.b)) return true;
      walls.push_back(wall);
      tile_.thickest_wall_ = std::max(tile_.thickest_wall_, wall.radius);
      return !(overfull_ = walls.size() > kMostWalls);
    });
  }

  // A gate that crosses the tile may start at a corner outside it.
  bool FindBarriers() {
    std::vector<Barrier> walls;
    const double margin = profile_.widest_gate() + 4 * profile_.nudge();
    Gather(margin, walls);
    if (!overfull_ && tile_.thickest_wall_ > 0) Gather(margin + 2 * tile_.thickest_wall_, walls);
    if (overfull_) return false;

    std::vector<Barrier> gates;
    for (Corner& corner : FindCorners(map_, profile_, walls, tile_.depends_on_)) {
      FindGates(profile_, walls, corner, gates);
      const Vec2 vertex = corner.vertex.Rounded();
      if (!box_.Contains(vertex)) continue;
      const size_t lane = tile_.corners_.size() % Tile::CornerBlock::kSize;
      if (lane == 0) tile_.corner_blocks_.emplace_back().x.fill(INFINITY);
      tile_.corner_blocks_.back().x[lane] = vertex.x;
      tile_.corner_blocks_.back().y[lane] = vertex.y;
      tile_.corners_.push_back(corner);
      tile_.corner_bounds_.Include(vertex);
    }
    const auto outside = [&](const Barrier& barrier) {
      return !Touches(box_, barrier.a, barrier.b);
    };
    std::erase_if(walls, outside);
    std::erase_if(gates, outside);
    std::sort(gates.begin(), gates.end());
    gates.erase(std::unique(gates.begin(), gates.end()), gates.end());
    // A long wall is the likeliest to end a test of sight.
    std::ranges::stable_sort(walls, std::greater(),
                             [](const Barrier& wall) { return (wall.b - wall.a).LengthSquared(); });
    tile_.barriers_.reserve(walls.size() + gates.size());
    tile_.barriers_.assign(walls.begin(), walls.end());
    tile_.barriers_.insert(tile_.barriers_.end(), gates.begin(), gates.end());
    return true;
  }

  // The neighbour finds the same ones, since it has the same barriers along the border.
  void AddPortalsOn(const TileShape::Border& border) {
    const auto [from, to] = border;
    std::vector<double> cuts = {0, 1};
    const auto cut = [&](const auto& line) {
      if (SegmentsCross(border.from, border.to, line.a, line.b))
        cuts.push_back(CrossingShare(border.from, border.to, line.a, line.b));
    };
    std::ranges::for_each(tile_.barriers_, cut);
    std::ranges::for_each(
        CostEdgesIn(map_, profile_.layer,
                    BoxAround(from.Rounded(), to.Rounded()).Grown(profile_.nudge())),
        cut);
    std::sort(cuts.begin(), cuts.end());
    for (size_t i = 1; i < cuts.size() && tile_.nodes_.size() <= kMostNodes; ++i) {
      const double share = cuts[i] - cuts[i - 1];
      if (share * (to - from).Length() < profile_.nudge()) continue;
      const int count = std::max(static_cast<int>(std::lround(share * kPortalsPerBorder)), 1);
      for (int portal = 0; portal < count; ++portal) {
        map_.ForEachFloorAt(from + (to - from) * (cuts[i - 1] + share * (portal + 0.5) / count),
                            [&](const Footprint& at) { tile_.nodes_.push_back({at}); });
      }
    }
  }

  void AddPortals() {
    for (const TileShape::Border& border : tile_.shape_.borders) {
      AddPortalsOn(border);
      tile_.border_ends_.push_back(tile_.nodes_.size());
    }
    std::vector<std::pair<const Link*, bool>> ends;
    map_.links->ForEachEndIn(box_, profile_.layer, [&](const Link& link, bool is_start) {
      ends.emplace_back(&link, is_start);
    });
    std::sort(ends.begin(), ends.end());
    const TileShape& shape = tile_.shape_;
    for (const auto& [link, is_start] : ends) {
      const Place& end = is_start ? link->start : link->end;
      const Point in_tile = Point(end.position) - shape.low;
      if (std::min(in_tile.x, in_tile.y) < 0 || std::max(in_tile.x, in_tile.y) >= shape.size)
        continue;
      const std::optional<Footprint> floor = map_.ground() != nullptr
                                                 ? map_.ground()->FloorNear(end.position, end.z)
                                                 : Footprint{end.position, 0, 0};
      if (!floor) continue;
      tile_.nodes_.push_back({*floor});
      tile_.link_ends_.push_back({link->id, is_start});
    }
    tile_.portal_count_ = tile_.nodes_.size();
  }

  // One for each quarter turn, so that no edge runs exactly along a thin wall.
  void AddNodesAt(Tile::Index index) {
    const Corner& corner = tile_.corners_[index];
    const auto add = [&](Vec2 first, Vec2 last) {
      const Point position = corner.vertex + (Point(first) + last).Unit() * profile_.nudge();
      const std::optional<Footprint> at = map_.ground() != nullptr
                                              ? map_.ground()->FloorNear(position, corner.z)
                                              : Footprint{position, 0, 0};
      if (at) tile_.nodes_.push_back({*at, first, last, index});
    };
    constexpr float kRightAngle = -1e-3F;
    if (corner.first == Vec2{}) {
      for (const Vec2 first : {Vec2{1, 0}, {0, 1}, {-1, 0}, {0, -1}}) add(first, Left(first));
    } else if (Dot(corner.first, corner.last) > kRightAngle) {
      add(corner.first, corner.last);
    } else {
      add(corner.first, corner.outward);
      add(corner.outward, corner.last);
    }
  }

  // On the cheaper side of each edge of an area.
  void AddEntrances() {
    const auto add = [&](Point point, Point across) {
      if (!box_.Contains(point.Rounded()) || tile_.nodes_.size() > kMostNodes) return;
      for (const double verge : {kVerge * profile_.unit, kVerge / 16 * profile_.unit}) {
        bool added = false;
        for (const Point side : {across * verge, across * -verge}) {
          if (!box_.Contains((point + side).Rounded())) continue;
          map_.ForEachFloorAt(point + side, [&](const Footprint& at) {
            if (CostAt(map_, profile_.layer, PlaceOf(at)) >=
                CostAt(map_, profile_.layer, {(point - side).Rounded(), at.z})) {
              return;
            }
            tile_.nodes_.push_back({at});
            added = true;
          });
        }
        if (added) return;
      }
    };
    for (const CostEdge& edge : tile_.cost_edges_) ForEachEntrance(edge, profile_, add);
  }

  void MakeSolid() {
    tile_.nodes_.clear();
    tile_.link_ends_.clear();
    tile_.portal_count_ = 0;
    tile_.border_ends_.assign(tile_.shape_.borders.size(), 0);
  }

  void Connect() {
    struct Pair {
      Tile::Index from;
      Tile::Edge edge;
    };
    const std::vector<Node>& nodes = tile_.nodes_;
    std::vector<Pair> pairs;
    std::vector<uint32_t>& first_edge = tile_.first_edge_;
    first_edge.assign(nodes.size() + 2, 0);
    for (size_t from = 0; from < nodes.size(); ++from) {
      const Sightlines lines(map_, tile_.barriers_, nodes[from].at);
      for (size_t to = from + 1; to < nodes.size(); ++to) {
        const Node& a = nodes[from];
        const Node& b = nodes[to];
        const Point way = b.at.position - a.at.position;
        if (!(tile_.IsTangent(a, way) & tile_.IsTangent(b, way))) continue;
        const float width = lines.NarrowestTo(b.at);
        if (width <= 0) continue;
        // The nodes of a thick corner are at its centre, but a path goes round its rim.
        const bool rounds = a.corner != Tile::kNoNode && a.corner == b.corner;
        const float cost =
            tile_.CostOf(map_, a.at, b.at) + (rounds ? tile_.corners_[a.corner].radius : 0);
        pairs.push_back(
            {static_cast<Tile::Index>(from), {static_cast<Tile::Index>(to), cost, width}});
        ++first_edge[from + 2];
        ++first_edge[to + 2];
        if (width <= profile_.unit) tile_.widths_.push_back(width);
      }
    }
    std::partial_sum(first_edge.begin(), first_edge.end(), first_edge.begin());
    tile_.edges_.resize(2 * pairs.size());
    for (const auto& [from, edge] : pairs) {
      tile_.edges_[first_edge[from + 1]++] = edge;
      tile_.edges_[first_edge[edge.to + 1]++] = {from, edge.cost, edge.width};
    }
    std::vector<float>& widths = tile_.widths_;
    std::sort(widths.begin(), widths.end());
    widths.erase(std::unique(widths.begin(), widths.end()), widths.end());
    widths.shrink_to_fit();
    tile_.tables_ = std::vector<std::atomic<const Tile::Table*>>(widths.size() + 1);
  }

  const Map& map_;
  const Profile& profile_;
  Tile& tile_;
  // A little more than the square, since a corner just outside it can have a node inside.
  const Box box_;
  bool overfull_ = false;
};

Tile::Tile(const Map& map, const Profile& profile, TileShape shape)
    : shape_(std::move(shape)), layer_(profile.layer), nudge_(profile.nudge()) {
  TileBuilder(map, profile, *this).Build();
}

}  // namespace throng::internal
