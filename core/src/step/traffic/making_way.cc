// Priority inheritance, after Okumura's PIBT, with velocities in place of the cells of a grid.
// Agents choose one after another by rank, each keeping clear of those who have chosen. Whoever is
// in the way of a choice chooses next, with the rank of the one that it makes way for. In a queue
// the one ahead always chooses first, so nobody is pressed from behind and no arch forms at a door.

#include "step/traffic/making_way.h"

#include <algorithm>

#include "step/traffic/turn_taking.h"

namespace throng::internal {
namespace {

using Role = Participant::Role;
using Stage = Participant::Stage;

// ---- In summed radii ----

// Agents plan to stay this far apart, which leaves each some room to back off.
constexpr float kComfort = 1.03F;
// They close a gap no faster than they would cover this in.
constexpr float kHeadway = 0.6F;
// The lane in front of one with right of way: half its width, and its length. Within the third, an
// agent leaves it at full pace.
constexpr float kLaneWidth = 1.08F;
constexpr float kLaneLength = 2.5F;
constexpr float kLaneUrgent = 1.3F;

// ---- In shares of its speed ----

constexpr float kSidestep = 0.7F;
// It asks nobody to move for less than this.
constexpr float kLeastAsk = 0.03F;
// It is cornered if it falls short of what is asked of it by this.
constexpr float kCornered = 0.2F;
// It is held up below this.
constexpr float kHeldUp = 0.3F;

// Below this it has to queue, and then shuffles on at no more than the second.
constexpr float kQueueing = 0.5F;
constexpr float kShuffle = 0.6F;

// How much it bears right, for each unit ahead, when others come towards it. The second is for one
// that has been held up in the open for the third, where that turns a jam into a roundabout.
constexpr float kVeer = 0.4F;
constexpr float kHardVeer = 2;
constexpr float kJammedSeconds = 0.7F;

// It takes this long over the last of a sidestep, and to drift up to the edge of a lane.
constexpr float kSidestepSeconds = 0.1F;
constexpr float kDriftSeconds = 0.25F;

struct WayAside {
  Vec2 direction;
  bool leaves_lane = false;  // If not, it only retreats.
};

// How best to get out of the way of `other`, who comes along `heading`.
WayAside FindWayAside(const Participant& agent, const Neighbor& other, Vec2 heading) {
  // What it is worth, in summed radii, to go on as it is going, and to keep right.
  constexpr float kMomentum = 0.3F;
  constexpr float kKeepRight = 0.6F;
  // The greatest cosine to the other of a direction that leads past it.
  constexpr float kPast = 0.2F;
  const Vec2 offset = other.toward * -other.distance;
  const float lane = kLaneWidth * other.radii;
  const float across = Cross(heading, offset);
  const float reach = 2 * other.radii;
  const Vec2 liked = Normalized(agent.velocity) * kMomentum - Left(agent.flow) * kKeepRight;
  WayAside best;
  float best_score = -INFINITY;
  agent.walls.ForEachDirection(heading, [&](Vec2 direction) {
    if (Dot(direction, other.toward) > kPast) return;
    const float free = agent.walls.FreeTravel(direction, reach);
    const float sideways = Cross(heading, direction);
    const float to_edge = lane - (sideways > 0 ? across : -across);
    const bool leaves = sideways != 0 && to_edge <= free * std::abs(sideways);
    const float score =
        other.radii * Dot(direction, liked) +
        (leaves ? 4 * (reach + other.distance) - to_edge / std::abs(sideways)
                : Length(offset + direction * free) + std::abs(across + sideways * free) / 2);
    if (score <= best_score) return;
    best_score = score;
    best = {direction, leaves};
  });
  return best;
}

// One agent's choice.
class Choice {
 public:
  Choice(Participant& agent, float seconds)
      : agent_(agent), seconds_(seconds), onward_(agent.desired) {}

  void Make() {
    if (agent_.asked_by != nullptr) BorrowSpeed(*agent_.asked_by);
    KeepRight();
    for (const Neighbor& other : agent_.neighbors) {
      if (HasRightOfWay(other)) KeepOutOfLane(other);
    }
    agent_.stage = Stage::kDecided;
    if (speed() == 0) return;
    // One that only makes way uses the room that there is, before it asks others for more.
    const bool only_makes_way = agent_.asked_by != nullptr || !agent_.goes();
    float shortfall = Solve((agent_.goes() ? onward_ : Vec2{}) + aside_, only_makes_way);
    if (shortfall > 0 && only_makes_way) shortfall = Solve(Retreat(), false);
    if (agent_.asked_by != nullptr && shortfall > kCornered * speed()) LeaveCorner();
    const float progress = Dot(agent_.wish, agent_.desired);
    const float full = Dot(agent_.desired, agent_.desired);
    if (!is_behind_mover_) return;
    agent_.defers |= progress < kHeldUp * full;
    // One that has to queue anyway does not elbow its way along the queue.
    if (!only_makes_way && aside_ == Vec2{} && progress < kQueueing * full && shortfall == 0 &&
        Solve(onward_ * kShuffle, true) > 0) {
      Solve({}, false);
    }
  }

