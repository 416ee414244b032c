#include "step/traffic/queues.h"

#include <vector>

#include "step/intent/detours.h"

namespace throng::internal {
namespace {

constexpr float kDetourSeconds = 0.4F;
// A detour copies the index of walls, which for more than this would make the tick long.
constexpr size_t kMostWalls = 100'000;
// An agent with fewer ahead of it waits.
constexpr size_t kLeastQueue = 12;
constexpr size_t kMostDiverted = 64;
// In radii: how wide a lane of a choke is, and how much walking each agent ahead in it is worth.
// The second is less than their true spacing, since the other way may have a queue too.
constexpr float kLaneWidth = 2.4F;
constexpr float kWorthOfOneAhead = 2.5F;

bool IsHeldUp(const Participant* agent) {
  return agent->role == Participant::Role::kTravelling && (agent->defers || agent->waits());
}

bool IsInChoke(const Participant* agent) {
  return agent->role == Participant::Role::kTravelling && agent->is_in_passage();
}

}  // namespace

bool IsDetourDue(const TrafficContext& traffic) {
  const auto period =
      static_cast<uint64_t>(std::clamp(kDetourSeconds / traffic.step.seconds, 1.0F, 1e6F));
  return traffic.step.tick % period == 0 && traffic.nav.inputs.stats.navigators() > 0 &&
         traffic.nav.inputs.map.obstacles->walls().items.size() <= kMostWalls;
}

bool HasLongQueue(Cluster cluster) {
  return std::ranges::count_if(cluster, IsHeldUp) > static_cast<ptrdiff_t>(kLeastQueue) &&
         std::ranges::any_of(cluster, IsInChoke);
}

void DivertQueue(const TrafficContext& traffic, Cluster cluster) {
  const Participant& narrowest = *std::ranges::min(cluster, {}, [](const Participant* agent) {
    return std::pair(IsInChoke(agent) ? agent->passage_width : INFINITY, agent->state.id);
  });
  const auto [a, b] = narrowest.walls.PassageSides();
  const Choke choke{a, b, traffic.agents.LevelOf(narrowest.row)};
  std::ranges::sort(cluster, {}, [&](const Participant* agent) {
    return std::pair(Length(agent->position - narrowest.position), agent->state.id);
  });
  std::vector<QueuedAgent> queue;
  size_t ahead = 0;
  float seconds = 0;  // That those ahead will take.
  for (const Participant* agent : cluster) {
    if (agent->role != Participant::Role::kTravelling || agent->top_speed == 0) continue;
    if (++ahead > kLeastQueue && IsHeldUp(agent) && MayTakeDetour(traffic.nav, agent->row, choke))
      queue.push_back({agent->row, seconds * agent->top_speed});
    const float lanes = std::max(narrowest.passage_width / (kLaneWidth * agent->radius), 1.0F);
    seconds += kWorthOfOneAhead * agent->radius / (lanes * agent->top_speed);
  }
  if (queue.empty()) return;
  std::ranges::reverse(queue);
  queue.resize(std::min(queue.size(), kMostDiverted));
  PlanDetours(traffic.nav, choke, queue);
}

}  // namespace throng::internal
