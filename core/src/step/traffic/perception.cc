#include "step/traffic/perception.h"

#include "step/intent/arrival.h"

namespace throng::internal {
namespace {

using Role = Participant::Role;

// In radii: how far along its route an agent's flow points.
constexpr float kLookAhead = 6;
// Within this many radii of a corner, it aims as far beyond it, to be there in this long.
constexpr float kAtCorner = 0.3F;
constexpr float kCornerSeconds = 0.03F;
// An agent without an order is home within this many radii, and slows for it over this long.
constexpr float kAtHome = 0.5F;
constexpr float kHomingSeconds = 0.3F;

// 0 is what it steers for now, and the last is where it stops or takes a link.
Vec2 PointOfRoute(const TrafficContext& traffic, const Participant& agent, size_t index) {
  const Corridor& corridor = traffic.CorridorOf(agent.row);
  const std::span<const Waypoint> route = traffic.nav.routes.LeftOf(corridor);
  for (size_t i = 0; i < route.size(); ++i) {
    if (i < index && route[i].link == 0) continue;
    return i == 0 ? traffic.agents.goals[agent.row].target : route[i].place.position;
  }
  return corridor.end.position;
}

Vec2 FlowAlongRoute(const TrafficContext& traffic, const Participant& agent) {
  constexpr size_t kMostPoints = 6;
  Vec2 at = agent.position;
  float left = kLookAhead * agent.radius;
  for (size_t i = 0; i < kMostPoints && left > 0; ++i) {
    const Vec2 stretch = PointOfRoute(traffic, agent, i) - at;
    at = at + ClampLength(stretch, left);
    left -= Length(stretch);
  }
  return Normalized(at - agent.position);
}

void ReadOrder(const TrafficContext& traffic, Participant& agent) {
  const IntentInputs& inputs = traffic.nav.inputs;
  const Goal& goal = traffic.agents.goals[agent.row];
  agent.top_speed = inputs.SpeedOf(agent.row, goal);
  agent.is_stuck = goal.Is(Activity::kStuck);
  if (goal.Is(IntentKind::kFollow) && !goal.Is(Fact::kPursues))
    agent.leader = inputs.intents[traffic.agents.progresses[agent.row].order].leader;
  if (agent.role == Role::kParked) return;
  if (goal.Is(Aim::kCorner)) {
    agent.flow = FlowAlongRoute(traffic, agent);
    // Nobody would make way for the last small step to a corner, so it heads on from there.
    const Vec2 to_corner = goal.target - agent.position;
    if (Length(to_corner) < kAtCorner * agent.radius) {
      const Vec2 onward = Normalized(PointOfRoute(traffic, agent, 1) - goal.target);
      const Vec2 beyond = to_corner + onward * (kAtCorner * agent.radius);
      agent.desired =
          ClampLength(beyond / std::min(traffic.step.seconds, kCornerSeconds), agent.top_speed);
    }
  } else if (!goal.Is(Fact::kOnWaypointLeg, Aim::kOwnPlace)) {
    agent.way_left = Length(goal.target - agent.position);
  }
  if (goal.Is(IntentKind::kDestination) && goal.Is(Fact::kArrivalReported) &&
      !goal.Is(Fact::kWanders))
    agent.role = Role::kReturning;
}

void HeadHome(Participant& agent, float seconds) {
  agent.top_speed = agent.state.borrowed_speed;
  const Vec2 back = agent.state.home - agent.position;
  if (Length(back) <= kAtHome * agent.radius) return;
  agent.role = Role::kReturning;
  agent.desired = ClampLength(back / std::max(kHomingSeconds, seconds), agent.top_speed);
  agent.flow = Normalized(back);
  agent.way_left = Length(back);
}

// Without a route, it may be heading into a wall. Steering knows which way to go round that.
void FollowWall(const TrafficContext& traffic, Participant& agent) {
  const AgentTable& agents = traffic.agents;
  if (agent.role != Role::kTravelling || agents.wall_sides.empty() ||
      agents.wall_sides[agent.row] == 0 ||
      (agent.has_order && agents.goals[agent.row].Is(Fact::kNavigates)) ||
      agent.walls.FreeTravel(agent.flow, agent.radius) >= std::min(agent.radius, agent.way_left)) {
    return;
  }
  const Vec2 steered = Normalized(traffic.velocities[agent.row]);
  if (steered != Vec2{}) agent.desired = steered * Length(agent.desired);
}

bool Stays(const TrafficContext& traffic, const Participant& agent, const Neighbor& other) {
  const AgentTable& agents = traffic.agents;
  const Row row = other.row;
  if (!traffic.CanTakePart(row) || agents.motions[row].priority() > agent.priority) return true;
  if (traffic.step.has_stances && StandsFirm(agents.motions[row], agents.motions[agent.row]))
    return true;
  // A game may well use a heavy agent as a barrier.
  return agents.steering[row].desired_velocity == Vec2{} && !traffic.HasOrder(row) &&
         agents.bodies[row].mass >=
             agents.bodies[agent.row].mass * traffic.step.settings.dominant_mass_ratio_threshold;
}

bool KeepsPlace(const TrafficContext& traffic, const Participant& agent, const Neighbor& other) {
  // The pack at its destination is only to be joined.
  if (IsInPackOf(traffic, agent.row, other.row)) return true;
  // Two that each stood in the other's way home would shove each other for ever.
  return agent.role == Role::kReturning && !agent.HasRoomToPass(other) &&
         traffic.agents.steering[other.row].desired_velocity == Vec2{} &&
         (other.participant == nullptr || other.participant->role == Role::kParked);
}

}  // namespace

NearWallSet WallsRound(const TrafficContext& traffic, Row row, float diameters, float speed) {
  const Body& body = traffic.agents.bodies[row];
  Terrain terrain(*traffic.nav.inputs.map.obstacles, traffic.agents, row);
  return {terrain, body.position,
          std::max((diameters - 1) * 2 * body.radius, speed * traffic.step.seconds)};
}

bool IsInPackOf(const TrafficContext& traffic, Row agent, Row other) {
  const AgentTable& agents = traffic.agents;
  if (!traffic.HasOrder(agent) || !agents.goals[other].Is(Activity::kResting)) return false;
  const Goal& goal = agents.goals[agent];
  const Vec2 end = goal.Is(Aim::kCorner) ? traffic.CorridorOf(agent).end.position : goal.target;
  return Length(agents.goals[other].target - end) <
         kSameTarget * (agents.bodies[agent].radius + agents.bodies[other].radius);
}

void Perceive(const TrafficContext& traffic, Participant& agent) {
  const AgentTable& agents = traffic.agents;
  const Motion& motion = agents.motions[agent.row];
  agent.has_order = traffic.HasOrder(agent.row);
  agent.is_unsmoothed = agents.IsUnsmoothed(agent.row);
  agent.priority = motion.priority();
  agent.team = agents.TeamOf(agent.row);
  agent.position = agents.bodies[agent.row].position;
  agent.radius = agents.bodies[agent.row].radius;
  agent.velocity = motion.velocity;
  agent.desired = agents.steering[agent.row].desired_velocity;
  agent.top_speed = Length(agent.desired);
  agent.flow = Normalized(agent.desired);
  agent.role = agent.flow != Vec2{} ? Role::kTravelling : Role::kParked;
  if (agent.has_order) ReadOrder(traffic, agent);
  if (agent.has_order || agent.role != Role::kParked) agent.state.borrowed_speed = 0;
  if (agent.state.borrowed_speed > 0) HeadHome(agent, traffic.step.seconds);
  if (agent.state.way_out != Vec2{}) {
    agent.role = Role::kTravelling;
    agent.flow = agent.state.way_out;
    agent.way_left = INFINITY;
  }
  agent.walls = WallsRound(traffic, agent.row, kNarrow, agent.top_speed);
  FollowWall(traffic, agent);
  agent.passage_width = agent.walls.PassageWidth();
}

void AddNeighbor(const TrafficContext& traffic, Participant& agent, Row row, Participant* them) {
  if (agent.neighbors.size() == Participant::kMostNeighbors) return;
  const Body& body = traffic.agents.bodies[row];
  const Vec2 offset = body.position - agent.position;
  Neighbor other{.participant = them,
                 .row = row,
                 .toward = Normalized(offset),
                 .distance = Length(offset),
                 .radii = agent.radius + body.radius,
                 .velocity = them != nullptr ? them->velocity : traffic.velocities[row],
                 .is_hidden = agent.walls.Hides(offset)};
  other.stays = Stays(traffic, agent, other);
  other.keeps_place = KeepsPlace(traffic, agent, other);
  agent.neighbors.push_back(other);
}

}  // namespace throng::internal