  // Whether its wish would take it into the other, if that stood still.
  bool Needs(const Neighbor& other) const {
    return !other.is_hidden && !other.stays && speed() > 0 &&
           Dot(agent_.wish, other.toward) > RoomTo(other, speed()) + kLeastAsk * speed();
  }

 private:
  float speed() const { return agent_.top_speed; }

  // Where there is room for two lanes, both directions make for their own.
  void KeepRight() {
    const auto is_oncoming = [&](const Neighbor& other) {
      return other.participant != nullptr && !other.is_hidden && other.participant->goes() &&
             agent_.IsOpposedTo(*other.participant) && Dot(other.toward, agent_.flow) > 0 &&
             other.distance < kLaneLength * other.radii && agent_.HasRoomToPass(other);
    };
    if (std::ranges::none_of(agent_.neighbors, is_oncoming)) return;
    const bool is_jammed = !agent_.is_in_passage() && agent_.state.waited > kJammedSeconds &&
                           Dot(agent_.velocity, agent_.flow) < kHeldUp * speed();
    onward_ =
        ClampLength(onward_ - Left(onward_) * (is_jammed ? kHardVeer : kVeer), Length(onward_));
  }

  // A crowd that fills a passage can only make way by moving along it.
  Vec2 Retreat() const {
    const bool is_swept = agent_.holder != nullptr && agent_.is_in_passage() &&
                          (agent_.role != Role::kTravelling || agent_.IsOpposedTo(*agent_.holder));
    return is_swept ? aside_ + agent_.holder->flow * std::min(speed(), agent_.holder->top_speed)
                    : aside_;
  }

  void BorrowSpeed(const Participant& from) {
    if (agent_.top_speed == 0) agent_.top_speed = from.top_speed;
  }

  // How fast it may close the gap.
  float RoomTo(const Neighbor& other, float pace) const {
    return std::max(other.distance - kComfort * other.radii, 0.0F) /
           std::max(seconds_, kHeadway * other.radii / pace);
  }

  bool HasRightOfWay(const Neighbor& other) const {
    const Participant* them = other.participant;
    if (them == nullptr || them->stage != Stage::kDecided || other.is_hidden ||
        them->asked_by != nullptr || !them->goes() || other.distance > kLaneLength * other.radii) {
      return false;
    }
    if (agent_.role == Role::kParked && AreEnemies(agent_.team, them->team)) return false;
    const Neighbor* seen = them->Find(agent_);
    if (seen != nullptr && (seen->stays || seen->keeps_place)) return false;
    return agent_.IsOpposedTo(*them) || !agent_.goes() || agent_.role < them->role ||
           agent_.priority < them->priority || agent_.leader == them->state.id;
  }

  void KeepOutOfLane(const Neighbor& other) {
    Participant& them = *other.participant;
    GiveWayTo(agent_, other);
    const Vec2 heading = Normalized(them.desired);
    const float along = -Dot(heading, other.toward) * other.distance;
    const float across = -Cross(heading, other.toward) * other.distance;
    const float depth = kLaneWidth * other.radii - std::abs(across);
    if (along < 0 || along > them.way_left + other.radii) return;
    if (depth <= 0) {
      const Vec2 inward = across > 0 ? -Left(heading) : Left(heading);
      const float allowed = -depth / std::max(seconds_, kDriftSeconds);
      onward_ = onward_ - inward * std::max(Dot(onward_, inward) - allowed, 0.0F);
      return;
    }
    BorrowSpeed(them);
    agent_.defers = true;
    if (agent_.holder == nullptr) agent_.holder = &them;
    const WayAside way = FindWayAside(agent_, other, heading);
    const float urgency =
        std::min((kLaneLength - other.distance / other.radii) / (kLaneLength - kLaneUrgent), 1.0F);
    const float pace = way.leaves_lane ? std::min(kSidestep * speed(),
                                                  depth / std::max(seconds_, kSidestepSeconds))
                                       : std::min(speed(), Length(them.wish));
    if (urgency * pace > Length(aside_)) aside_ = way.direction * (urgency * pace);
    if (!way.leaves_lane && !agent_.HasRoomToPass(other)) onward_ = {};
  }

