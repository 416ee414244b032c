#pragma once

// What a snapshot says, whatever its format. Everything goes by id, since slots and the order of
// edits must not show.

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "world/world_state.h"

namespace throng::internal {

struct WorldRecord {
  uint64_t tick = 0;
  Limits limits;
  Settings settings;
  float typical_radius = 0;
  Box new_solids;
  bool piled_up = false;
  uint32_t awaiting_routes = 0;
  float sight = GridLayout::kLeastSight;
};

// A Ground, in lists of numbers.
struct GroundRecord {
  std::vector<Vec2> positions;
  std::vector<float> heights;
  std::vector<uint32_t> corners;  // Three for each triangle.
  float agent_height = 0;
  float max_step = 0;
  float inset = 0;
};

// As much of a route as any agent has left.
struct RouteRecord {
  std::vector<Waypoint> waypoints;
};

struct GridRecord {
  TileGrid::Layout layout;
  std::string cells;
};

struct ObstacleRecord {
  ObstacleId id = 0;
  uint32_t layer = 1;
  uint32_t collides_with = kAllLayers;
  std::variant<std::monostate, Circle, Segment, Polyline, Polygon, GridRecord> shape;
  std::optional<float> z;
};

// Another agent. One that has gone is not the same as a newcomer with its id.
struct AgentRef {
  AgentId id = 0;
  bool gone = false;

  friend auto operator<=>(const AgentRef&, const AgentRef&) = default;
};

// What the last step left to an active agent.
struct ContactRecord {
  uint32_t traits = 0;   // Motion::kPlaced and kAwaitingEviction.
  AgentResults results;  // Without the slots, for which the rest stand.
  AgentRef constraint_agent;
  std::vector<AgentRef> partners;
  std::vector<AgentRef> sensed;
};

// A Goal, without what follows from the intent.
struct GoalRecord {
  Vec2 target;
  uint32_t state = 0;  // OrderState::bits().
};

struct CorridorRecord {
  Corridor corridor;  // Without its place in the RoutePool, for which the next two stand.
  uint32_t route = 0;
  uint32_t waypoints_left = 0;
};

struct TransitRecord {
  Transit transit;
  float elapsed = 0;
};

// What a unit is in the middle of, which an Agent does not say.
struct UnitRecord {
  LookTarget look_target;
  Knockback knockback;
  Station station;
};

struct AgentRecord {
  Agent agent;
  uint32_t face = 0;
  std::optional<TransitRecord> transit;
  GoalRecord goal;
  Progress progress;  // Without its place in the IntentPool.
  CorridorRecord path;
  ContactRecord contact;
  UnitRecord unit;
};

struct TailRecord {
  std::vector<Event> owed_exits;
  std::vector<Event> events;
  std::vector<MapChange> map_changes;
  std::vector<TrafficState> traffic;
  std::vector<Blockade> blockades;
};

}  // namespace throng::internal
