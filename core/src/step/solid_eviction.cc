// No move crosses a wall, so an agent is inside a solid only if it was placed there or the solid
// was put on it. Only those agents are tested. Finding a way out can be slow, so it has a budget,
// and those for whom that does not last wait for the next tick.

#include <algorithm>
#include <mutex>
#include <optional>
#include <vector>

#include "route/free_place.h"
#include "step/phases.h"

namespace throng::internal {
namespace {

// Enough for thousands of agents in the rock of a real map, in about 50 ms.
constexpr Work kWorkPerTick = 4'000'000;
// Enough to find the edge of some 20,000 solids that touch. An agent that fits nowhere would
// otherwise look at the whole map.
constexpr Work kWorkPerAgent = 16'000'000;

// In radii. An agent that fits nowhere is at least taken out of the solid, by this much.
constexpr float kLeastClearance = 0.125F;

Berth BerthOf(const AgentTable& agents, Row row) {
  return {agents.bodies[row].radius, agents.filters[row].layer, agents.filters[row].collision_mask};
}

// By id.
std::vector<Row> FindTrapped(const Tick& tick, const Box& new_solids) {
  const AgentTable& agents = tick.world.agents;
  std::vector<Row> trapped;
  std::mutex mutex;
  tick.ForEachBatch([&](RowRange batch) {
    for (Row row = batch.begin; row < batch.end; ++row) {
      const Body& body = agents.bodies[row];
      const uint32_t traits = agents.motions[row].traits;
      const bool suspect = (traits & (Motion::kPlaced | Motion::kAwaitingEviction)) != 0 ||
                           new_solids.Grown(body.radius).Contains(body.position);
      if (!suspect || (traits & Motion::kGone) != 0) continue;
      Terrain terrain(*tick.world.obstacles, BerthOf(agents, row));
      if ((traits & Motion::kAwaitingEviction) == 0 && !IsTrapped(terrain, body.position)) continue;
      const std::lock_guard lock(mutex);
      trapped.push_back(row);
    }
  });
  std::sort(trapped.begin(), trapped.end(),
            [&](Row a, Row b) { return agents.places[a].id < agents.places[b].id; });
  return trapped;
}

std::optional<Vec2> WayOut(const ObstacleSet& obstacles, Berth berth, Vec2 position, Work& spent) {
  Terrain terrain(obstacles, berth);
  std::optional<Vec2> place = NearestFreePlace(terrain, position, kWorkPerAgent);
  spent += terrain.work;
  if (place || !terrain.IsInsideSolid(position)) return place;
  berth.radius *= kLeastClearance;
  terrain = Terrain(obstacles, berth);
  place = NearestFreePlace(terrain, position, kWorkPerTick);
  spent += terrain.work;
  return place;
}

}  // namespace

bool EvictFromSolids(const Tick& tick, bool any_placed) {
  World& world = tick.world;
  AgentTable& agents = world.agents;
  const Box new_solids = std::exchange(world.new_solids, Box{});
  const bool any_waiting = std::exchange(world.evictions_waiting, false);
  const bool any_suspect = (any_placed || !new_solids.empty()) && !world.obstacles->by_id().empty();
  if (!any_waiting && !any_suspect) return false;

  bool any_moved = false;
  Work spent = 0;
  for (const Row row : FindTrapped(tick, new_solids)) {
    uint32_t& traits = agents.motions.Edit()[row].traits;
    if (spent >= kWorkPerTick) {
      traits |= Motion::kAwaitingEviction;
      world.evictions_waiting = true;
      continue;
    }
    // As placed, it wakes those round it.
    traits = (traits & ~Motion::kAwaitingEviction) | Motion::kPlaced;
    const std::optional<Vec2> place =
        WayOut(*world.obstacles, BerthOf(agents, row), agents.bodies[row].position, spent);
    if (!place) continue;
    agents.bodies.Edit()[row].position = *place;
    if (agents.has_goals())
      world.orders.Replan(agents.goals.Edit()[row], agents.progresses.Edit()[row]);
    any_moved = true;
  }
  return any_moved;
}

}  // namespace throng::internal
