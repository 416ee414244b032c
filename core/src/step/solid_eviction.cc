// No move crosses a wall, so an agent is inside a polygon only if it was placed there or the
// polygon was put on it. Only those agents are tested.

#include <algorithm>
#include <atomic>
#include <limits>
#include <optional>

#include "absl/container/inlined_vector.h"
#include "model/outline.h"
#include "step/phases.h"

namespace throng::internal {
namespace {

// How many polygons that abut or overlap are searched for a way out.
constexpr size_t kLargestCluster = 64;

// How far outside the edge an agent's centre is put, in radii. The move ejects it the rest of the
// way, and knows about the other walls.
constexpr float kOutsideEdge = 0.125F;

const Solid* SolidAt(const SpatialIndex<Solid>& solids, const Filter& filter, Vec2 point) {
  const Solid* found = nullptr;
  solids.tree.ForEach(
      [&](const Box& box) { return box.Contains(point); },
      [&](uint32_t index) {
        const Solid& solid = solids.items[index];
        if (found == nullptr &&
            Collide(filter.layer, filter.collision_mask, solid.layer, solid.collides_with) &&
            Encloses(solid.outline, point)) {
          found = &solid;
        }
      });
  return found;
}

// The nearest point that is just outside an edge and in no polygon.
std::optional<Vec2> WayOut(const SpatialIndex<Solid>& solids, const Filter& filter,
                           const Body& body, const Solid* start) {
  const Vec2 center = body.position;
  absl::InlinedVector<const Solid*, kLargestCluster> cluster{start};
  std::optional<Vec2> best;
  float best_distance = std::numeric_limits<float>::max();
  for (size_t i = 0; i < cluster.size(); ++i) {
    const std::span<const Vec2> outline = cluster[i]->outline;
    for (size_t edge = 0; edge < outline.size(); ++edge) {
      const Vec2 a = outline[edge];
      const Vec2 along = outline[(edge + 1) % outline.size()] - a;
      const float length = Length(along);
      if (length == 0) continue;
      const float margin =
          std::max(body.radius * kOutsideEdge, (std::abs(a.x) + std::abs(a.y) + length) * 0x1p-21F);
      const Vec2 axis = along / length;
      // Staying off the ends keeps the point clear of the next edge at an inner corner.
      const float inset = std::min(margin, length / 2);
      const Vec2 nearest = a + axis * std::clamp(Dot(center - a, axis), inset, length - inset);
      const float distance = Length(nearest - center);
      // Trying both sides serves either winding, and outlines that cross themselves.
      for (const float side : {margin, -margin}) {
        if (distance >= best_distance) break;
        const Vec2 outside = nearest + Left(axis) * side;
        const Solid* next = SolidAt(solids, filter, outside);
        if (next == nullptr) {
          best = outside;
          best_distance = distance;
        } else if (cluster.size() < kLargestCluster &&
                   std::find(cluster.begin(), cluster.end(), next) == cluster.end()) {
          cluster.push_back(next);
        }
      }
    }
  }
  return best;
}

}  // namespace

bool EvictFromSolids(const Tick& tick, bool any_placed) {
  World& world = tick.world;
  const SpatialIndex<Solid>& solids = world.obstacles->solids();
  const Box landed = std::exchange(world.new_solids, Box{});
  if (solids.items.empty() || (!any_placed && landed.empty())) return false;

  Body* bodies = world.agents.bodies.Edit();
  std::atomic<bool> any_moved = false;
  tick.ForEachBatch([&](RowRange batch) {
    for (Row row = batch.begin; row < batch.end; ++row) {
      Body& body = bodies[row];
      const bool placed = (world.agents.motions[row].traits & Motion::kPlaced) != 0;
      if (!placed && !landed.Contains(body.position)) continue;
      const Filter& filter = world.agents.filters[row];
      const Solid* solid = SolidAt(solids, filter, body.position);
      if (solid == nullptr) continue;
      if (const std::optional<Vec2> outside = WayOut(solids, filter, body, solid)) {
        body.position = *outside;
        any_moved.store(true, std::memory_order_relaxed);
      }
    }
  });
  return any_moved;
}

}  // namespace throng::internal
