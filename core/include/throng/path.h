#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "throng/limits.h"
#include "throng/vec2.h"

namespace throng {

// A way round the obstacles that an agent of this radius, layer and mask collides with.
struct PathRequest {
  Vec2 start;
  Vec2 goal;
  float radius = 0;
  uint32_t layer = 1;
  uint32_t collision_mask = kAllLayers;
};

struct Path {
  // From the start to the end, with a clear straight line between each two. A start inside a solid
  // is moved to the nearest place where the agent fits.
  std::vector<Vec2> points;
  float length = 0;
  // If not, it ends at the nearest place that can be reached.
  bool reached = false;
  size_t work = 0;  // As in Found.
};

absl::Status Validate(const PathRequest& request);

}  // namespace throng
