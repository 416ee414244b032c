#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "throng/limits.h"
#include "throng/tile_grid.h"
#include "throng/vec2.h"

namespace throng {

// Chosen by the caller, apart from agents' ids. 0 is never an obstacle.
using ObstacleId = uint64_t;

struct Circle {
  Vec2 center;
  float radius = 0;
};

// A wall, or with a radius, a capsule. Here and in a polyline, a negative radius is clamped to 0.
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

// A solid outline of three or more points, convex or not, in either winding. It has at most
// kMaxObstaclePoints, those of its holes included.
struct Polygon {
  std::vector<Vec2> points;
  // Outlines of open ground within it.
  std::vector<std::vector<Vec2>> holes;
  // Swaps solid and open, which makes it the bounds of a map.
  bool inverted = false;
};

// Something that never moves. An agent's centre never passes through it, at any speed or pressure.
// An agent that is placed in a solid, or has one put on it, goes to the nearest place where it
// fits.
struct Obstacle {
  ObstacleId id = 0;
  std::variant<Circle, Segment, Polyline, Polygon> shape;

  // It blocks an agent whose collision mask has a bit of `layer` and whose layer has a bit of
  // `collides_with`.
  uint32_t layer = 1;
  uint32_t collides_with = kAllLayers;

  // If set, the obstacle is the solid cells of this, and `shape` is not used. It is no alternative
  // of `shape`, so that code which visits those keeps compiling.
  std::optional<TileGrid> grid;
  // In a world with ground: the height of the floor that it stands on. By default it is on all.
  std::optional<float> z;
};

absl::Status Validate(const Obstacle& obstacle);

// What is probably a mistake in a valid obstacle: a polygon that crosses itself, or has a hole
// outside it.
std::optional<std::string> WarningFor(const Obstacle& obstacle);

// Whether both are tile grids, with one layout, the same layers and the same floor.
bool DifferOnlyInCells(const Obstacle& a, const Obstacle& b);

// What the obstacle counts for against Limits::max_obstacles, which is at least 1.
size_t EdgeCount(const Obstacle& obstacle);
// See Pursue::kMaxEdges.
bool CanBePursued(const Obstacle& obstacle);

}  // namespace throng
