#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "absl/functional/function_ref.h"
#include "agents/agent_table.h"
#include "obstacles/obstacle_set.h"

namespace throng::internal {

// Route building counts its work in steps of about the time that it takes to test one wall. It
// never reads a clock, so its budget ends at the same place on every machine.
using Work = size_t;

// Of the radius: an agent that slides along a wall is this much inside it at times.
inline constexpr double kTouchTolerance = 1e-3;

// What decides where an agent can go.
struct AgentType {
  float radius;
  uint32_t layer;
  uint32_t collision_mask;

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
  // In a world with ground, a point is taken to be on the floor nearest to `z`.
  Terrain(const ObstacleSet& obstacles, AgentType type, float z = 0)
      : obstacles_(&obstacles),
        ground_(obstacles.ground()),
        type_(type),
        radius_(ground_ != nullptr ? ground_->ClearanceOf(type.radius) : type.radius),
        z_(z) {}
  // For an agent of the table.
  Terrain(const ObstacleSet& obstacles, const AgentTable& agents, Row row);

  const ObstacleSet& obstacles() const { return *obstacles_; }
  const AgentType& type() const { return type_; }
  // How far its centre stays from a wall. It is the agent's radius, unless the ground is inset.
  float radius() const { return radius_; }
  // Of the narrowest gap that it passes.
  float diameter() const { return static_cast<float>(2 * (1 - kTouchTolerance / 2) * radius_); }

  float z() const { return z_; }
  void set_z(float z) { z_ = z; }

  // On the floor at z().
  bool Blocks(const Wall& wall) const {
    return BlocksAtAnyHeight(wall) && wall.heights.Contains(z_);
  }
  bool BlocksAtAnyHeight(const Wall& wall) const {
    return wall.is_ground_edge() ||
           Collide(type_.layer, type_.collision_mask, wall.layer, wall.collides_with);
  }

  // Whether it can go straight from one point to the other. If it starts too near a wall, it may
  // leave, but come no nearer.
  bool IsClear(Vec2 from, Vec2 to) { return HeightAfter({from, z_}, to).has_value(); }
  // The same, and it must come out on the right floor.
  bool IsClear(Place from, Place to);
  // Its height at the end of that line, if the line is clear.
  std::optional<float> HeightAfter(Place start, Vec2 to);
  // How far along that line it gets.
  Vec2 Furthest(Vec2 from, Vec2 to);

  // Whether it touches no wall there.
  bool Fits(Vec2 point);
  // Being off the ground counts.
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
  std::optional<GroundMesh::Footprint> FloorOf(Place place);
  bool Stops(const Wall& wall, Vec2 from, Vec2 to) const;

  const ObstacleSet* obstacles_;
  const GroundMesh* ground_;
  AgentType type_;
  float radius_;
  float z_;
  std::optional<GroundMesh::Footprint> standing_;  // Spares a search for the agent's own face.
};

}  // namespace throng::internal
