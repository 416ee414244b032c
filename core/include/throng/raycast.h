#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "absl/status/status.h"
#include "throng/agent.h"
#include "throng/obstacle.h"
#include "throng/vec2.h"

namespace throng {

// A circle swept along a line; with radius 0, a ray.
struct Ray {
  Vec2 origin;
  Vec2 direction;  // Of any length but 0.
  float distance = 0;
  float radius = 0;

  // The ray hits what an agent with this layer and mask would collide with.
  uint32_t layer = kAllLayers;
  uint32_t collision_mask = kAllLayers;

  // An obstacle is then one more hit, where it is first touched. It does not end the list.
  bool include_obstacles = false;

  std::span<const AgentId> ignore;
};

// Exactly one of `agent` and `obstacle` is not 0.
struct RaycastHit {
  AgentId agent = 0;
  ObstacleId obstacle = 0;
  float distance = 0;  // How far the circle travels before it touches; 0 if it starts touching.
  Vec2 point;          // On the surface of what was hit.
  Vec2 normal;         // Unit vector out of that surface.
};

struct RaycastResult {
  size_t hit_count = 0;
  bool truncated = false;  // There were more hits than room for them.
};

absl::Status Validate(const Ray& ray);

}  // namespace throng
