#pragma once

// What a 3D level becomes, in the world's coordinates.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "import/ground/triangle.h"
#include "import/import.h"

namespace throng::maps {

struct GroundLevel {
  std::vector<Triangle> triangles;  // Facing up. Those that are near each other are close in here.
  std::vector<v1::Area> areas;
  std::vector<v1::Link> links;
  double agent_height = 0;
  double max_step = 0;
  double inset = 0;
  std::string description;
  std::vector<std::string> warnings;
};

// Refuses a point that no world can hold.
void CheckWithinWorld(const Point3& point);

// Sets the level's agent_height and max_step from the flags, or else from the defaults given. A
// default step is lowered to the most that a world takes.
void ChooseAgent(const ImportOptions& options, double default_height,
                 std::optional<double> default_step, GroundLevel& level);

// Adds a convex polygon of a navigation mesh, as the triangles of its detail mesh, which follow the
// level's heights. Recast's triangulation sometimes leaves a gap or an overlap, and then the
// polygon's own corners are used.
void AddPolygon(std::span<const Point3> corners, std::span<const Triangle> detail,
                std::vector<Triangle>& triangles);

ImportedMap BuildScenario(GroundLevel level, bool y_down);

}  // namespace throng::maps
