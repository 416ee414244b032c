#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <vector>

#include "absl/status/status.h"
#include "throng/vec2.h"

namespace throng {

// A point on the plane, and its height.
struct Place {
  Vec2 position;
  float z = 0;

  friend bool operator==(const Place&, const Place&) = default;
};

// The surfaces that agents walk on: slopes, stairs, bridges and storeys. In a world with ground,
// every agent stands on a triangle, and no agent leaves by an edge that has no neighbour.
struct Ground {
  std::vector<Place> vertices;
  // Indexes of vertices, in either winding. Two triangles are neighbours where their edges run
  // together on the plane, whether or not they share vertices.
  std::vector<std::array<uint32_t, 3>> triangles;
  // The least distance between two floors. Things on floors this far apart never meet.
  float agent_height = 2;
  // Edges that differ in height by more than this are not joined. At most half of `agent_height`.
  float max_step = 0.5F;
  // How far the edges already are from the level's walls, as in a mesh that was baked for agents of
  // this radius. The centre of such an agent then reaches the edge.
  float inset = 0;
};

// What a query reports as the obstacle when it hits an edge of the ground.
inline constexpr uint64_t kGroundEdge = std::numeric_limits<uint64_t>::max();

absl::Status Validate(const Ground& ground);

}  // namespace throng