  // Sets its wish, and returns by how much that falls short of what those who have chosen need.
  // With `avoids_all` it also keeps clear of those who have not.
  float Solve(Vec2 preferred, bool avoids_all) {
    HalfPlanes velocities(preferred, speed());
    agent_.walls.Limit(velocities, seconds_);
    const auto has_chosen = [](const Neighbor& other) {
      return other.participant != nullptr && other.participant->stage == Stage::kDecided;
    };
    const auto receding = [](const Neighbor& other) {
      return std::max(Dot(other.velocity, other.toward), 0.0F);
    };
    for (const Neighbor& other : agent_.neighbors) {
      const bool is_fixed = other.stays || (other.keeps_place && agent_.holder == nullptr);
      if (!other.is_hidden && !has_chosen(other) && (avoids_all || is_fixed))
        velocities.Limit(other.toward, RoomTo(other, speed()) + receding(other));
    }
    float shortfall = 0;
    for (const Neighbor& other : agent_.neighbors) {
      if (other.is_hidden || !has_chosen(other)) continue;
      const Participant& them = *other.participant;
      // The other may not get its wish, so it is counted on to come but not to go.
      const float most = std::min(Dot(them.wish, other.toward), receding(other)) +
                         RoomTo(other, std::max(speed(), them.top_speed));
      is_behind_mover_ |= most < Dot(agent_.desired, other.toward) && !them.is_stuck &&
                          (them.role != Role::kParked || them.holder != nullptr);
      shortfall += velocities.Limit(other.toward, most);
    }
    agent_.wish = velocities.best();
    return shortfall;
  }

  // At a bend, the push leads into the outer corner, and the way on is to one side.
  void LeaveCorner() {
    agent_.is_cornered = true;
    const Neighbor* asker = agent_.Find(*agent_.asked_by);
    if (asker == nullptr || Length(agent_.wish) >= kHeldUp * speed()) return;
    const WayAside way = FindWayAside(agent_, *asker, Normalized(agent_.asked_by->wish));
    HalfPlanes velocities(way.direction * (kSidestep * speed()), speed());
    agent_.walls.Limit(velocities, seconds_);
    agent_.wish = velocities.best();
  }

  Participant& agent_;
  const float seconds_;
  Vec2 onward_;  // What is left of its desired velocity.
  Vec2 aside_;
  bool is_behind_mover_ = false;
};

// A neighbour that has yet to choose, and must before the agent does.
Participant* OpenAheadOf(const Participant& agent) {
  if (agent.state.way_out != Vec2{}) return nullptr;
  for (const Neighbor& other : agent.neighbors) {
    Participant* them = other.participant;
    if (them == nullptr || them->stage != Stage::kOpen || other.is_hidden ||
        them->leader == agent.state.id) {
      continue;
    }
    if (them->state.id == agent.leader ||
        (agent.role != Role::kParked && them->priority >= agent.priority &&
         them->role >= agent.role && (them->goes() || agent.waits()) && IsAhead(agent, other))) {
      return them;
    }
  }
  return nullptr;
}

// Has `first` choose, then those in its way, and so on, breadth first. They go into `order` from
// `count` on. Returns the new count.
size_t ChooseFrom(Participant& first, float seconds, Cluster order, size_t count) {
  size_t next = count;
  order[count++] = &first;
  for (; next < count; ++next) {
    Participant& agent = *order[next];
    Choice choice(agent, seconds);
    choice.Make();
    for (Neighbor& other : agent.neighbors) {
      Participant* them = other.participant;
      if ((them != nullptr && them->stage >= Stage::kAsked) || !choice.Needs(other)) continue;
      other.is_asked_to_move = true;
      if (them == nullptr) continue;
      them->stage = Stage::kAsked;
      them->asked_by = &agent;
      them->holder = agent.holder != nullptr ? agent.holder : &agent;
      JoinWaiting(*them, agent);
      order[count++] = them;
    }
  }
  return count;
}

}  // namespace

void ChooseWishes(Cluster cluster, float seconds, Cluster order, Cluster stack) {
  std::ranges::sort(cluster, [](const auto* a, const auto* b) { return Outranks(*a, *b); });
  size_t count = 0;
  size_t depth = 0;
  const auto defer = [&](Participant* agent) {
    agent->stage = Stage::kDeferred;
    stack[depth++] = agent;
  };
  for (Participant* first : cluster) {
    if (first->stage == Stage::kOpen) defer(first);
    while (depth > 0) {
      Participant& agent = *stack[depth - 1];
      if (agent.stage != Stage::kDeferred) {
        --depth;
      } else if (Participant* ahead = OpenAheadOf(agent)) {
        defer(ahead);
      } else {
        count = ChooseFrom(agent, seconds, order, count);
      }
    }
  }
}

}  // namespace throng::internal
