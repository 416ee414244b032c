#pragma once

#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "base/point.h"
#include "nav/profile.h"

namespace throng::internal {

// A line that a route may not cross: a wall, or a gate that is too narrow for the agent.
struct Barrier {
  static constexpr float kWall = -Heights::kUnbounded;

  friend auto operator<=>(const Barrier&, const Barrier&) = default;

  // Between the surfaces that a gate joins. Agents up to this wide may cross.
  float width = kWall;
  Point a;
  Point b;
  Heights heights;
  float radius = 0;  // Of a wall.
  ObstacleId obstacle = 0;
};

// A place where walls end or meet, and leave more than half a turn open. A shortest path bends
// nowhere else.
struct Corner {
  Point vertex;
  Vec2 outward;
  // The outward directions in which it can be rounded, anticlockwise and at most half a turn apart.
  // All three are zero for a pillar.
  Vec2 first;
  Vec2 last;
  float radius;  // Of the walls.
  float z;       // Of the floor beside it.
  Heights heights;
  float narrowest_gate = Heights::kUnbounded;
};

// Calls `visit` for at least the walls in `region` that block the profile, until it returns false.
// A very thick wall comes as a polygon of thin ones.
void ForEachWallIn(const Map& map, const Profile& profile, const Box& region,
                   absl::FunctionRef<bool(const Barrier&)> visit);

// The corners within `region`, on each floor. `walls` must have all that touch it.
std::vector<Corner> FindCorners(const Map& map, const Profile& profile,
                                std::span<const Barrier> walls, const Box& region);

// Appends the gates that start at the corner, and notes the narrowest. `walls` must have all that
// are within Profile::widest_gate of it.
void FindGates(const Profile& profile, std::span<const Barrier> walls, Corner& corner,
               std::vector<Barrier>& gates);

}  // namespace throng::internal
