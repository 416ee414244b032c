// Two-way roads round corners. All shortest routes touch the same corners, so with enough traffic
// both directions would jam there, however open the ground is. An agent that keeps meeting others
// therefore takes the way round a corner for a road of some width, and drives on the right of it.
// It hands that width on to those who go its way, so they are in lane before they get there.

#include "step/intent/berth.h"

#include <algorithm>
#include <utility>

namespace throng::internal {
namespace {

// ---- Corridor::berth, in radii ----

// What each oncoming neighbour adds to it, and what each does that holds the agent up.
constexpr float kPerMeeting = 4;
constexpr float kPerHoldUp = 8;
// So much of it has no effect, so that stray meetings cost nothing.
constexpr float kIgnored = 4;
constexpr float kWidest = 60;

// The share of it that is left after each adjustment, and that a neighbour takes over.
constexpr float kRetained = 0.93F;
constexpr float kHandedOn = 0.97F;

// ---- In shares of the road's width ----

// One that has the corner on its right keeps inside the first, and the other outside the second.
constexpr float kInnerLanes = 0.5F;
constexpr float kOuterLanes = 0.65F;
// The road takes no more than this of the room that there is.
constexpr float kOfRoom = 0.8F;

// In radii. With less room than this, the two directions take turns, and each uses all of it.
constexpr float kLeastRoom = 6;
// In radii: within its side of the road, an agent drifts outward by this at each change of lane.
constexpr float kDrift = 0.5F;

// The greatest cosine between the directions of two that meet.
constexpr float kOncoming = -0.2F;

// Those of one army face each other at a hairpin, but are no oncoming traffic.
bool HaveSameEnd(const NavContext& nav, const NavAgent& agent, Row other) {
  return nav.agents.goals[other].has_corridor() &&
         nav.corridors[nav.agents.motions[other].slot].anchor == agent.corridor.anchor;
}

float RoadWidth(const NavAgent& agent) {
  return std::max(agent.corridor.berth - kIgnored * agent.radius(), 0.0F);
}

bool IsOuter(const Waypoint& corner, Vec2 forward) { return Cross(forward, corner.outward) < 0; }

}  // namespace

bool AdjustBerth(const NavContext& nav, NavAgent& agent, bool is_held_up) {
  const AgentTable& agents = nav.agents;
  const Vec2 heading = Normalized(agents.steering[agent.row()].desired_velocity);
  const float radius = agent.radius();
  float berth = agent.corridor.berth * kRetained;
  float handed_on = 0;
  nav.inputs.neighbors.ForEach(agent.row(), [&](Row other) {
    if (Dot(heading, Normalized(agents.steering[other].desired_velocity)) < kOncoming &&
        !HaveSameEnd(nav, agent, other)) {
      berth += (is_held_up ? kPerHoldUp : kPerMeeting) * radius;
    } else if (agents.goals[other].Is(Aim::kCorner)) {
      handed_on = std::max(handed_on, nav.corridors[agents.motions[other].slot].berth * kHandedOn);
    }
  });
  berth = std::min(std::max(berth, handed_on), kWidest * radius);
  if (berth < radius) berth = 0;
  const float before = std::exchange(agent.corridor.berth, berth);
  if (!agent.corridor.Has(Corridor::kRounding) || RoadWidth(agent) == 0 ||
      (!is_held_up && berth <= before)) {
    return berth != before;
  }
  agent.ChangeLane();
  return true;
}

float BerthAt(NavAgent& agent, const Waypoint& corner) {
  if (RoadWidth(agent) == 0) return 0;
  Terrain there = agent.terrain;
  const float wanted_room = RoadWidth(agent) / kOfRoom;
  const float room = RoomAt(corner, wanted_room, there);
  if (room < std::min(wanted_room, kLeastRoom * agent.radius())) return 0;
  const float width = kOfRoom * room;
  // Each stays about as far from the wall as it is, or a wide stream would funnel into one lane.
  const Vec2 position = agent.position();
  const Wall* wall = agent.terrain.NearestWall(position, width);
  const float now =
      wall != nullptr ? Length(NearestOn(*wall, position) - position) - agent.radius() : width;
  const float wanted = now + kDrift * agent.radius();
  return IsOuter(corner, agent.corridor.forward) ? std::clamp(wanted, kOuterLanes * width, width)
                                                 : std::min(wanted, kInnerLanes * width);
}

float LeastBerth(const NavAgent& agent, const Waypoint& corner, Vec2 forward) {
  return IsOuter(corner, forward) ? kOuterLanes * RoadWidth(agent) : 0;
}

}  // namespace throng::internal
