#include "nav/nav_graph.h"

#include <algorithm>

#include "base/assert.h"
#include "nav/map_difference.h"

namespace throng::internal {
namespace {

// The root covers the world, and has the origin a third of the way across. So no border of a large
// tile comes near the origin, and no border is at a round number, where walls often are.
constexpr double kRootSize = 0x1p25;
constexpr double kRootLow = -0x1.555555555555p23;

// A cell is split if there are more ends of walls than this within a quarter of its size from it.
// Counting those nearby keeps large tiles away from dense places.
constexpr size_t kMostEnds = 256;
constexpr double kNearShare = 0.25;
// An entrance of an area has edges in all directions, so it counts for more than a wall's end.
constexpr size_t kEntranceWeight = 4;

// Three times what the default Limits::max_obstacles needs.
constexpr size_t kMostCells = 1 << 18;

}  // namespace

class NavGraph::Builder {
 public:
  Builder(NavGraph& graph, const NavGraph* earlier)
      : graph_(graph), cells_(graph.cells_), earlier_(earlier) {
    if (earlier == nullptr) return;
    const std::vector<Box> boxes = DifferenceOf(earlier->map_, graph.map_);
    for (const Box& box : boxes) all_changes_.Include(box);
    changes_ = BoxIndex(boxes);
    cells_.reserve(earlier->cells_.size() + 16);
  }

  void Build(ForEachIndex for_each) {
    cells_.push_back({{kRootLow, kRootLow}, kRootSize});
    Subdivide(0, earlier_ != nullptr ? 0 : kNone);
    if (cells_.size() > kMostCells) return cells_.clear();
    FindBordersWithin(0);
    BuildTiles(for_each);
    JoinPortals();
    JoinLinks();
    BoundCorners();
  }

 private:
  struct Leaf {
    uint32_t cell;
    uint32_t earlier_tile;
    uint32_t borders = 0;
  };
  struct SharedBorder {
    TileShape::Border border;
    uint32_t tiles[2];
    uint32_t indexes[2];  // Among the borders of each.
  };

  // The margin covers what ForEachWallIn adds.
  bool HasChanged(const Box& box) const {
    const Box near = box.Grown(static_cast<float>(graph_.profile_.unit / 8));
    return all_changes_.Overlaps(near) && changes_.Overlaps(near);
  }

  bool IsCrowded(const Box& near) const {
    const Map& map = graph_.map_;
    const Profile& profile = graph_.profile_;
    size_t ends = 0;
    ForEachWallIn(map, profile, near, [&](const Barrier& wall) {
      ends += near.Contains(wall.a.Rounded()) + near.Contains(wall.b.Rounded());
      return ends <= kMostEnds;
    });
    if (ends > kMostEnds) return true;
    map.links->ForEachEndIn(near, profile.layer,
                            [&](const Link&, bool) { ends += kEntranceWeight; });
    for (const CostEdge& edge : CostEdgesIn(map, profile.layer, near)) {
      ForEachEntrance(edge, profile, [&](Point point, Point /*across*/) {
        ends += near.Contains(point.Rounded()) ? kEntranceWeight : 0;
      });
      if (ends > kMostEnds) break;
    }
    return ends > kMostEnds;
  }

  // `old` is the same square in the earlier graph, if that has it.
  void Subdivide(uint32_t index, uint32_t old) {
    if (cells_.size() > kMostCells) return;
    const Point low = cells_[index].low;
    const double size = cells_[index].size;
    const Cell* before = old != kNone ? &earlier_->cells_[old] : nullptr;
    const Box near = TileShape{low, size}.Grown(kNearShare * size);
    const bool split = before != nullptr && !HasChanged(near)
                           ? before->tile == kNone
                           : size > graph_.profile_.unit && IsCrowded(near);
    if (!split) {
      cells_[index].tile = leaves_.size();
      leaves_.push_back({index, before != nullptr ? before->tile : kNone});
      return;
    }
    const auto first = static_cast<uint32_t>(cells_.size());
    cells_[index].first_child = first;
    for (const Point corner : {Point(0, 0), Point(1, 0), Point(0, 1), Point(1, 1)})
      cells_.push_back({low + corner * (size / 2), size / 2});
    const bool was_split = before != nullptr && before->tile == kNone;
    for (uint32_t child = 0; child < 4; ++child)
      Subdivide(first + child, was_split ? before->first_child + child : kNone);
  }

