#include "step/intent/group_planning.h"

#include <bit>

#include "absl/container/flat_hash_map.h"
#include "base/hash.h"
#include "nav/planner.h"

namespace throng::internal {
namespace {

// Radii that agree in the top three bits of their mantissas, which is to an eighth, share searches.
constexpr int kSizeShift = 20;

// An agent takes the route of another that is within this many radii, and this share of its length.
constexpr float kSharingRadii = 16;
constexpr float kSharingShare = 0.05F;
// It looks at so many of the latest.
constexpr size_t kRoutesOnOffer = 4;

// A target that has moved by no more than this many radii is the same one.
constexpr float kSameTargetRadii = 4;

// In radii: a crowd spreads no wider than this round a corner.
constexpr float kMostRoom = 64;

// The Morton code of a cell as wide as agents share routes over.
uint64_t CurvePositionOf(Vec2 position, float radius) {
  const auto spread = [&](float coordinate) {
    const double cell = (double{coordinate} + kMaxCoordinate) / (kSharingRadii / 4 * radius);
    uint64_t bits = static_cast<uint64_t>(cell) & 0xFFFFFFFF;
    bits = (bits | bits << 16) & 0x0000FFFF0000FFFF;
    bits = (bits | bits << 8) & 0x00FF00FF00FF00FF;
    bits = (bits | bits << 4) & 0x0F0F0F0F0F0F0F0F;
    bits = (bits | bits << 2) & 0x3333333333333333;
    return (bits | bits << 1) & 0x5555555555555555;
  };
  return spread(position.x) | spread(position.y) << 1;
}

class GroupPlanner {
 public:
  GroupPlanner(const NavContext& nav, Group& group, const Allowance& allowance)
      : group_(group),
        allowance_(allowance),
        type_(LargestOf(group.waiting)),
        planner_(*group.graph, type_, group.waiting[0]->agent.goal.speed,
                 group.waiting[0]->leg.anchor, allowance.budget + allowance.overtime),
        terrain_(*nav.inputs.map.obstacles, type_),
        // The pool holds up to as much garbage as it has routes.
        most_waypoints_(std::max<size_t>(
            nav.limits.max_route_bytes / 2 / sizeof(Waypoint) / nav.inputs.stats.navigators(), 4)) {
  }

  void Run() {
    for (Request* request : group_.waiting) {
      Serve(*request);
      group_.work += std::exchange(request->agent.terrain.work, 0);
      if (!request->done || group_.work + planner_.work() + terrain_.work >= allowance_.budget)
        break;
    }
    group_.work += planner_.work() + terrain_.work;
  }

 private:
  // A route among Group::waypoints.
  struct Stored {
    Place start;
    Place end;
    uint32_t first;
    uint32_t stop;
    bool reached;
    bool is_partial;
  };

  static AgentType LargestOf(std::span<Request* const> requests) {
    return std::ranges::max(requests, {}, [](const Request* r) { return r->agent.radius(); })
        ->agent.terrain.type();
  }

  bool MustWait(const Planner& planner) const { return planner.ran_out() && !allowance_.is_final; }

  void Serve(Request& request) {
    NavAgent& agent = request.agent;
    const Stored* shared = FindShared(agent);
    if (shared == nullptr) {
      const Route planned = planner_.PlanFrom(agent.place());
      if (MustWait(planner_)) return;
      shared = &offers_.emplace_back(Store(planned, agent));
    }
    Stored route = *shared;
    const bool in_formation = request.leg.end != request.leg.anchor;
    if ((in_formation && route.first == route.stop) ||
        (!route.reached && (in_formation || agent.radius() < type_.radius))) {
      Planner own(*group_.graph, agent.terrain.type(), agent.goal.speed, request.leg.end,
                  allowance_.overtime);
      const Route planned = own.PlanFrom(agent.place());
      group_.work += own.work();
      if (MustWait(own)) return;
      route = Store(planned, agent);
      request.leg.anchor = request.leg.end;
      if (in_formation) agent.corridor.flags |= Corridor::kOwnSearch;
    } else if (in_formation) {
      route.end = request.leg.end;
    }
    request.Accept(std::span(group_.waypoints).subspan(route.first, route.stop - route.first),
                   route.stop, route.end, route.is_partial);
  }

  const Stored* FindShared(NavAgent& agent) const {
    for (size_t i = offers_.size(); i > 0 && i + kRoutesOnOffer > offers_.size(); --i) {
      const Stored& route = offers_[i - 1];
      if (route.first == route.stop) continue;
      const Waypoint& first = group_.waypoints[route.first];
      const float length = Length(first.place.position - route.start.position) + first.length_left;
      if (Length(route.start.position - agent.position()) <=
              std::min(kSharingRadii * agent.radius(), kSharingShare * length) &&
          agent.Sees(first.place) && agent.Sees(route.start)) {
        return &route;
      }
    }
    return nullptr;
  }

