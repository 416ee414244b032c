#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "throng/area.h"
#include "throng/ground.h"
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
  // In a world with ground, these pick the nearest floors. The goal's default is the start's.
  float start_z = 0;
  std::optional<float> goal_z;
  // What a second on a link counts for, as a length.
  float speed = 1;
};

struct Path {
  // The path takes link `id` from points[point] to the next.
  struct LinkTaken {
    size_t point;
    LinkId id;
  };

  // From the start to the end, with a clear straight line or a link between each two. A start
  // inside a solid is moved to the nearest place where the agent fits.
  std::vector<Vec2> points;
  float length = 0;  // On the plane.
  // If not, it ends as near as can be reached.
  bool reached = false;
  size_t work = 0;  // As in Found.
  // One for each point, in a world with ground.
  std::vector<float> heights;
  std::vector<LinkTaken> links;
};

// Asks for a place where an agent of this radius, layer and mask fits.
struct PlaceRequest {
  Place near;
  float radius = 0;
  uint32_t layer = 1;
  uint32_t collision_mask = kAllLayers;
};

struct FoundPlace {
  std::optional<Place> place;  // Empty if there is none.
  size_t work = 0;             // As in Found.
};

// What routes are planned on, for debugging views.
struct NavigationMesh {
  // A line across a narrow passage, which only agents up to `width` across may cross.
  struct Gate {
    Place a;
    Place b;
    float width;
  };

  std::vector<std::array<Place, 3>> triangles;  // Of the ground.
  std::vector<std::array<Vec2, 2>> tiles;       // The lowest and the highest corner of each.
  std::vector<Gate> gates;
  std::vector<Place> portals;  // Where searches cross from tile to tile.
  size_t work = 0;             // As in Found.
};

absl::Status Validate(const PathRequest& request);
absl::Status Validate(const PlaceRequest& request);

}  // namespace throng
