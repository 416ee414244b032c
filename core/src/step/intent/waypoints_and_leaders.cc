#include "step/intent/waypoints_and_leaders.h"

#include "query/raycast.h"

namespace throng::internal {

void TryNextLeg(const IntentInputs& inputs, const AgentTable& agents, Row row, float reach,
                Goal& goal, Progress& progress, std::vector<Event>& events) {
  const uint32_t next = goal.state.leg() + 1;
  const bool navigating = goal.Is(Fact::kNavigates);
  const bool early = Length(goal.target - agents.bodies[row].position) > reach;
  if (early && !navigating &&
      !HasLineOfSight(*inputs.map.obstacles, agents, row,
                      inputs.intents.TargetOf(progress.order, next)))
    return;
  const bool reports = inputs.intents[progress.order].reports_waypoints;
  if (reports) events.push_back({EventKind::kWaypoint, agents.keys[row].id, goal.state.leg()});
  inputs.intents.StartLeg(next, goal, progress);
  // Were it to retrace a shortcut, it would report the waypoint twice.
  if (early && !navigating && !reports) goal.state.Apply(transition::kTakeShortcut);
}

void RetraceIfCutOff(const IntentInputs& inputs, const AgentTable& agents, Row row, Goal& goal,
                     Progress& progress) {
  if (!goal.Is(Aim::kShortcut) || HasLineOfSight(*inputs.map.obstacles, agents, row, goal.target))
    return;
  const uint32_t last = inputs.intents[progress.order].point_count - 1;
  inputs.intents.StartLeg(goal.state.leg() + last, goal, progress);
}

Leader TrackLeader(const Settings& settings, const IntentInputs& inputs, const AgentTable& agents,
                   Row row, Goal& goal, Progress& progress, std::vector<Event>& events) {
  const IntentPool::Order& order = inputs.intents[progress.order];
  const auto found = inputs.handles.find(order.leader);
  // The engine drops the order of one that has lost its leader.
  if (found == inputs.handles.end())
    events.push_back({EventKind::kLeaderLost, agents.keys[row].id, order.leader});
  if (found == inputs.handles.end() || found->second.inactive) {
    goal.state.Apply(transition::kLeaderDeactivated);
    progress = {.order = progress.order};
    return {};
  }
  goal.state.Apply(transition::kLeaderActive);
  // Its route says where it goes.
  if (goal.Is(Aim::kCorner, Reach::kUnreachable, PathStatus::kAwaitingPath)) return {};
  const Row leader = agents.row_of_slot[found->second.index];
  const Body& body = agents.bodies[leader];
  const Vec2 position = agents.bodies[row].position;
  // What the leader gains is not the follower's lack of progress.
  if (!goal.Is(Activity::kResting) && progress.nearest != Progress::kUnmeasured) {
    progress.nearest += Length(body.position - position) - Length(goal.target - position);
  }
  goal.target = body.position;
  const float touching =
      (body.radius + agents.bodies[row].radius) * settings.preferred_separation_multiplier;
  return {agents.motions[leader].velocity, std::max(order.distance, touching)};
}

}  // namespace throng::internal
