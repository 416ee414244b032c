// A queue as a cost. Routes know nothing of crowds, so those at the back of a long queue plan again
// on a copy of the map that has a wall across the choke, and compare. The graph of that copy shares
// all but a few tiles with the real one.

#include "step/intent/detours.h"

#include <algorithm>
#include <vector>

#include "step/intent/group_planning.h"

namespace throng::internal {
namespace {

// An agent that has taken a detour takes no other for this long, or it could go to and fro between
// two queues.
constexpr float kCommittedSeconds = 20;
// It looks for the choke on so many stretches of its route.
constexpr size_t kStretches = 6;
// Of Limits::route_work, this fraction may go to detours.
constexpr Work kBudgetShare = 16;
// No caller can use it.
constexpr ObstacleId kPlugId = 0;

bool Crosses(Vec2 from, Vec2 to, const Choke& choke) {
  const Vec2 across = choke.b - choke.a;
  return Cross(across, from - choke.a) * Cross(across, to - choke.a) <= 0 &&
         Cross(to - from, choke.a - from) * Cross(to - from, choke.b - from) <= 0;
}

Map Plugged(Map map, const Choke& choke) {
  ObstacleChanges changes;
  changes[kPlugId] = std::make_shared<const Obstacle>(
      Obstacle{.id = kPlugId,
               .shape = Segment{choke.a, choke.b},
               .layer = kAllLayers,
               .z = map.ground() != nullptr ? std::optional(choke.z) : std::nullopt});
  map.obstacles = std::make_shared<const ObstacleSet>(*map.obstacles, changes);
  return map;
}

// Appends the request's new route to the world's, if it is worth `delay` more than the old.
void Consider(const NavContext& nav, const Request& request, const Group& group, float delay,
              std::vector<NavUpdate>& updates) {
  NavUpdate update = request.agent.update();
  Corridor& corridor = update.corridor;
  if (!request.done || !update.goal.Is(Aim::kCorner) || update.goal.Is(Reach::kUnreachable)) return;
  const auto route =
      std::span(group.waypoints).subspan(corridor.next, corridor.stop - corridor.next);
  const float length =
      Length(route[0].place.position - request.agent.position()) + route[0].length_left;
  if (length > NavAgent(nav, update.row).LengthLeft() + delay) return;
  corridor.next = nav.routes.Add(route);
  corridor.stop = corridor.next + static_cast<uint32_t>(route.size());
  corridor.flags |= Corridor::kDetour;
  updates.push_back(update);
}

}  // namespace

bool MayTakeDetour(const NavContext& nav, Row row, const Choke& choke) {
  const Goal& goal = nav.agents.goals[row];
  if (!goal.has_corridor() ||
      goal.Is(IntentKind::kFollow, Fact::kWanders, Reach::kUnreachable, Aim::kBehindPack,
              PathStatus::kAwaitingPath, PathStatus::kRevisingPath)) {
    return false;
  }
  const Corridor& corridor = nav.corridors[nav.agents.motions[row].slot];
  if (corridor.Has(Corridor::kDetour) &&
      static_cast<float>(nav.tick() - corridor.since) * nav.step.seconds < kCommittedSeconds) {
    return false;
  }
  const std::span<const Waypoint> route = nav.routes.LeftOf(corridor);
  Vec2 from = nav.agents.bodies[row].position;
  for (size_t i = 0; i <= std::min(route.size(), kStretches); ++i) {
    const Vec2 to = i < route.size() ? route[i].place.position : corridor.end.position;
    if (Crosses(from, to, choke)) return true;
    from = to;
  }
  return false;
}

void PlanDetours(const NavContext& nav, const Choke& choke, std::span<const QueuedAgent> queue) {
  const IntentInputs& real = nav.inputs;
  const Map map = Plugged(real.map, choke);
  const IntentInputs inputs{real.intents, map,          real.neighbors,
                            real.stats,   real.handles, real.speed_scales};
  const NavContext plugged{nav.step,     inputs,     nav.world_inputs, nav.limits,
                           nav.changes,  nav.agents, nav.corridors,    nav.routes,
                           nav.transits, nav.graphs, nav.events};
  const auto for_each = [&](size_t count, auto job) { nav.step.workers.ForEachBlock(count, job); };
  const Profile profile = Profile::For(TypeOf(nav.agents, queue[0].row));
  size_t tiles_built = 0;
  const auto base =
      nav.graphs.Get(real.map, profile, GraphCache::User::kStep, for_each, tiles_built);
  const NavGraph graph(map, base->profile(), base.get(), for_each);

  std::vector<Request> requests;
  requests.reserve(queue.size());
  std::vector<Request*> open;
  for (const QueuedAgent& queued : queue) {
    Request& request = requests.emplace_back(plugged, queued.row);
    request.TryStraight();
    if (!request.done && Profile::For(request.agent.terrain.type()).IsAlike(profile, map))
      open.push_back(&request);
  }
  std::vector<NavUpdate> updates;
  const Work budget = nav.limits.route_work / kBudgetShare;
  Work spent = 0;
  for (std::span rest(open); !rest.empty() && spent < budget;) {
    // NOLINTNEXTLINE(bugprone-nondeterministic-pointer-iteration-order): it goes by their groups.
    const auto others = std::stable_partition(
        rest.begin(), rest.end(),
        [key = rest[0]->group](const Request* request) { return request->group == key; });
    Group group{.graph = &graph, .waiting = {rest.begin(), others}};
    PlanFor(plugged, group,
            {.budget = budget - spent, .overtime = kMostOvertime, .is_final = true});
    for (const Request* request : group.waiting)
      Consider(nav, *request, group, queue[request - requests.data()].delay, updates);
    spent += group.work;
    rest = {others, rest.end()};
  }
  WriteBack(nav, updates);
}

}  // namespace throng::internal
