#include "space/obstacle_set.h"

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

  auto order() const { return std::tie(curve_position, item.obstacle); }
};

Entry<Wall> WallEntry(const Obstacle& obstacle, const Segment& edge, uint32_t tag) {
  const double dx = double{edge.b.x} - edge.a.x;
  const double dy = double{edge.b.y} - edge.a.y;
  const double length = std::sqrt(dx * dx + dy * dy);
  const Wall wall{
      .center = (edge.a + edge.b) / 2,
      .axis = length > 0 ? Vec2{static_cast<float>(dx / length), static_cast<float>(dy / length)}
                         : Vec2{1, 0},
      .half_length = static_cast<float>(length / 2),
      .radius = edge.radius,
      .layer = obstacle.layer,
      .collides_with = obstacle.collides_with,
      .tag = tag,
      .obstacle = obstacle.id,
  };
  // The box must hold the wall as rounded into its own frame, not only as it was given.
  const float rounding =
      0x1p-21F * (std::abs(wall.center.x) + std::abs(wall.center.y) + wall.half_length);
  return {wall, BoundsOf(std::array{edge.a, edge.b}).Grown(edge.radius + rounding)};
}

// The old index, less the items of changed obstacles, plus `added`.
template <typename Item>
SpatialIndex<Item> Merged(const SpatialIndex<Item>& old, const ObstacleChanges& changes,
                          std::vector<Entry<Item>> added) {
  // Stable, so that edges of one obstacle at one place stay in the order of its outline.
  std::stable_sort(added.begin(), added.end(),
                   [](const auto& a, const auto& b) { return a.order() < b.order(); });
  SpatialIndex<Item> index;
  const size_t most = old.items.size() + added.size();
  index.items.reserve(most);
  index.boxes.reserve(most);
  index.curve_positions.reserve(most);
  const auto append = [&](const Entry<Item>& entry) {
    index.items.push_back(entry.item);
    index.boxes.push_back(entry.box);
    index.curve_positions.push_back(entry.curve_position);
  };
  auto next = added.begin();
  for (size_t i = 0; i < old.items.size(); ++i) {
    const Entry<Item> kept{old.items[i], old.boxes[i], old.curve_positions[i]};
    if (changes.contains(kept.item.obstacle)) continue;
    while (next != added.end() && next->order() < kept.order()) append(*next++);
    append(kept);
  }
  std::for_each(next, added.end(), append);
  index.tree = BoxTree(index.boxes);
  return index;
}

}  // namespace

ObstacleSet::ObstacleSet(const ObstacleSet& old, const ObstacleChanges& changes)
    : last_tag_(old.last_tag_) {
  std::vector<Entry<Wall>> walls;
  std::vector<Entry<Solid>> solids;
  by_id_.reserve(old.by_id_.size() + changes.size());
  auto kept = old.by_id_.begin();
  for (const auto& change : changes) {
    for (; kept != old.by_id_.end() && (*kept)->id <= change.first; ++kept) {
      if ((*kept)->id != change.first) by_id_.push_back(*kept);
    }
    if (change.second == nullptr) continue;
    const Obstacle& obstacle = *by_id_.emplace_back(change.second);
    last_tag_ = std::max(last_tag_ + 1, 1U);
    ForEachEdge(obstacle, [&](const Segment& edge) {
      walls.push_back(WallEntry(obstacle, edge, last_tag_));
    });
    if (const auto* polygon = std::get_if<Polygon>(&obstacle.shape)) {
      solids.push_back({{polygon->points, obstacle.layer, obstacle.collides_with, obstacle.id},
                        BoundsOf(polygon->points)});
    }
  }
  by_id_.insert(by_id_.end(), kept, old.by_id_.end());
  walls_ = Merged(old.walls_, changes, std::move(walls));
  solids_ = Merged(old.solids_, changes, std::move(solids));
}

const Obstacle* ObstacleSet::Find(ObstacleId id) const {
  const auto found = std::partition_point(by_id_.begin(), by_id_.end(),
                                          [&](const auto& obstacle) { return obstacle->id < id; });
  return found != by_id_.end() && (*found)->id == id ? found->get() : nullptr;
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

Box BoundsOf(std::span<const Vec2> points) {
  Box box;
  for (const Vec2 point : points) box.Include(point);
  return box;
}

}  // namespace throng::internal