  void FindBordersWithin(uint32_t index) {
    const uint32_t first = cells_[index].first_child;
    if (first == kNone) return;
    for (uint32_t child = 0; child < 4; ++child) FindBordersWithin(first + child);
    FindBordersBetween(first, first + 1, 1);
    FindBordersBetween(first + 2, first + 3, 1);
    FindBordersBetween(first, first + 2, 2);
    FindBordersBetween(first + 1, first + 3, 2);
  }

  // `step` is 1 if `high` is beside `low` along x, and 2 if along y.
  void FindBordersBetween(uint32_t low, uint32_t high, uint32_t step) {
    const Cell& a = cells_[low];
    const Cell& b = cells_[high];
    if (a.tile == kNone || b.tile == kNone) {
      for (const uint32_t child : {0U, 3 - step}) {
        FindBordersBetween(a.tile != kNone ? low : a.first_child + child + step,
                           b.tile != kNone ? high : b.first_child + child, step);
      }
      return;
    }
    const Point across = step == 1 ? Point(1, 0) : Point(0, 1);
    const Point from = a.size < b.size ? a.low + across * a.size : b.low;
    borders_.push_back({{from, from + Point(across.y, across.x) * std::min(a.size, b.size)},
                        {a.tile, b.tile},
                        {leaves_[a.tile].borders++, leaves_[b.tile].borders++}});
  }

  void BuildTiles(ForEachIndex for_each) {
    std::vector<std::shared_ptr<const Tile>>& tiles = graph_.tiles_;
    std::vector<const Tile*> kept(leaves_.size());
    for (size_t i = 0; i < leaves_.size(); ++i) {
      if (leaves_[i].earlier_tile == kNone) continue;
      const Tile& tile = earlier_->tile(leaves_[i].earlier_tile);
      if (tile.shape().borders.size() == leaves_[i].borders && !HasChanged(tile.depends_on()))
        kept[i] = &tile;
    }
    for (const SharedBorder& shared : borders_) {
      for (int side = 0; side < 2; ++side) {
        const Tile*& tile = kept[shared.tiles[side]];
        if (tile != nullptr && tile->shape().borders[shared.indexes[side]] != shared.border)
          tile = nullptr;
      }
    }

    tiles.resize(leaves_.size());
    std::vector<std::pair<uint32_t, TileShape>> jobs;
    std::vector<uint32_t> job_of(leaves_.size(), kNone);
    for (uint32_t i = 0; i < leaves_.size(); ++i) {
      if (kept[i] != nullptr) {
        tiles[i] = earlier_->tiles_[leaves_[i].earlier_tile];
        continue;
      }
      job_of[i] = jobs.size();
      jobs.emplace_back(i, TileShape{cells_[leaves_[i].cell].low, cells_[leaves_[i].cell].size});
    }
    for (const SharedBorder& shared : borders_) {
      for (const uint32_t tile : shared.tiles) {
        if (job_of[tile] != kNone) jobs[job_of[tile]].second.borders.push_back(shared.border);
      }
    }
    for_each(jobs.size(), [&](uint32_t job) {
      tiles[jobs[job].first] =
          std::make_shared<Tile>(graph_.map_, graph_.profile_, std::move(jobs[job].second));
    });
    graph_.tiles_built_ = jobs.size();
  }

