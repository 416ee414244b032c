#pragma once

#include <cstdint>
#include <tuple>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "nav/terrain.h"

namespace throng::internal {

// A place where walls end or meet, and leave more than half a turn open. A shortest path bends
// nowhere else.
struct Tip {
  auto key() const { return std::tuple(curve_position, center.x, center.y, radius); }

  uint64_t curve_position;
  Vec2 center;
  float radius;  // Of the walls.
  // The outward directions in which it can be rounded, anticlockwise and at most half a turn apart.
  // Both are zero for a pillar.
  Vec2 first;
  Vec2 last;
};

// A point of the polygon by which routes round a tip.
struct Corner {
  Vec2 position;
  Vec2 outward;
  float room;  // How far outward a crowd may spread.
};

using Corners = absl::InlinedVector<Corner, 2>;

// Those at the points that are `wanted`, by key.
std::vector<Tip> FindTips(const Terrain& terrain, absl::FunctionRef<bool(Vec2)> wanted);

// As few as fit between the walls nearby.
Corners CornersOf(const Tip& tip, Terrain& terrain);

// Holds those corners and every wall that can move them.
Box ReachOfCorners(const Tip& tip, const Terrain& terrain);
// Holds every wall that can change their room too.
Box ReachOfRoom(const Tip& tip, const Terrain& terrain);

}  // namespace throng::internal
