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
};

struct GridRecord {
  TileGrid::Layout layout;
  std::string cells;
};

struct ObstacleRecord {
  ObstacleId id = 0;
  uint32_t layer = 1;
  uint32_t collides_with = kAllLayers;
  // None only in RoutesRecord::old_obstacles.
  std::variant<std::monostate, Circle, Segment, Polyline, Polygon, GridRecord> shape;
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
  AgentResults results;  // Without the slots, for which the next two stand.
  AgentRef constraint_agent;
  std::vector<AgentRef> partners;
};

// A Goal, without what follows from the intent.
struct GoalRecord {
  Vec2 target;
  uint32_t state = 0;  // OrderState::bits().
};

struct AgentRecord {
  Agent agent;
  GoalRecord goal;
  Progress progress;  // Without its place in the IntentPool.
  Corridor corridor;
  ContactRecord contact;
};

// Whether an active agent has a Corridor.
inline bool HasCorridor(const Goal& goal) {
  return goal.state.Is(Fact::kNavigates) && !goal.state.Is(Fact::kNewOrder);
}

// A PlannerState.
struct RoutesRecord {
  // What to put back, or to remove, to get the obstacles that routes still go by.
  std::vector<ObstacleRecord> old_obstacles;
  AgentId turn = 0;
  std::vector<PlannerState::Graph> graphs;
  std::vector<uint32_t> backlogs;
  std::vector<PlannerState::Search> searches;
};

struct TailRecord {
  std::vector<Event> owed_exits;
  std::vector<Event> events;
  std::optional<RoutesRecord> routes;
};

}  // namespace throng::internal
