// No move crosses a wall, so an agent is inside a solid only if it was placed there or the solid
// was put on it. Only those agents are tested. Finding a way out can be slow, so it has a budget,
// and those for whom that does not last wait for the next tick.

#include "step/solve/solid_eviction.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "nav/free_place.h"
#include "nav/places.h"
#include "throng/internal/mutex.h"

namespace throng::internal {
namespace {

// Enough for thousands of agents in the rock of a real map, in about 50 ms.
constexpr Work kWorkPerTick = 4'000'000;
// Enough to find the edge of some 20,000 solids that touch. An agent that fits nowhere would
// otherwise look at the whole map.
constexpr Work kWorkPerAgent = 16'000'000;

// In radii. An agent that fits nowhere is at least taken out of the solid, by this much.
constexpr float kLeastClearance = 0.125F;

// Threads add to it.
class SharedRows {
 public:
  void Add(Row row) {
    const MutexLock lock(mutex_);
    rows_.push_back(row);
  }

  std::vector<Row> Take() {
    const MutexLock lock(mutex_);
    return std::move(rows_);
  }

 private:
  Mutex mutex_;
  std::vector<Row> rows_ ABSL_GUARDED_BY(mutex_);
};

// By id.
std::vector<Row> FindTrapped(const StepContext& step, const ObstacleSet& obstacles,
                             const Box& new_solids, const AgentTable& agents) {
  SharedRows found;
  step.ForEachBatch(agents.size(), [&](RowRange batch) {
    for (Row row = batch.begin; row < batch.end; ++row) {
      const Body& body = agents.bodies[row];
      const uint32_t traits = agents.motions[row].traits;
      const bool suspect = (traits & (Motion::kPlaced | Motion::kAwaitingEviction)) != 0 ||
                           new_solids.Grown(body.radius).Contains(body.position);
      if (!suspect || (traits & Motion::kRemoved) != 0 || agents.IsOnLink(row)) continue;
      Terrain terrain(obstacles, agents, row);
      if ((traits & Motion::kAwaitingEviction) == 0 && !IsTrapped(terrain, body.position)) continue;
      found.Add(row);
    }
  });
  std::vector<Row> trapped = found.Take();
  std::sort(trapped.begin(), trapped.end(),
            [&](Row a, Row b) { return agents.keys[a].id < agents.keys[b].id; });
  return trapped;
}

std::optional<Vec2> WayOut(const ObstacleSet& obstacles, AgentType type, Place from, Work& spent) {
  const Vec2 position = from.position;
  Terrain terrain(obstacles, type, from.z);
  std::optional<Vec2> place = NearestFreePlace(terrain, position, kWorkPerAgent);
  spent += terrain.work;
  if (place || !terrain.IsInsideSolid(position)) return place;
  type.radius *= kLeastClearance;
  terrain = Terrain(obstacles, type, from.z);
  place = NearestFreePlace(terrain, position, kWorkPerTick);
  spent += terrain.work;
  return place;
}

}  // namespace

Evictions EvictFromSolids(const StepContext& step, const ObstacleSet& obstacles,
                          const Box& new_solids, const IntentPool& intents, AgentTable& agents) {
  Evictions evictions;
  Work spent = 0;
  for (const Row row : FindTrapped(step, obstacles, new_solids, agents)) {
    uint32_t& traits = agents.motions.Edit()[row].traits;
    if (spent >= kWorkPerTick) {
      traits |= Motion::kAwaitingEviction;
      evictions.any_waiting = true;
      continue;
    }
    // Marking it as placed wakes its neighbours.
    traits = (traits & ~Motion::kAwaitingEviction) | Motion::kPlaced;
    const std::optional<Vec2> place =
        WayOut(obstacles, TypeOf(agents, row), agents.PlaceOf(row), spent);
    if (!place) continue;
    Vec2& position = agents.bodies.Edit()[row].position = *place;
    if (const GroundMesh* ground = obstacles.ground())
      agents.footings.Edit()[row] = StandOn(*ground, position, agents.LevelOf(row));
    if (agents.has_goals()) intents.Replan(agents.goals.Edit()[row], agents.progresses.Edit()[row]);
    evictions.any_moved = true;
  }
  return evictions;
}

}  // namespace throng::internal
