#include "step/intent/route_upkeep.h"

#include "nav/planner.h"

namespace throng::internal {
namespace {

// A shorter way is looked for only if it might save this share of what is left.
constexpr float kWorthSaving = 0.02F;
// A route is kept while its goal is within this share of its length from where it was planned to.
constexpr float kDrift = 0.1F;
// In radii: how far a route may have moved the end of a link, for the agent to fit there.
constexpr float kLinkSlack = 4;

// A way through the box is at least as long as the straight lines to it and on from it.
float LeastLengthThrough(const Box& box, const NavAgent& agent) {
  return box.DistanceTo(agent.position()) + box.DistanceTo(agent.corridor.end.position);
}

// The index of the first stretch of its route that is blocked, if one is.
std::optional<size_t> FirstBlocked(NavAgent& agent, const MapChange& change) {
  const Box box = change.box.Grown(agent.radius());
  const float slack =
      kLinkSlack * agent.radius() +
      Length(agent.corridor.end.position - agent.corridor.anchor.position) +
      Length(agent.corridor.end.position - agent.goal.target) * !agent.Is(Aim::kCorner);
  if (LeastLengthThrough(box, agent) > agent.LengthLeft() + 2 * slack) return std::nullopt;
  const std::span<const Waypoint> route =
      agent.Is(Aim::kCorner) ? agent.route : agent.route.first(0);
  const bool has_end = !agent.corridor.Has(Corridor::kPartial) || route.empty();
  // It has no use for a second blockage further on.
  const bool knows =
      agent.corridor.Has(Corridor::kBlocked) && (change.effects & MapChange::kLink) == 0;
  const size_t stretches = knows ? 1 : route.size() + (has_end ? 1 : 0);
  Place from = agent.place();
  for (size_t i = 0; i < stretches; ++i) {
    // What it could walk before it got to the box need not be looked at.
    if (i > 0 && i < route.size()) {
      const float left = route[i - 1].length_left - box.DistanceTo(from.position) + slack;
      while (i < route.size() && route[i].length_left > left) ++i;
      from = route[i - 1].place;
      if (i == stretches) break;
    }
    // The stretch to a formation's own place is tested when the agent gets there.
    const Place to = i < route.size()                                 ? route[i].place
                     : route.empty() || agent.Is(Reach::kUnreachable) ? agent.corridor.end
                                                                      : agent.corridor.anchor;
    const bool blocked = i > 0 && route[i - 1].link != 0
                             ? ChangesLink(change, route.subspan(i - 1), agent.radius())
                             : box.Overlaps(BoxAround(from.position, to.position)) &&
                                   !agent.terrain.IsClear(from, to);
    if (blocked) return i;
    from = to;
  }
  return std::nullopt;
}

bool MayBeShorter(const NavAgent& agent, const MapChange& change, const Map& map) {
  if (agent.Is(Reach::kUnreachable)) return true;
  if (agent.Is(Activity::kResting)) return false;
  // Where costs differ, being as short as can be is no proof of being cheapest.
  if (map.areas->any_cost() || !map.links->by_id().empty()) {
    return std::min(change.box.DistanceTo(agent.position()),
                    change.box.DistanceTo(agent.corridor.end.position)) < agent.LengthLeft();
  }
  return agent.Is(Aim::kCorner) &&
         LeastLengthThrough(change.box, agent) < (1 - kWorthSaving) * agent.LengthLeft();
}

}  // namespace

bool ChangesLink(const MapChange& change, std::span<const Waypoint> route, float radius) {
  return (change.effects & MapChange::kLink) != 0 &&
         change.box.Grown(kLinkSlack * radius)
             .Overlaps(BoxAround(route[0].place.position, route[1].place.position));
}

bool ReviewRoute(NavAgent& agent, const MapChange& change, const Map& map) {
  if (agent.Is(PathStatus::kAwaitingPath)) return false;
  if ((change.effects & MapChange::kMayBlock) != 0 && !agent.Is(Activity::kResting)) {
    if (const std::optional<size_t> blocked = FirstBlocked(agent, change)) {
      if (*blocked == 0) {
        agent.DropPath();
      } else if ((change.effects & MapChange::kLink) != 0) {
        agent.RevisePath();
      } else {
        // One building can block hundreds of routes. It will be there in good time, or see the
        // building from its last waypoint.
        agent.goal.state.Apply(transition::kMapChanged);
        agent.corridor.flags |= Corridor::kBlocked;
      }
      return true;
    }
  }
  if ((change.effects & MapChange::kMayShorten) == 0 || agent.Is(Fact::kPathOutdated) ||
      !MayBeShorter(agent, change, map)) {
    return false;
  }
  agent.goal.state.Apply(transition::kMapChanged);
  return true;
}

bool TrackGoal(NavAgent& agent, const Map& map) {
  const bool is_new_order = agent.Is(Fact::kGoalMoved);
  const NavAgent::Leg leg = agent.leg();
  agent.goal.state.Apply(transition::kNoteMovedGoal);
  if (agent.Is(PathStatus::kAwaitingPath)) return is_new_order;
  Corridor& corridor = agent.corridor;
  const bool other_floor = std::abs(leg.anchor.z - corridor.anchor.z) >= map.obstacles->reach();
  const float drift = Length(leg.anchor.position - corridor.anchor.position);

  if (agent.Is(Aim::kCorner)) {
    const bool cut_off = agent.Is(Reach::kUnreachable);
    if (other_floor || drift > agent.radius() + kDrift * agent.LengthLeft() ||
        (cut_off && is_new_order)) {
      agent.RevisePath();
    } else if (!cut_off) {
      corridor.end = leg.end;
    }
    return true;
  }
  if (!IsStraightWayBest(map, agent.terrain, agent.place(), leg.end)) {
    if (!is_new_order && !other_floor && drift <= agent.radius()) return false;
    agent.RevisePath();
    return true;
  }
  if (is_new_order) {
    agent.MoveTarget(agent.Is(Aim::kOwnPlace)
                         ? agent.goal.target + (leg.end.position - corridor.end.position)
                         : leg.end.position);
  }
  agent.goal.state.Apply(transition::kProveReachable);
  corridor.end = leg.end;
  corridor.anchor = leg.anchor;
  return true;
}

}  // namespace throng::internal
