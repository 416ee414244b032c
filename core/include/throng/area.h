#pragma once

#include <cstdint>
#include <optional>

#include "absl/status/status.h"
#include "throng/ground.h"
#include "throng/limits.h"
#include "throng/obstacle.h"

namespace throng {

// Both are chosen by the caller, and never 0.
using AreaId = uint64_t;
using LinkId = uint64_t;

inline constexpr float kMinAreaCost = 0.01F;
inline constexpr float kMaxAreaCost = 1e6F;
inline constexpr float kMaxLinkSeconds = 3600;

// A road, a swamp or the like. Where areas overlap, the one with the highest id applies.
struct Area {
  AreaId id = 0;
  Polygon polygon;
  // Routes count a length within it this many times.
  float cost = 1;
  // Multiplies the speed of an agent whose centre is within it.
  float speed_scale = 1;
  // It applies to the agents that are OnLayers.
  uint32_t layers = kAllLayers;
  // In a world with ground: the height of the floor that it is on. By default it is on all.
  std::optional<float> z;
};

// An off-mesh link: a jump, a ladder or a teleporter. A navigating agent whose route takes it is
// carried from one end to the other in a straight line, and meets nothing on the way.
struct Link {
  LinkId id = 0;
  Place start;
  Place end;
  // Routes count it as the distance that the agent would walk in this time.
  float seconds = 0;
  bool two_way = false;
  // The agents that are OnLayers may take it.
  uint32_t layers = kAllLayers;

  friend bool operator==(const Link&, const Link&) = default;
};

absl::Status Validate(const Area& area);
absl::Status Validate(const Link& link);

// What the area counts for against Limits::max_obstacles. A link counts for 1.
size_t EdgeCount(const Area& area);

}  // namespace throng
