#pragma once

// What a snapshot says, whatever its format. Everything goes by id, since slots and the order of
// edits must not show.

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "state/world.h"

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
  uint32_t traits = 0;  // Motion::kPlaced and kAwaitingEviction.
  Vec2 moved_position;
  float wall_side = 0;
  Touch touch;
  Vec2 hold_normal;
  float hold_speed = 0;
  AgentRef hold_partner;
  std::vector<AgentRef> partners;
};

struct AgentRecord {
  Agent agent;
  // Without what follows from the intent: its kind, its speed and its place in the OrderBook.
  Goal goal;
  Progress progress;
  Course course;
  ContactRecord contact;
};

// Whether an active agent has a Course.
inline bool HasCourse(const Goal& goal) {
  return (goal.state & (Goal::kNavigating | Goal::kFresh)) == Goal::kNavigating;
}

// A RouteLedger.
struct RoutesRecord {
  // What to put back, or to remove, to get the obstacles that routes still go by.
  std::vector<ObstacleRecord> old_obstacles;
  AgentId turn = 0;
  std::vector<RouteLedger::Graph> graphs;
  std::vector<uint32_t> backlogs;
  std::vector<RouteLedger::Field> fields;
};

struct TailRecord {
  std::vector<Event> owed_exits;
  std::vector<Event> events;
  std::optional<RoutesRecord> routes;
};

}  // namespace throng::internal