  void JoinPortals() {
    std::vector<Portal>& portals = graph_.portals_;
    graph_.first_portal_.reserve(leaves_.size() + 1);
    if (earlier_ != nullptr) portals.reserve(earlier_->portals_.size() + 256);
    for (uint32_t i = 0; i < leaves_.size(); ++i) {
      const Tile& tile = graph_.tile(i);
      graph_.first_portal_.push_back(portals.size());
      graph_.thickest_wall_ = std::max(graph_.thickest_wall_, tile.thickest_wall());
      const uint32_t old = leaves_[i].earlier_tile;
      // The earlier graph has the same positions in one piece, which is the faster to read.
      if (old != kNone && &earlier_->tile(old) == &tile) {
        for (uint32_t at = earlier_->first_portal_[old]; at < earlier_->first_portal_[old + 1];
             ++at)
          portals.push_back({earlier_->portals_[at].position, i});
        continue;
      }
      for (const Tile::Node& node : tile.nodes().first(tile.portal_count()))
        portals.push_back({node.at.position.Rounded(), i});
    }
    graph_.first_portal_.push_back(portals.size());

    for (const SharedBorder& shared : borders_) {
      uint32_t first[2];
      uint32_t count[2];
      for (int side = 0; side < 2; ++side) {
        const std::span<const Tile::Index> ends = graph_.tile(shared.tiles[side]).border_ends();
        const uint32_t begin = shared.indexes[side] > 0 ? ends[shared.indexes[side] - 1] : 0;
        first[side] = graph_.first_portal_[shared.tiles[side]] + begin;
        count[side] = ends[shared.indexes[side]] - begin;
      }
      // They differ only if one tile is solid.
      THRONG_ASSERT(count[0] == count[1] || count[0] == 0 || count[1] == 0);
      for (uint32_t i = 0; i < std::min(count[0], count[1]); ++i) {
        portals[first[0] + i].twin = first[1] + i;
        portals[first[1] + i].twin = first[0] + i;
      }
    }
  }

  void JoinLinks() {
    const LinkSet& links = *graph_.map_.links;
    if (links.by_id().empty()) return;
    std::vector<uint32_t> other_ends(links.by_id().size(), kNone);
    for (uint32_t tile = 0; tile < leaves_.size(); ++tile) {
      const std::span<const Tile::LinkEnd> ends = graph_.tile(tile).link_ends();
      uint32_t index = graph_.first_portal_[tile + 1] - ends.size();
      for (const Tile::LinkEnd& end : ends) {
        Portal& portal = graph_.portals_[index];
        portal.link = links.Find(end.link) - links.by_id().data();
        portal.starts_link = end.is_start;
        portal.twin = std::exchange(other_ends[portal.link], index);
        if (portal.twin != kNone) graph_.portals_[portal.twin].twin = index;
        ++index;
      }
    }
  }

  void BoundCorners() {
    for (size_t i = cells_.size(); i-- > 0;) {
      Cell& cell = cells_[i];
      if (cell.tile != kNone) cell.corners = graph_.tile(cell.tile).corner_bounds();
      for (uint32_t child = 0; cell.tile == kNone && child < 4; ++child)
        cell.corners.Include(cells_[cell.first_child + child].corners);
    }
    const auto has_corners = [](const Cell& cell) { return !cell.corners.empty(); };
    for (uint32_t& top = graph_.top_; cells_[top].tile == kNone;) {
      const std::span children(&cells_[cells_[top].first_child], 4);
      if (std::ranges::count_if(children, has_corners) != 1) break;
      top = &*std::ranges::find_if(children, has_corners) - cells_.data();
    }
  }

  NavGraph& graph_;
  std::vector<Cell>& cells_;
  const NavGraph* earlier_;
  Box all_changes_;
  BoxIndex changes_;
  std::vector<Leaf> leaves_;
  std::vector<SharedBorder> borders_;
};

NavGraph::NavGraph(Map map, const Profile& profile, const NavGraph* earlier, ForEachIndex for_each)
    : map_(std::move(map)), profile_(profile) {
  Builder(*this, earlier != nullptr && !earlier->too_large() ? earlier : nullptr).Build(for_each);
  for (const std::shared_ptr<const Area>& area : map_.areas->by_id()) {
    if (OnLayers(profile.layer, area->layers)) least_cost_ = std::min(least_cost_, area->cost);
  }
}

size_t NavGraph::bytes() const {
  size_t bytes = std::span(cells_).size_bytes() + portals().size_bytes();
  for (const std::shared_ptr<const Tile>& tile : tiles_) bytes += tile->bytes();
  return bytes;
}

uint32_t NavGraph::TileAt(Point point) const {
  const Cell* cell = cells_.data();
  while (cell->tile == kNone) {
    const Cell* children = &cells_[cell->first_child];
    cell = children + (point.x >= children[3].low.x) + 2 * (point.y >= children[3].low.y);
  }
  return cell->tile;
}

}  // namespace throng::internal
