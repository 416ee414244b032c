#include "step/units/wandering.h"

#include "base/hash.h"
#include "base/parallel_edit.h"
#include "nav/places.h"

namespace throng::internal {
namespace {

// It draws at most so many points of the square round its circle. If none will do, it pauses again.
constexpr uint64_t kMostDraws = 12;
constexpr float kShortestRetrySeconds = 0.5F;
// It takes any place for this share of its walks. For the others it prefers one that it can see,
// which needs no search.
constexpr float kRoundCorners = 0.1F;
// After this long without progress it rests where it is. That is before it would count as stuck,
// and longer than the count gets in a queue.
constexpr float kGiveUpSeconds = 2;

std::optional<Vec2> DrawPlace(Terrain terrain, Vec2 from, const IntentPool::Order& order,
                              Vec2 center, uint64_t seed) {
  const bool takes_any = order.z || RandomShare(seed, 2 * kMostDraws + 1) < kRoundCorners;
  const float z = order.z.value_or(terrain.z());
  std::optional<Vec2> hidden;
  for (uint64_t draw = 0; draw < kMostDraws; ++draw) {
    const Vec2 offset{2 * RandomShare(seed, 2 * draw) - 1, 2 * RandomShare(seed, 2 * draw + 1) - 1};
    const Vec2 place = center + offset * order.distance;
    if (Dot(offset, offset) > 1) continue;
    if (!takes_any && terrain.IsClear(from, place)) return place;
    if (hidden) continue;
    Terrain there(terrain.obstacles(), terrain.type(),
                  FootprintOf(terrain.obstacles(), {place, z}).z);
    if (!there.IsInsideSolid(place) && there.Fits(place)) hidden = place;
    if (hidden && takes_any) break;
  }
  return hidden;
}

}  // namespace

void SendWanderers(const StepContext& step, const IntentPool& intents, const ObstacleSet& obstacles,
                   AgentTable& agents) {
  Goal* const goals = EditInParallel(step.workers, agents.goals);
  Progress* const progresses = EditInParallel(step.workers, agents.progresses);
  Station* const stations = EditInParallel(step.workers, agents.stations);

  const auto set_off = [&](Row row) {
    const uint32_t index = progresses[row].order;
    const uint64_t seed = RandomBits(agents.keys[row].id, step.tick);
    const std::optional<Vec2> place =
        DrawPlace({obstacles, agents, row}, agents.bodies[row].position, intents[index],
                  intents.RouteOf(index)[0], seed);
    const float pause =
        intents.TermsOf(index).pause_seconds * (0.5F + RandomShare(seed, 2 * kMostDraws));
    stations[row].seconds = place ? pause : std::max(pause, kShortestRetrySeconds);
    if (!place) return;
    stations[row].place = *place;
    goals[row].state.Apply(transition::kWanderOn);
    progresses[row] = {.order = index};
  };

  step.ForEachBatch(agents.size(), [&](RowRange rows) {
    for (Row row = rows.begin; row < rows.end; ++row) {
      Goal& goal = goals[row];
      if (!goal.Is(Fact::kWanders)) continue;
      const bool rests = goal.Is(Activity::kResting);
      stations[row].seconds -= rests ? step.seconds : 0;
      if (rests & (stations[row].seconds <= 0)) {
        set_off(row);
      } else if (progresses[row].stalled_seconds + step.seconds > kGiveUpSeconds && !rests) {
        goal.state.Apply(transition::kStopShort);
        stations[row].place = goal.target = agents.bodies[row].position;
        progresses[row] = {.order = progresses[row].order, .nearest = 0};
      }
    }
  });
}

}  // namespace throng::internal
