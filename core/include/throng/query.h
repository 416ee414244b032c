#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "absl/status/status.h"
#include "throng/agent.h"
#include "throng/obstacle.h"
#include "throng/region.h"
#include "throng/vec2.h"

namespace throng {

// Enough to cross the world from corner to corner.
inline constexpr float kMaxDistance = 3 * kMaxCoordinate;

// A circle swept along a line; with radius 0, a ray.
struct Ray {
  Vec2 origin;
  Vec2 direction;  // Of any length but 0.
  float distance = 0;
  float radius = 0;

  // It finds what an agent with this layer and mask would collide with.
  uint32_t layer = kAllLayers;
  uint32_t collision_mask = kAllLayers;

  // An obstacle is then one more hit, where it is first touched. It does not end the list.
  bool include_obstacles = false;

  std::span<const AgentId> ignore;
  // In a world with ground: it finds only what is on the floor at this height, which it
  // follows up and down slopes. The edges of that floor are the obstacle kGroundEdge. By default it
  // finds what is on any floor, and no edge.
  std::optional<float> z;
};

// Finds what touches a region, nearest to its centre first. The other fields are as in Ray.
struct Probe {
  Region region;
  uint32_t layer = kAllLayers;
  uint32_t collision_mask = kAllLayers;
  bool include_obstacles = false;
  std::span<const AgentId> ignore;
  std::optional<float> z;
};

// Exactly one of `agent` and `obstacle` is not 0.
struct Hit {
  AgentId agent = 0;
  ObstacleId obstacle = 0;
  // How far a ray travels before it touches, or how far a probe's centre is from the surface. It is
  // 0 from inside.
  float distance = 0;
  Vec2 point;   // On the surface of what was hit.
  Vec2 normal;  // Unit vector out of that surface.
};

struct Found {
  size_t hit_count = 0;
  bool truncated = false;  // There were more hits than room for them.
  size_t work = 0;         // About one for each agent, wall and grid strip that was looked at.
};

absl::Status Validate(const Ray& ray);

}  // namespace throng
