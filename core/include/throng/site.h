#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "absl/status/status.h"
#include "throng/obstacle.h"

namespace throng {

// What is in the way of an obstacle that is to be built. The edge of the ground always is.
struct SiteRules {
  // A site has at most this many, and is neither a tile grid nor an inverted polygon.
  static constexpr size_t kMaxEdges = 256;

  uint32_t obstacle_layers = kAllLayers;
  // By default, the agents that the obstacle would block.
  std::optional<uint32_t> agent_layers;
  // How far something may reach into the site, so that a site flush against another is free. By
  // default, a thousandth of the site's longer side.
  std::optional<float> tolerance;
};

absl::Status Validate(const Obstacle& obstacle, const SiteRules& rules);

}  // namespace throng
