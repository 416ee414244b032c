// Right of way at narrow passages, as at the lights of a one-lane bridge, but from what each agent
// sees around it. An agent in a passage claims right of way. Those who meet it wait, and the queue
// behind them does too. Once they have waited long enough, they close the other direction: word
// passes back along the stream to its entrance, the passage drains, and they go in with a green
// light. A green light outranks a claim, so it also settles who backs out when the two meet inside.

#include "step/traffic/turn_taking.h"

#include <algorithm>
#include <tuple>

#include "base/hash.h"

namespace throng::internal {
namespace {

using Role = Participant::Role;

// A claim lasts this long beyond the passage, so that those beside the mouth keep out of the
// stream.
constexpr float kClaimSeconds = 0.4F;
// An agent waits this long after the last of the stream that it has seen.
constexpr float kWaitSeconds = 0.4F;
// Or, if that is longer, for as long as the stream takes to cover this many summed radii.
constexpr float kStreamGap = 2;
// After waiting this long, it closes the other direction.
constexpr float kPatienceSeconds = 20;
// After this long, it takes its turn though the passage has not drained.
constexpr float kOverdueSeconds = 25;
constexpr float kGreenSeconds = 8;
// Each second that it gets on makes up for this many of waiting.
constexpr float kForgetting = 2;
// One that leads the way out of a dead end goes on for this long beyond it.
constexpr float kClearingSeconds = 0.6F;
// Held up for this long by one that is cornered, an agent lets that one out.
constexpr float kBlockedSeconds = 0.8F;
// Held up for this long by anything, it no longer keeps the other direction waiting.
constexpr float kForfeitSeconds = 2;
// Below this share of its speed, it is held up.
constexpr float kHalted = 0.15F;

// In summed radii: how far word passes along a queue, and how near the stream makes an agent wait.
constexpr float kQueueReach = 2;
constexpr float kStreamReach = 2.2F;
// The least cosine between the directions of two agents in one queue.
constexpr float kSameQueue = 0.3F;

// Between two directions that are otherwise equal, the one nearer to this wins. Few passages are at
// right angles to it.
constexpr Vec2 kTieBreak{0.8F, 0.6F};

bool HasGreen(const TrafficState& state) { return state.claim_left > kClaimSeconds; }

void Wait(TrafficState& state, float seconds) {
  state.wait_left = std::max(state.wait_left, seconds);
  state.claim_left = state.in_passage = state.closing = 0;
  state.way_out = {};
}

void GiveGreen(TrafficState& state, float seconds) {
  state.wait_left = state.waited = state.blocked = state.closing = 0;
  state.claim_left = seconds;
}

bool IsInOneLane(const Participant& agent) {
  return std::ranges::any_of(agent.neighbors, [&](const Neighbor& other) {
    return !other.is_hidden && !agent.HasRoomToPass(other);
  });
}

bool IsAmongOncoming(const Participant& agent) {
  return std::ranges::any_of(agent.neighbors, [&](const Neighbor& other) {
    return other.participant != nullptr && !other.is_hidden &&
           other.distance < kStreamReach * other.radii && agent.IsOpposedTo(*other.participant);
  });
}

void FollowQueue(Participant& agent, const Neighbor& other, float seconds) {
  const Participant& them = *other.participant;
  if (them.role < agent.role || them.priority < agent.priority || !IsAhead(agent, other) ||
      Dot(agent.flow, them.flow) < kSameQueue) {
    return;
  }
  TrafficState& state = agent.state;
  const TrafficState& ahead = them.last_state;
  if (HasGreen(state)) return;
  if (ahead.closing > 0) {
    if (state.claim_left > 0) state.closing = ahead.closing;
    if (state.claim_left == 0 && ahead.claim_left > 0) Wait(state, ahead.closing);
  }
  if (other.distance > kQueueReach * other.radii) return;
  if (HasGreen(ahead) && state.waited > 0 && ahead.way_out == Vec2{})
    GiveGreen(state, ahead.claim_left - seconds);
  if (ahead.wait_left > seconds && Dot(other.toward, agent.flow) > kSameQueue)
    Wait(state, std::min(ahead.wait_left, kWaitSeconds) - seconds);
}

// The most open direction, with a liking for `preferred`. With `onward`, it never turns back.
Vec2 OpenWay(const Participant& agent, Vec2 preferred, bool onward) {
  // In radii. Going the preferred way is worth as much as this much room.
  constexpr float kSight = 6;
  constexpr float kLiking = 1.5F;
  Vec2 best;
  float best_score = -INFINITY;
  agent.walls.ForEachDirection(preferred, [&](Vec2 direction) {
    if (onward && Dot(direction, preferred) < kOpposed) return;
    const float score = agent.walls.FreeTravel(direction, kSight * agent.radius) +
                        kLiking * agent.radius * Dot(direction, preferred);
    if (score > best_score) std::tie(best, best_score) = std::pair(direction, score);
  });
  return best;
}

void LeadTheWayOut(Participant& agent) {
  TrafficState& state = agent.state;
  if (IsInOneLane(agent) && state.blocked < kForfeitSeconds)
    state.claim_left = std::max(state.claim_left, kClaimSeconds + kClearingSeconds);
  if (!HasGreen(state)) return Wait(state, kWaitSeconds);
  state.way_out = OpenWay(agent, state.way_out, true);
  agent.desired = state.way_out * agent.top_speed;
}

}  // namespace

bool IsAhead(const Participant& agent, const Neighbor& other) {
  const Participant& them = *other.participant;
  // For two that head for one point, this says which is nearer to it.
  return !other.is_hidden && them.role != Role::kParked && !agent.IsOpposedTo(them) &&
         Dot(other.toward, agent.flow + them.flow) > 0;
}

bool Outranks(const Participant& a, const Participant& b) {
  const auto rank = [](const Participant& agent) {
    const TrafficState& state = agent.state;
    return std::tuple(agent.priority, HasGreen(state) ? state.claim_left : 0, agent.goes(),
                      agent.role, state.claim_left > 0, Dot(agent.flow, kTieBreak), state.id);
  };
  return rank(a) > rank(b);
}

void BeginTurn(Participant& agent, float seconds) {
  TrafficState& state = agent.state;
  state.wait_left = std::max(state.wait_left - seconds, 0.0F);
  state.claim_left = std::max(state.claim_left - seconds, 0.0F);
  if (state.way_out != Vec2{}) return LeadTheWayOut(agent);
  if (agent.role == Role::kParked) state.waited = state.claim_left = 0;
  if (state.claim_left == 0) state.in_passage = state.closing = 0;
  if (agent.role == Role::kParked) return;
  for (const Neighbor& other : agent.neighbors) {
    if (other.participant != nullptr) FollowQueue(agent, other, seconds);
  }
  const bool is_due = agent.role == Role::kTravelling &&
                      state.waited > (agent.waits() ? kOverdueSeconds : kPatienceSeconds);
  // One that is being backed out of a long passage must not turn round halfway.
  if (is_due && !(agent.waits() && IsInOneLane(agent))) GiveGreen(state, kGreenSeconds);
  // Outside passages nobody is told to wait, and yet one direction could be passed over for ever.
  if (!agent.waits() && state.claim_left == 0 && IsAmongOncoming(agent) &&
      Dot(agent.velocity, agent.flow) < kHalted * agent.top_speed) {
    state.waited += seconds;
  } else if (!agent.waits() && Dot(agent.velocity, agent.flow) > agent.top_speed / 2) {
    state.waited = std::max(state.waited - kForgetting * seconds, 0.0F);
  }
  if (agent.waits()) {
    const bool backs_out =
        agent.is_in_passage() && Dot(agent.velocity, agent.flow) < -kHalted * agent.top_speed;
    state.waited = std::max(state.waited + (backs_out ? -seconds : seconds), 0.0F);
  } else if (agent.is_in_passage() && state.blocked < kForfeitSeconds) {
    state.claim_left = std::max(state.claim_left, kClaimSeconds);
    state.in_passage += seconds;
  } else if (state.claim_left > 0 && state.blocked < kForfeitSeconds && IsAmongOncoming(agent)) {
    // The lane through those who wait is part of the passage.
    state.claim_left = std::max(state.claim_left, kClaimSeconds);
  }
}

void GiveWayTo(Participant& agent, const Neighbor& other) {
  Participant& them = *other.participant;
  // One that has the stream behind it has come through.
  const bool meets = agent.role != Role::kTravelling ||
                     (agent.IsOpposedTo(them) && Dot(other.toward, agent.flow) > kOpposed);
  if (!meets || them.state.claim_left == 0 || other.distance > kStreamReach * other.radii) return;
  Wait(agent.state,
       std::clamp(kStreamGap * other.radii / them.top_speed, kWaitSeconds, kPatienceSeconds));
  // The last of them must come through, and then the first of these.
  if (agent.role == Role::kTravelling && agent.state.waited > kPatienceSeconds &&
      agent.priority >= them.priority && !HasGreen(them.state)) {
    them.state.closing = std::min(2 * them.state.in_passage + 2 * kWaitSeconds, kPatienceSeconds);
  }
}

void JoinWaiting(Participant& agent, const Participant& asker) {
  if (asker.waits() && agent.role != Role::kParked && !agent.IsOpposedTo(asker))
    Wait(agent.state, std::min(asker.state.wait_left, kWaitSeconds));
}

void EndTurns(Cluster cluster, float seconds) {
  for (Participant* agent : cluster) {
    const bool halted =
        agent->goes() && !agent->defers && agent->asked_by == nullptr &&
        Dot(agent->result, agent->desired) < kHalted * Dot(agent->desired, agent->desired);
    float& blocked = agent->state.blocked;
    blocked = std::clamp(halted ? blocked + seconds : blocked - seconds, 0.0F, 2 * kForfeitSeconds);
  }
  // The far end of a push comes first, since that is where it has stopped.
  for (size_t i = cluster.size(); i-- > 0;) {
    Participant* agent = cluster[i];
    if (agent->asked_by == nullptr) continue;
    Participant& holder = *agent->holder;
    // No two are equally patient, or a pair could trade places for ever.
    const float patience = (agent->is_cornered ? kBlockedSeconds : kForfeitSeconds) *
                           (1 + static_cast<float>(HashNumber(holder.state.id) % 16) / 32);
    if (holder.state.blocked < patience || holder.role != Role::kTravelling) continue;
    const Vec2 away = Normalized(agent->position - agent->asked_by->position);
    agent->state.way_out = OpenWay(*agent, away != Vec2{} ? away : holder.flow, false);
    GiveGreen(agent->state, kClaimSeconds + 2 * kClearingSeconds);
    holder.state.blocked = 0;
    if (Dot(agent->state.way_out, away) < kOpposed) Wait(holder.state, kWaitSeconds);
  }
}

}  // namespace throng::internal
