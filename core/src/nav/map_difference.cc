#include "nav/map_difference.h"

#include <algorithm>

#include "model/outline.h"

namespace throng::internal {
namespace {

// Cells can change from solid to open while every edge stays.
void AddChangedCells(const TileGrid& before, const TileGrid& after, std::vector<Box>& boxes) {
  for (uint32_t row = 0; row < after.layout().rows; ++row) {
    const std::string_view old = before.row(row);
    const std::string_view now = after.row(row);
    if (old.data() == now.data()) continue;
    for (uint32_t byte = 0; byte < now.size(); ++byte) {
      const auto changed = static_cast<uint8_t>(old[byte] ^ now[byte]);
      if (changed == 0) continue;
      boxes.push_back({after.CornerOf(8 * byte + std::countl_zero(changed), row),
                       after.CornerOf(8 * byte + 8 - std::countr_zero(changed), row + 1)});
    }
  }
}

void AddObstacles(const ObstacleSet& before, const ObstacleSet& after, std::vector<Box>& boxes) {
  const auto add = [&](const Segment& edge) {
    // The polygon that stands for a thick wall is a little larger.
    constexpr float kMargin = 1.01F;
    boxes.push_back(BoxAround(edge.a, edge.b).Grown(kMargin * (edge.radius + after.inset())));
  };
  for (const auto& [id, now] : before.ChangesTo(after)) {
    const std::shared_ptr<const Obstacle> old = before.Find(id);
    ForEachChangedEdge(old.get(), now.get(), add, add);
    if (old != nullptr && now != nullptr && DifferOnlyInCells(*old, *now))
      AddChangedCells(*old->grid, *now->grid, boxes);
  }
}

void AddMissing(const AreaSet& from, const AreaSet& in, std::vector<Box>& boxes) {
  for (size_t i = 0; i < from.by_id().size(); ++i) {
    if (in.Find(from.by_id()[i]->id) != from.by_id()[i]) boxes.push_back(from.boxes()[i]);
  }
}

void AddMissing(const LinkSet& from, const LinkSet& in, std::vector<Box>& boxes) {
  for (const Link& link : from.by_id()) {
    if (const Link* other = in.Find(link.id); other != nullptr && *other == link) continue;
    for (const Vec2 end : {link.start.position, link.end.position}) boxes.push_back({end, end});
  }
}

}  // namespace

std::vector<Box> DifferenceOf(const Map& before, const Map& after) {
  std::vector<Box> boxes;
  const auto add_both_ways = [&](const auto& a, const auto& b) {
    if (a == b) return;
    AddMissing(*a, *b, boxes);
    AddMissing(*b, *a, boxes);
  };
  if (before.obstacles != after.obstacles) AddObstacles(*before.obstacles, *after.obstacles, boxes);
  add_both_ways(before.areas, after.areas);
  add_both_ways(before.links, after.links);
  // The first cost, or the last, decides whether any area's edges count.
  if (before.areas->any_cost() != after.areas->any_cost())
    boxes.insert(boxes.end(), after.areas->boxes().begin(), after.areas->boxes().end());
  return boxes;
}

}  // namespace throng::internal
