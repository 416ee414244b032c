#include "obstacles/obstacle_set.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "model/outline.h"

namespace throng::internal {
namespace {

template <typename Item>
struct Entry {
  Item item;
  Box box;
  uint64_t curve_position = CurvePosition((box.low + box.high) / 2);
};

auto OrderOf(const Entry<Solid>& entry) {
  return std::tie(entry.curve_position, entry.item.obstacle);
}

auto OrderOf(const Entry<Wall>& entry) {
  const Wall& wall = entry.item;
  return std::tie(entry.curve_position, wall.obstacle, wall.center.x, wall.center.y, wall.axis.x,
                  wall.axis.y, wall.half_length, wall.heights);
}

template <typename Item>
bool operator<(const Entry<Item>& a, const Entry<Item>& b) {
  return OrderOf(a) < OrderOf(b);
}

template <typename Item>
struct Edits {
  std::vector<Entry<Item>> removed;
  std::vector<Entry<Item>> added;
};

Heights HeightsOf(const Obstacle& obstacle, const GroundMesh* ground) {
  return ground != nullptr && obstacle.z ? ground->Around(*obstacle.z) : Heights{};
}

Entry<Solid> SolidEntry(const Obstacle& obstacle, const GroundMesh* ground) {
  return {
      {&obstacle, obstacle.layer, obstacle.collides_with, obstacle.id, HeightsOf(obstacle, ground)},
      BoundsOf(obstacle)};
}

Entry<Wall> WallEntry(const Obstacle& obstacle, const Segment& edge, uint32_t tag,
                      Heights heights) {
  Wall wall = WallAlong(edge);
  wall.layer = obstacle.layer;
  wall.collides_with = obstacle.collides_with;
  wall.tag = tag;
  wall.heights = heights;
  wall.obstacle = obstacle.id;
  // The box must hold the wall as rounded into its own frame, not only as it was given.
  const float rounding =
      0x1p-21F * (std::abs(wall.center.x) + std::abs(wall.center.y) + wall.half_length);
  return {wall, BoundsOf(std::array{edge.a, edge.b}).Grown(edge.radius + rounding)};
}

template <typename Item>
Entry<Item> EntryAt(const SpatialIndex<Item>& index, size_t i) {
  return {index.items[i], index.boxes[i], index.curve_positions[i]};
}

template <typename Item>
SpatialIndex<Item> Merged(const SpatialIndex<Item>& old, Edits<Item> edits) {
  std::sort(edits.removed.begin(), edits.removed.end());
  std::stable_sort(edits.added.begin(), edits.added.end());
  SpatialIndex<Item> index;
  const size_t size = old.items.size() + edits.added.size() - edits.removed.size();
  index.items.reserve(size);
  index.boxes.reserve(size);
  index.curve_positions.reserve(size);
  const auto append = [&](const Entry<Item>& entry) {
    index.items.push_back(entry.item);
    index.boxes.push_back(entry.box);
    index.curve_positions.push_back(entry.curve_position);
  };
  // What stays between two edits is copied in one piece.
  size_t next = 0;
  const auto keep_until = [&](size_t end) {
    const auto copy = [&](auto& to, const auto& from) {
      to.insert(to.end(), from.data() + next, from.data() + end);
    };
    copy(index.items, old.items);
    copy(index.boxes, old.boxes);
    copy(index.curve_positions, old.curve_positions);
    next = end;
  };
  const auto keep_while = [&](const auto& stays) {
    size_t low = next;
    for (size_t high = old.items.size(); low < high;) {
      const size_t middle = (low + high) / 2;
      stays(EntryAt(old, middle)) ? low = middle + 1 : high = middle;
    }
    keep_until(low);
  };
  auto removed = edits.removed.begin();
  auto added = edits.added.begin();
  while (removed != edits.removed.end() || added != edits.added.end()) {
    if (added == edits.added.end() || (removed != edits.removed.end() && !(*added < *removed))) {
      keep_while([&](const Entry<Item>& entry) { return entry < *removed; });
      ++next;
      ++removed;
    } else {
      keep_while([&](const Entry<Item>& entry) { return !(*added < entry); });
      append(*added++);
    }
  }
  keep_until(old.items.size());
  index.tree = BoxTree(index.boxes);
  return index;
}

}  // namespace

Wall WallAlong(const Segment& edge) {
  const double dx = double{edge.b.x} - edge.a.x;
  const double dy = double{edge.b.y} - edge.a.y;
  const double length = std::sqrt(dx * dx + dy * dy);
  return {
      .center = (edge.a + edge.b) / 2,
      .axis = length > 0 ? Vec2{static_cast<float>(dx / length), static_cast<float>(dy / length)}
                         : Vec2{1, 0},
      .half_length = static_cast<float>(length / 2),
      .radius = edge.radius,
      .a = edge.a + Vec2{},
      .b = edge.b + Vec2{},
  };
}

template <typename Item>
IndexPatch<Item> PatchBetween(const SpatialIndex<Item>& from, const SpatialIndex<Item>& to) {
  IndexPatch<Item> patch;
  Edits<Item> edits;
  uint32_t old = 0;
  for (size_t i = 0; i < to.items.size(); ++i) {
    const auto kept = [&] { return old < from.items.size() && from.items[old] == to.items[i]; };
    while (old < from.items.size() && !kept() && !(EntryAt(to, i) < EntryAt(from, old)))
      patch.removed.push_back(old++);
    if (kept()) {
      ++old;
    } else {
      edits.added.push_back(EntryAt(to, i));
    }
  }
  while (old < from.items.size()) patch.removed.push_back(old++);
  patch.added = Merged({}, std::move(edits));
  return patch;
}

template IndexPatch<Wall> PatchBetween(const SpatialIndex<Wall>&, const SpatialIndex<Wall>&);
template IndexPatch<Solid> PatchBetween(const SpatialIndex<Solid>&, const SpatialIndex<Solid>&);

ObstacleSet::ObstacleSet(std::shared_ptr<const GroundMesh> ground)
    : ground_(std::move(ground)), shape_bytes_(ground_->bytes()) {
  const Obstacle owner{.id = kGroundEdge, .layer = kAllLayers};
  Edits<Wall> walls;
  for (const GroundMesh::Edge& edge : ground_->Edges())
    walls.added.push_back(WallEntry(owner, {edge.a, edge.b}, Wall::kGroundTag, edge.heights));
  walls_ = Merged({}, std::move(walls));
}

ObstacleSet::ObstacleSet(const ObstacleSet& old, const ObstacleChanges& changes)
    : ground_(old.ground_),
      layer_counts_(old.layer_counts_),
      last_tag_(old.last_tag_),
      shape_bytes_(old.shape_bytes_) {
  Edits<Wall> walls;
  Edits<Solid> solids;
  by_id_.reserve(old.by_id_.size() + changes.size());
  size_t next = 0;
  const auto keep = [&] {
    by_id_.push_back(old.by_id_[next]);
    tags_.push_back(old.tags_[next++]);
  };
  for (const auto& change : changes) {
    while (next < old.by_id_.size() && old.by_id_[next]->id < change.first) keep();
    const bool replaces = next < old.by_id_.size() && old.by_id_[next]->id == change.first;
    const Obstacle* before = replaces ? old.by_id_[next].get() : nullptr;
    const Obstacle* after = change.second.get();
    if (!replaces) last_tag_ = last_tag_ % (Wall::kGroundTag - 1) + 1;
    const uint32_t tag = replaces ? old.tags_[next++] : last_tag_;
    const auto entry = [&](const Obstacle& owner, Segment edge) {
      edge.radius += inset();
      return WallEntry(owner, edge, tag, HeightsOf(owner, ground()));
    };
    ForEachChangedEdge(
        before, after, [&](const Segment& edge) { walls.removed.push_back(entry(*before, edge)); },
        [&](const Segment& edge) { walls.added.push_back(entry(*after, edge)); });
    shape_bytes_ += BytesOf(after) - BytesOf(before);
    if (before != nullptr) {
      if (HasInside(*before)) solids.removed.push_back(SolidEntry(*before, ground()));
      const std::pair layers(before->layer, before->collides_with);
      if (--layer_counts_[layers] == 0) layer_counts_.erase(layers);
    }
    if (after == nullptr) continue;
    if (HasInside(*after)) solids.added.push_back(SolidEntry(*after, ground()));
    ++layer_counts_[{after->layer, after->collides_with}];
    by_id_.push_back(change.second);
    tags_.push_back(tag);
  }
  while (next < old.by_id_.size()) keep();
  walls_ = Merged(old.walls_, std::move(walls));
  solids_ = Merged(old.solids_, std::move(solids));
}

std::shared_ptr<const Obstacle> ObstacleSet::Find(ObstacleId id) const {
  const auto found = std::partition_point(by_id_.begin(), by_id_.end(),
                                          [&](const auto& obstacle) { return obstacle->id < id; });
  return found != by_id_.end() && (*found)->id == id ? *found : nullptr;
}

bool ObstacleSet::Contains(const Obstacle& obstacle, Vec2 point, size_t& steps) const {
  // To go through this many is quicker than to cast a ray through the walls of every obstacle.
  constexpr size_t kFewEdges = 256;
  constexpr size_t kEdgesPerStep = 16;
  const Polygon* polygon = PolygonOf(obstacle);
  if (const size_t edges = ContainsWork(obstacle); polygon == nullptr || edges <= kFewEdges) {
    steps += 1 + edges / kEdgesPerStep;
    return internal::Contains(obstacle, point);
  }
  bool inside = polygon->inverted;
  size_t walls = 0;
  const size_t nodes = walls_.tree.ForEachIn({point, {kMaxCoordinate, point.y}}, [&](uint32_t i) {
    const Wall& wall = walls_.items[i];
    inside ^= wall.obstacle == obstacle.id && !wall.is_ground_edge() &&
              CrossesRayFrom(point, wall.a, wall.b);
    ++walls;
    return true;
  });
  steps += nodes + walls;
  return inside;
}

ObstacleChanges ObstacleSet::ChangesTo(const ObstacleSet& other) const {
  ObstacleChanges changes;
  auto own = by_id_.begin();
  for (const std::shared_ptr<const Obstacle>& theirs : other.by_id_) {
    for (; own != by_id_.end() && (*own)->id <= theirs->id && *own != theirs; ++own)
      changes[(*own)->id] = nullptr;
    if (own != by_id_.end() && *own == theirs) {
      ++own;
    } else {
      changes[theirs->id] = theirs;
    }
  }
  for (; own != by_id_.end(); ++own) changes[(*own)->id] = nullptr;
  return changes;
}

size_t BytesOf(const Obstacle* obstacle, const Obstacle* earlier) {
  // Its place in a set, and the counts of its holders.
  constexpr size_t kOverhead = 48;
  if (obstacle == nullptr || obstacle == earlier) return 0;
  size_t bytes = sizeof(Obstacle) + kOverhead;
  if (!obstacle->grid) return bytes + EdgeCount(*obstacle) * sizeof(Vec2);
  const bool related = earlier != nullptr && DifferOnlyInCells(*earlier, *obstacle);
  for (uint32_t i = 0; i < obstacle->grid->layout().rows; ++i) {
    const std::string_view row = obstacle->grid->row(i);
    if (!related || row.data() != earlier->grid->row(i).data()) bytes += row.size();
  }
  return bytes;
}

Box BoundsOf(const Obstacle& obstacle) {
  if (const std::optional<TileGrid>& grid = obstacle.grid)
    return {grid->CornerOf(0, 0), grid->CornerOf(grid->layout().columns, grid->layout().rows)};
  if (const Polygon* polygon = PolygonOf(obstacle); polygon != nullptr && polygon->inverted)
    return Box{Vec2{}, Vec2{}}.Grown(2 * kMaxCoordinate);
  Box box;
  ForEachEdge(obstacle, [&](const Segment& edge) {
    box.Include(BoundsOf(std::array{edge.a, edge.b}).Grown(edge.radius));
  });
  return box;
}

}  // namespace throng::internal