  Stored Store(const Route& route, const NavAgent& agent) {
    size_t count = std::min(route.waypoints.size(), most_waypoints_);
    // A link needs the waypoint at its far end.
    while (count > 0 && route.waypoints[count - 1].link != 0) ++count;
    const auto first = static_cast<uint32_t>(group_.waypoints.size());
    const float most_room = std::min(2 * agent.PackRadius(), kMostRoom * type_.radius);
    for (Waypoint waypoint : std::span(route.waypoints).first(count)) {
      if (most_room > 0 && waypoint.is_at_corner()) {
        const auto [known, added] = rooms_.try_emplace(KeyOf(waypoint.place.position));
        if (added) known->second = RoomAt(waypoint, most_room, terrain_);
        waypoint.room = known->second;
      }
      group_.waypoints.push_back(waypoint);
    }
    return {agent.place(), route.end,
            first,         static_cast<uint32_t>(group_.waypoints.size()),
            route.reached, count < route.waypoints.size()};
  }

  Group& group_;
  const Allowance allowance_;
  const AgentType type_;
  Planner planner_;
  Terrain terrain_;
  const size_t most_waypoints_;
  std::vector<Stored> offers_;
  absl::flat_hash_map<uint64_t, float> rooms_;
};

}  // namespace

Request::Request(const NavContext& nav, Row row)
    : map(&nav.inputs.map), agent(nav, row), leg(agent.leg()), tick(nav.tick()) {}

void Request::TryStraight() {
  agent.terrain.work += kLeastWork;
  // It came to rest while it waited to hear of a shorter way.
  if (agent.Is(Activity::kResting) &&
      !agent.Is(Reach::kUnreachable, PathStatus::kAwaitingPath, PathStatus::kRevisingPath)) {
    return KeepPath();
  }
  if (IsStraightWayBest(*map, agent.terrain, agent.place(), leg.end))
    return Accept({}, 0, leg.end, false);
  const auto bits = [](float value) { return std::bit_cast<uint32_t>(value); };
  const AgentType type = agent.terrain.type();
  // A size class ends at a power of two, as a Profile does.
  const uint32_t size_class = (bits(type.radius) - 1) >> kSizeShift;
  group = {bits(leg.anchor.position.x),
           bits(leg.anchor.position.y),
           bits(leg.anchor.z),
           size_class,
           type.layer,
           type.collision_mask,
           map->links->by_id().empty() ? 0 : bits(agent.goal.speed)};
  curve_position =
      CurvePositionOf(agent.position(), std::bit_cast<float>((size_class + 1) << kSizeShift));
}

void Request::KeepPath() {
  done = true;
  agent.goal.state.Apply(transition::kAcceptPath);
  agent.corridor.flags &= ~(Corridor::kQueued | Corridor::kBlocked);
  agent.corridor.since = tick;
  agent.corridor.stop = 0;
  agent.route = {};
}

void Request::Accept(std::span<const Waypoint> waypoints, uint32_t stop, Place end,
                     bool is_partial) {
  Corridor& corridor = agent.corridor;
  const auto miss = [&](Place place) { return Length(place.position - leg.end.position); };
  if (agent.Is(Fact::kWanders)) {
    leg.end = end = agent.KeepToPatch(waypoints, end, leg.end);
    is_partial &= !waypoints.empty();
  }
  const bool cut_off = agent.FallsShort(end, leg.end);
  corridor.anchor = leg.anchor;
  if (cut_off && agent.Is(Reach::kUnreachable) && agent.Is(Activity::kResting) &&
      miss(end) > miss(corridor.end) - agent.radius()) {
    return KeepPath();
  }
  done = true;
  agent.goal.state.Apply(transition::kAcceptPath);
  agent.goal.state.Apply(cut_off ? transition::kProveUnreachable : transition::kProveReachable);
  reports_unreachable = cut_off && agent.goal.state.Apply(transition::kReportUnreachable);

  corridor.flags = (corridor.flags & ~(Corridor::kPartial | Corridor::kQueued | Corridor::kBlocked |
                                       Corridor::kDetour)) |
                   Corridor::kPlanned | (is_partial ? Corridor::kPartial : 0);
  corridor.since = tick;
  corridor.end = end;
  corridor.stop = stop;
  agent.route = waypoints;
  const Goal before = agent.goal;
  const Progress progress = agent.progress;
  waypoints.empty() ? agent.GoStraight() : agent.GoRound(agent.position());
  // A new route round the same corner is no progress.
  if (!before.Is(Activity::kResting) &&
      Length(agent.goal.target - before.target) <= kSameTargetRadii * agent.radius()) {
    const Vec2 target = std::exchange(agent.goal.target, before.target);
    agent.progress = progress;
    agent.MoveTarget(target);
    if (before.Is(Activity::kStuck)) agent.goal.state.Apply(transition::kGetStuck);
  }
  agent.TryLink();
}

void PlanFor(const NavContext& nav, Group& group, const Allowance& allowance) {
  GroupPlanner(nav, group, allowance).Run();
}

}  // namespace throng::internal
