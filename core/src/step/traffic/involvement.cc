// Who is in traffic. It costs an agent some ten times what local avoidance does, and in the open it
// is no better, so it starts only where that fails, and spreads only a few agents deep from there.

#include "step/traffic/involvement.h"

#include "step/intent/arrival.h"
#include "step/traffic/perception.h"

namespace throng::internal {
namespace {

using Role = Participant::Role;

// For how long an agent stays in traffic after the cause has gone, and how much of that is lost as
// it is handed from one to the next.
constexpr float kInvolvementSeconds = 1.2F;
constexpr float kHopSeconds = 0.1F;
// In diameters. In a passage that is narrower, even agents that all go one way wedge each other.
constexpr float kWedging = 2.7F;
// Up to this width, two crowds can fill a passage from both ends and stop each other.
constexpr float kWide = 10;
// In a plain corridor, avoidance clears most of those by itself, and faster, so it is given this
// long. That is no measure for a navigator, whose count starts again at each corner.
constexpr float kStandoffSeconds = 1.5F;
// One that cannot use its right of way for this long keeps those around it in traffic.
constexpr float kBlockedSeconds = 1.5F;
// An agent that has stalled among others for this long is in a jam, wherever it is.
constexpr float kJamSeconds = 8;
// In radii: only one that is this near to a wall looks whether it is in a passage, and one
// without an order only this often.
constexpr float kBesideWall = 0.5F;
constexpr float kLookSeconds = 0.3F;
// Shares of its speed. Below the first an agent is in a standoff, and below the second it is
// wedged.
constexpr float kSlowed = 0.3F;
constexpr float kWedged = 0.1F;
// One without an order gives up going home after being blocked, or waiting, for this long.
constexpr float kHomeBlockedSeconds = 3;
constexpr float kHomeWaitSeconds = 120;
// After waiting this long, an agent stays in traffic until it has got on again.
constexpr float kWorthRemembering = 1;
// The back of a queue is looked for from shortly before an agent would count as stuck.
constexpr float kQueueSuspectSeconds = kStuckSeconds - 0.5F;
static_assert(kQueueSuspectSeconds <= kJamSeconds);

bool IsJammed(const TrafficContext& traffic, Row row) {
  return traffic.HasOrder(row) && traffic.agents.progresses[row].stalled_seconds > kJamSeconds &&
         (traffic.agents.contacts[row].tally & ContactSummary::kAgents) != 0;
}

// Whether one of the two follows the other, and is in its way.
bool BlocksLeader(const TrafficContext& traffic, Row follower, Row leader) {
  const AgentTable& agents = traffic.agents;
  return agents.has_goals() && agents.goals[follower].Is(IntentKind::kFollow) &&
         !agents.goals[follower].Is(Fact::kPursues) &&
         traffic.nav.inputs.intents[agents.progresses[follower].order].leader ==
             agents.keys[leader].id &&
         Dot(agents.steering[leader].desired_velocity,
             agents.bodies[follower].position - agents.bodies[leader].position) > 0;
}

// Whether one that is under orders, and too heavy to slow for it, presses it against something.
bool IsSqueezed(const TrafficContext& traffic, Row row) {
  const AgentTable& agents = traffic.agents;
  const uint32_t tally = agents.contacts[row].tally;
  // A giant wades through idlers on open ground.
  const bool is_pinned = (tally & ContactSummary::kObstacles) != 0 ||
                         ((tally & ContactSummary::kAgents) > 1 && traffic.HasOrder(row));
  if ((tally & ContactSummary::kConstraintIsDominant) == 0 || !is_pinned) return false;
  const Slot partner = agents.contacts[row].partner;
  const std::optional<Row> heavy = partner != kNoSlot ? agents.RowOf(partner) : std::nullopt;
  return heavy && traffic.HasOrder(*heavy) && agents.steering[*heavy].desired_velocity != Vec2{};
}

// Whether `matches(row)` holds for a neighbour within so many summed radii.
bool AnyWithin(const TrafficContext& traffic, Row row, float within, const auto& matches) {
  const Body& body = traffic.agents.bodies[row];
  bool found = false;
  traffic.neighbors.ForEach(row, [&](Row other) {
    const Body& theirs = traffic.agents.bodies[other];
    found = found ||
            (Length(theirs.position - body.position) <= within * (body.radius + theirs.radius) &&
             matches(other));
  });
  return found;
}

float StepInRadii(const TrafficContext& traffic, Row row) {
  return traffic.agents.goals[row].speed * traffic.step.seconds / traffic.agents.bodies[row].radius;
}

// Whether its steps are too long for local avoidance, and another is within about one of them.
bool MayOverrun(const TrafficContext& traffic, Row row) {
  if (!traffic.HasOrder(row)) return false;
  const float radii = StepInRadii(traffic, row);
  return radii > kLongStep &&
         AnyWithin(traffic, row, 1 + radii / 2, [](Row /*other*/) { return true; });
}

bool AreOpposed(const AgentTable& agents, Row a, Row b) {
  return Dot(Normalized(agents.steering[a].desired_velocity),
             Normalized(agents.steering[b].desired_velocity)) < kOpposed;
}

// Whether such a neighbour is parked, comes the other way, or would crush it or be crushed.
bool HasConflict(const TrafficContext& traffic, Row row, float within) {
  const AgentTable& agents = traffic.agents;
  return AnyWithin(traffic, row, within, [&](Row other) {
    const auto [light, heavy] = std::minmax(agents.bodies[row].mass, agents.bodies[other].mass);
    return (agents.steering[other].desired_velocity == Vec2{} &&
            !IsInPackOf(traffic, row, other)) ||
           AreOpposed(agents, row, other) ||
           heavy >= traffic.step.settings.dominant_mass_ratio_threshold * light;
  });
}

bool IsSlowed(const AgentTable& agents, Row row, float share) {
  const Vec2 desired = agents.steering[row].desired_velocity;
  return Dot(agents.motions[row].velocity, desired) < share * Dot(desired, desired);
}

bool IsBesideWall(const TrafficContext& traffic, Row row) {
  const Column<float>& gaps = traffic.near_walls.gaps;
  return !gaps.empty() && gaps[row] <= kBesideWall * traffic.agents.bodies[row].radius;
}

// In diameters. Infinite, or at least `most`, if it is in none that is narrower.
float PassageWidthAt(const TrafficContext& traffic, Row row, float most) {
  return WallsRound(traffic, row, most, 0).PassageWidth() / (2 * traffic.agents.bodies[row].radius);
}

// Whether it has been stopped by one who comes the other way, where the two directions fill the
// way.
bool IsInStandoff(const TrafficContext& traffic, Row row) {
  return IsBesideWall(traffic, row) && IsSlowed(traffic.agents, row, kSlowed) &&
         AnyWithin(traffic, row, kClose,
                   [&](Row other) { return AreOpposed(traffic.agents, row, other); }) &&
         PassageWidthAt(traffic, row, kWide) < kWide;
}

bool RenewsInvolvement(const TrafficContext& traffic, const Participant& agent) {
  if (agent.state.way_out != Vec2{}) return true;
  if (agent.role != Role::kParked && MayOverrun(traffic, agent.row)) return true;
  if (agent.role == Role::kParked || std::ranges::none_of(agent.neighbors, &Neighbor::is_close))
    return false;
  if (agent.goes() && !agent.defers && (agent.is_stuck || agent.state.blocked > kBlockedSeconds))
    return true;
  if (agent.passage_width < kWedging * 2 * agent.radius) return true;
  return agent.is_in_passage() ? HasConflict(traffic, agent.row, INFINITY)
                               : !traffic.Wanders(agent.row) && IsInStandoff(traffic, agent.row);
}

}  // namespace

TrafficState NewcomerState(AgentId id) { return {.id = id, .involvement = kInvolvementSeconds}; }

// Who passes is a matter of chance, so there are no branches.
size_t PickSuspects(const TrafficContext& traffic, RowRange rows, Row* picked) {
  const AgentTable& agents = traffic.agents;
  const ContactSummary* const contacts = agents.contacts.data();
  const bool has_goals = agents.has_goals();
  const bool has_walls = !traffic.near_walls.gaps.empty();
  // Without orders, only a wall can make traffic.
  const uint32_t also = has_goals ? ContactSummary::kAgents : ContactSummary::kObstacles;
  const bool all = traffic.steps_are_long;
  size_t touching = 0;
  for (Row row = rows.begin; row < rows.end; ++row) {
    const uint32_t tally = contacts[row].tally;
    picked[touching] = row;
    touching += (((tally & ContactSummary::kAgents) != 0) & ((tally & also) != 0)) | all;
  }

  const uint32_t alarming =
      ContactSummary::kConstraintIsDominant |
      (traffic.nav.inputs.stats.followers() > 0 ? ContactSummary::kBlocking : 0);
  size_t suspects = 0;
  for (const Row row : std::span(picked, touching)) {
    const uint32_t tally = contacts[row].tally;
    bool is_suspect = (tally & alarming) != 0;
    if (has_goals) {
      is_suspect |= (agents.progresses[row].stalled_seconds >= kQueueSuspectSeconds) |
                    (StepInRadii(traffic, row) > kLongStep);
      if (has_walls) is_suspect |= IsBesideWall(traffic, row);
    } else {
      is_suspect |= ((tally & ContactSummary::kBlocking) != 0) & IsSlowed(agents, row, kWedged);
    }
    picked[suspects] = row;
    suspects += is_suspect ? 1 : 0;
  }
  return suspects;
}

bool NeedsTraffic(const TrafficContext& traffic, Row row) {
  const AgentTable& agents = traffic.agents;
  const SteeringInput& input = agents.steering[row];
  const Vec2 desired = input.desired_velocity;
  if (IsSqueezed(traffic, row)) return traffic.CanTakePart(row);
  if (desired == Vec2{} || input.avoidance_weight == 0) return false;
  if (IsJammed(traffic, row) || MayOverrun(traffic, row)) return traffic.CanTakePart(row);
  const bool is_blocked = (agents.contacts[row].tally & ContactSummary::kBlocking) != 0;
  if (is_blocked && traffic.nav.inputs.stats.followers() > 0 &&
      AnyWithin(traffic, row, kClose,
                [&](Row other) { return BlocksLeader(traffic, other, row); })) {
    return traffic.CanTakePart(row);
  }
  if (!IsBesideWall(traffic, row) || !traffic.CanTakePart(row)) return false;
  const bool is_held_up = is_blocked && IsSlowed(agents, row, kWedged);
  // One without an order may press on a wall for ever, so it looks for a passage only now and then.
  const auto is_due = [&] {
    return traffic.step.IsDue(agents.keys[row].id, traffic.step.PeriodOf(kLookSeconds));
  };
  if (!traffic.HasOrder(row) && !(is_held_up && is_due())) return false;
  const bool has_conflict = HasConflict(traffic, row, kClose);
  if (!has_conflict && !is_held_up) return false;
  // Between a wall and one that is parked, there is no sliding round either.
  const auto is_parked = [&](Row other) {
    return agents.steering[other].desired_velocity == Vec2{} && !IsInPackOf(traffic, row, other);
  };
  const bool must_arrive = traffic.HasOrder(row) && !traffic.Wanders(row);
  if (is_held_up && must_arrive && AnyWithin(traffic, row, 1, is_parked)) return true;
  return PassageWidthAt(traffic, row, kNarrow) < (has_conflict ? kNarrow : kWedging) ||
         (has_conflict && must_arrive &&
          (agents.goals[row].Is(Fact::kNavigates) ||
           agents.progresses[row].stalled_seconds >= kStandoffSeconds) &&
          IsInStandoff(traffic, row));
}

bool IsAtBackOfQueue(const TrafficContext& traffic, Row row) {
  const AgentTable& agents = traffic.agents;
  if (!agents.has_goals() || agents.progresses[row].stalled_seconds < kQueueSuspectSeconds) {
    return false;
  }
  const Body& body = agents.bodies[row];
  const Vec2 heading = Normalized(agents.steering[row].desired_velocity);
  bool found = false;
  traffic.neighbors.ForEach(row, [&](Row other) {
    const Vec2 offset = agents.bodies[other].position - body.position;
    const Vec2 theirs = Normalized(agents.steering[other].desired_velocity);
    const bool gets_on = agents.goals[other].Is(Activity::kWaiting) ||
                         agents.progresses[other].stalled_seconds < kWaitingStallSeconds;
    found |= traffic.HasOrder(other) && gets_on && Dot(heading, theirs) > 0 &&
             Dot(offset, heading + theirs) > 0 &&
             Length(offset) < kClose * (body.radius + agents.bodies[other].radius);
  });
  return found;
}

void HandOn(const TrafficContext& traffic, const Participant& agent,
            std::vector<TrafficState>& next) {
  const float hop = std::max(kHopSeconds, traffic.step.seconds);
  TrafficState state = agent.state;
  float& involvement = state.involvement;
  involvement -= traffic.step.seconds;
  for (const Neighbor& other : agent.neighbors) {
    if (other.participant != nullptr && other.is_close())
      involvement = std::max(involvement, other.participant->last_state.involvement - hop);
  }
  if (agent.holder != nullptr)
    involvement = std::max(involvement, agent.holder->last_state.involvement - hop);
  if (RenewsInvolvement(traffic, agent)) involvement = kInvolvementSeconds;
  // Or it would forget how long it has waited, and its turn would never come.
  if (agent.role == Role::kTravelling && state.waited > kWorthRemembering)
    involvement = std::max(involvement, hop);

  if (!agent.has_order && agent.role == Role::kParked && state.borrowed_speed == 0 &&
      agent.wish != Vec2{}) {
    state.borrowed_speed = agent.top_speed;
    state.home = agent.position;
  }
  const bool heads_home = state.borrowed_speed > 0 && agent.role == Role::kReturning;
  if (heads_home && (state.blocked > kHomeBlockedSeconds || state.waited > kHomeWaitSeconds)) {
    state.borrowed_speed = 0;
  } else if (heads_home || state.wait_left > kInvolvementSeconds) {
    involvement = std::max(involvement, hop);
  }
  if (involvement > 0) next.push_back(state);

  // A push from a passage goes as deep as it must. From further out it could feed on itself.
  const Participant& holder = agent.holder != nullptr ? *agent.holder : agent;
  const bool is_urgent = holder.last_state.involvement > kInvolvementSeconds / 2;
  for (const Neighbor& other : agent.neighbors) {
    const float handed =
        std::max(involvement - hop, other.is_asked_to_move && is_urgent ? 2 * hop : 0);
    if (other.participant == nullptr && handed > 0 &&
        (other.is_close() || other.is_asked_to_move) && traffic.CanTakePart(other.row)) {
      next.push_back({.id = traffic.agents.keys[other.row].id, .involvement = handed});
    }
  }
}

}  // namespace throng::internal
