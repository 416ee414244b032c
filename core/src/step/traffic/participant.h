#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>

#include "absl/container/inlined_vector.h"
#include "agents/records.h"
#include "agents/traffic_state.h"
#include "step/traffic/near_wall_set.h"

namespace throng::internal {

// In diameters. In a passage that is narrower, the two directions take turns.
inline constexpr float kNarrow = 4;
// In summed radii: two agents can pass each other in a passage that is wider.
inline constexpr float kTwoLanes = 2.1F;
// In summed radii: two agents within this are in each other's way, or nearly.
inline constexpr float kClose = 1.5F;
// In radii. Local avoidance counts on a neighbour to go on as it was, which over a longer step than
// this ends in deep overlaps.
inline constexpr float kLongStep = 2.5F;
// Two directions with a cosine below this are opposed.
inline constexpr float kOpposed = -0.3F;

struct Participant;

// Another agent, as a participant sees it.
struct Neighbor {
  bool is_close() const { return !is_hidden && distance < kClose * radii; }

  Participant* participant;  // Null if it is not in traffic.
  Row row;
  Vec2 toward;
  float distance;
  float radii;
  Vec2 velocity;     // Its last, or if it is not in traffic, what steering has chosen for it.
  bool is_hidden;    // By a wall.
  bool stays;        // It will not make way for this participant.
  bool keeps_place;  // It will only if this participant is making way for another.
  bool is_asked_to_move = false;
};

// An agent in traffic, during one step.
struct Participant {
  // In rising order of rank. One that is returning has been moved off its place.
  enum class Role : uint8_t { kParked, kReturning, kTravelling };
  enum class Stage : uint8_t { kOpen, kDeferred, kAsked, kDecided, kMoved };
  static constexpr size_t kMostNeighbors = 14;

  Participant(Row at, const TrafficState& remembered)
      : row(at), state(remembered), last_state(remembered) {}

  bool waits() const { return state.wait_left > 0; }
  bool goes() const { return role != Role::kParked && !waits(); }
  bool is_in_passage() const { return passage_width < kNarrow * 2 * radius; }
  bool HasRoomToPass(const Neighbor& other) const {
    return passage_width > kTwoLanes * other.radii;
  }
  bool IsOpposedTo(const Participant& other) const { return Dot(flow, other.flow) < kOpposed; }

  // Null if it does not see that one.
  const Neighbor* Find(const Participant& other) const {
    const auto* found = std::ranges::find(neighbors, &other, &Neighbor::participant);
    return found != neighbors.end() ? found : nullptr;
  }

  Row row;
  TrafficState state;
  TrafficState last_state;  // As the last step left it, which is what the others read.

  Role role = Role::kParked;
  bool has_order = false;
  bool is_unsmoothed = false;
  bool is_stuck = false;
  int32_t priority = 0;
  uint32_t team = 0;
  AgentId leader = 0;
  Vec2 position;
  float radius = 0;
  Vec2 velocity;
  Vec2 desired;
  float top_speed = 0;  // 0 for one that has no speed of its own.
  // Where it is heading over the next few steps. Those who converge on a door from both sides of it
  // agree in this, though they face each other.
  Vec2 flow;
  float way_left = INFINITY;  // How far it goes in its desired direction before it stops.
  float passage_width = 0;

  // What this step decides.
  Stage stage = Stage::kOpen;
  bool is_cornered = false;         // It cannot get out of the way.
  bool defers = false;              // Another, who is getting somewhere, holds it up.
  Participant* asked_by = nullptr;  // Who would run into it if it stood still.
  Participant* holder = nullptr;    // Whose right of way it makes way for.
  Vec2 wish;                        // Its velocity, if all who are asked to move do.
  Vec2 result;

  NearWallSet walls;
  absl::InlinedVector<Neighbor, kMostNeighbors> neighbors;
};

// Participants that see one another, directly or through others. Nothing else affects them, so each
// cluster is a job of its own.
using Cluster = std::span<Participant*>;

}  // namespace throng::internal
