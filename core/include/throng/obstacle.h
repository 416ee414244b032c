#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "throng/limits.h"
#include "throng/vec2.h"

namespace throng {

// Chosen by the caller, apart from agents' ids. 0 is never an obstacle.
using ObstacleId = uint64_t;

struct Circle {
  Vec2 center;
  float radius = 0;
};

// A wall, or with a radius, a capsule. Here and in a polyline, a negative radius is raised to 0.
struct Segment {
  Vec2 a;
  Vec2 b;
  float radius = 0;
};

// A chain of segments through two or more points.
struct Polyline {
  std::vector<Vec2> points;
  float radius = 0;
};

// A solid outline of three or more points, convex or not, in either winding. An agent found inside
// is put out by the nearest edge that does not lead into another polygon.
struct Polygon {
  std::vector<Vec2> points;
};

// Something that never moves. An agent's centre never passes through it, at any speed or pressure.
struct Obstacle {
  ObstacleId id = 0;
  std::variant<Circle, Segment, Polyline, Polygon> shape;

  // It blocks an agent whose collision mask has a bit of `layer` and whose layer has a bit of
  // `collides_with`.
  uint32_t layer = 1;
  uint32_t collides_with = kAllLayers;
};

absl::Status Validate(const Obstacle& obstacle);

// What the obstacle counts for against Limits::max_obstacles.
size_t EdgeCount(const Obstacle& obstacle);

}  // namespace throng
