#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "throng/vec2.h"

namespace throng {

// Both are chosen by the caller, and never 0.
using AgentId = uint64_t;
using FlockId = uint32_t;

inline constexpr size_t kMaxWaypoints = 256;

// Walks through the waypoints to `position`, slows, stops and reports one kArrived. Agents sent to
// one point pack round it, and one that is pushed off its place walks back. It avoids what is in
// its way.
struct Destination {
  Vec2 position;
  float speed = 0;
  std::vector<Vec2> waypoints;
  // Goes on from `position` to the first waypoint, for ever, and never arrives.
  bool patrol = false;
  // Finds its own way round the obstacles that it collides with. If there is none, it reports one
  // kUnreachable, and goes to the nearest place that it can reach.
  bool navigate = false;
  // Its own place is this far from `position`. Agents with one position share their route to it.
  Vec2 offset;
  // In a world with ground, a navigating agent goes to the floor nearest to this height. By default
  // it goes to the one nearest to its own height.
  std::optional<float> z;

  friend bool operator==(const Destination&, const Destination&) = default;
};

// Keeps within `distance` of another agent, centre to centre, or as near as their radii allow. It
// waits while that agent is inactive. If a step finds no such agent, it stops and reports
// kLeaderLost.
struct Follow {
  AgentId agent = 0;
  float speed = 0;
  float distance = 0;
  // Finds its own way round the obstacles, as for a Destination.
  bool navigate = false;

  friend bool operator==(const Follow&, const Follow&) = default;
};

// Flies with a flock, which must exist. It stops if the flock is removed.
struct InFlock {
  FlockId flock = 0;

  friend bool operator==(const InFlock&, const InFlock&) = default;
};

// What sets an agent's desired velocity at each step. With none, the caller does.
using Intent = std::variant<std::monostate, Destination, Follow, InFlock>;

enum class AgentStatus : uint8_t {
  kIdle,  // It has nowhere to go.
  kMoving,
  kArrived,      // At rest at its destination, or beside a leader that is standing.
  kStuck,        // It has come no nearer for three seconds, and is still trying.
  kUnreachable,  // It is on its way to, or at, the nearest that it can get to its destination.
  kWaiting,      // It is in a queue, or is letting others pass, and will go on by itself.
};

}  // namespace throng
