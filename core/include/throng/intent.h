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
  // The same for each waypoint, or empty.
  std::vector<float> waypoint_heights;
  // Reports kWaypoint as it passes each.
  bool report_waypoints = false;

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

// Goes to a free place within range of an agent or an obstacle, and stops there, facing it. It
// reports kInRange and kOutOfRange in turn. If every place is taken, it waits for one. While it
// stands in range, nobody pushes it away. It ends with kTargetLost or kLeashed.
struct Pursue {
  // A tile grid, or an obstacle with more edges than this, counts as missing.
  static constexpr size_t kMaxEdges = 256;

  // Exactly one of these two is not 0.
  AgentId agent = 0;
  uint64_t obstacle = 0;
  float speed = 0;
  // From rim to rim, with no obstacle between.
  float range = 0;
  // Finds its own way round the obstacles, as for a Destination.
  bool navigate = false;
  // Only obstacles on these layers count as between. By default, those that it collides with do.
  std::optional<uint32_t> blocked_by;
  // It gives up once it is this far from `leash_anchor`, and walks back there.
  std::optional<float> leash;
  // By default, that of the pursuit which this one replaces, or else where the agent is now.
  std::optional<Vec2> leash_anchor;
  // Where it goes when the pursuit ends, in either way.
  std::optional<Destination> afterwards;

  // The nearest intent that a visitor of Intent is sure to handle.
  operator Follow() const { return {agent, speed, range, navigate}; }

  friend bool operator==(const Pursue&, const Pursue&) = default;
};

// Walks to one reachable place after another in a circle, each chosen from its id and the tick. It
// plans its routes, keeps them within the circle, and reports no events.
struct Wander {
  Vec2 center;
  float radius = 0;
  float speed = 0;
  // At each place it rests for between a half and one and a half times this.
  float pause_seconds = 0;
  // In a world with ground, the places are on the floors nearest to this height, or to its own.
  std::optional<float> z;

  // The nearest intent that a visitor of Intent is sure to handle.
  operator Destination() const { return {.position = center, .speed = speed, .navigate = true}; }

  friend bool operator==(const Wander&, const Wander&) = default;
};

// What sets an agent's desired velocity at each step. With none, the caller does.
using Intent = std::variant<std::monostate, Destination, Follow, InFlock, Pursue, Wander>;

enum class AgentStatus : uint8_t {
  kIdle,  // It has nowhere to go.
  kMoving,
  kArrived,      // At rest at its destination, beside a leader that stands, or in range.
  kStuck,        // It has come no nearer for three seconds, and is still trying.
  kUnreachable,  // It is on its way to, or at, the nearest that it can get to its destination.
  kWaiting,      // For its turn in traffic, or for a place in range. It will go on by itself.
};

}  // namespace throng
