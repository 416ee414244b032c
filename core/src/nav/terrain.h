#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>

#include "absl/functional/function_ref.h"
#include "agents/agent_table.h"
#include "obstacles/obstacle_set.h"

namespace throng::internal {

// Route building counts its work in steps of about the time that it takes to test one wall. It
// never reads a clock, so its budget ends at the same place on every machine.
using Work = size_t;

// What decides where an agent can go.
struct AgentType {
  float radius;
  uint32_t layer;
  uint32_t collision_mask;

  // Agents whose radii round up to the same of 16 steps in each octave share their routes.
  AgentType SizeClass() const;

  friend auto operator<=>(const AgentType&, const AgentType&) = default;
};

inline AgentType TypeOf(const AgentTable& agents, Row row) {
  return {agents.bodies[row].radius, agents.filters[row].layer, agents.filters[row].collision_mask};
}

Vec2 NearestOn(const Wall& wall, Vec2 point);

// Clearance queries against the obstacles that block one type of agent, which is its configuration
// space. It adds up the work that it does.
class Terrain {
 public:
  Terrain(const ObstacleSet& obstacles, AgentType type) : obstacles_(&obstacles), type_(type) {}

  const ObstacleSet& obstacles() const { return *obstacles_; }
  float radius() const { return type_.radius; }
  bool Blocks(uint32_t layer, uint32_t collides_with) const;

  // Whether it can go straight from one point to the other. If it starts too near a wall, it may
  // leave, but come no nearer.
  bool IsClear(Vec2 from, Vec2 to);
  // How far along that line it gets.
  Vec2 Furthest(Vec2 from, Vec2 to);

  // Whether it touches no wall there.
  bool Fits(Vec2 point);
  bool IsInsideSolid(Vec2 point);

  // Calls `visit(wall, gap)` for the walls within `horizon` of its rim, which `visit` may lower.
  // Minus infinity ends the search.
  void ForEachWallNear(Vec2 point, float& horizon,
                       absl::FunctionRef<void(const Wall&, float)> visit);
  // Null if none is within `horizon`.
  const Wall* NearestWall(Vec2 point, float horizon);

  // What routes keep between it and a wall near `point`, so that rounding cannot block them.
  float Margin(Vec2 point) const;

  Work work = 0;

 private:
  bool Stops(const Wall& wall, Vec2 from, Vec2 to) const;

  const ObstacleSet* obstacles_;
  AgentType type_;
};

}  // namespace throng::internal
