#include "import/ground/ground_level.h"

#include "absl/container/flat_hash_map.h"
#include "import/level.h"
#include "import/refusal.h"
#include "import/scenario_builder.h"

namespace throng::maps {
namespace {

// A piece is then under a megabyte, so that it fits into a message.
constexpr size_t kMostTrianglesInAPiece = 16'000;
// A triangle that is thinner than this share of its length has three corners on one line, but for
// rounding.
constexpr double kSliverShare = 1e-4;
// The share of a polygon's area by which its detail mesh may differ from it.
constexpr double kAreaTolerance = 1e-3;

void AddFacingUp(Triangle triangle, std::vector<Triangle>& triangles) {
  const Rectangle bounds = PlanBounds(triangle);
  const Point size = bounds.high - bounds.low;
  const double area = PlanArea(triangle);
  if (2 * std::abs(area) <= kSliverShare * Dot(size, size)) return;
  if (area < 0) std::swap(triangle[1], triangle[2]);
  triangles.push_back(triangle);
}

void Fill(std::span<const Triangle> triangles, v1::GroundPiece& piece) {
  absl::flat_hash_map<Point3, uint32_t> indexes;
  for (const Triangle& triangle : triangles) {
    for (const Point3& corner : triangle) {
      const auto [entry, is_new] = indexes.try_emplace(corner, indexes.size());
      if (is_new) {
        for (const float value : {corner.x, corner.y, corner.z}) piece.add_vertices(value);
      }
      piece.add_triangles(entry->second);
    }
  }
}

}  // namespace

void CheckWithinWorld(const Point3& point) {
  if (std::max({std::abs(point.x), std::abs(point.y), std::abs(point.z)}) <= kLargestCoordinate)
    return;
  Refuse("it reaches (%g, %g, %g), but a world ends at %g; give a smaller --scale", point.x,
         point.y, point.z, kLargestCoordinate);
}

void ChooseAgent(const ImportOptions& options, double default_height,
                 std::optional<double> default_step, GroundLevel& level) {
  const double height = options.agent_height.value_or(default_height);
  if (!(height >= kLeastLength && height <= kLargestLength)) {
    Refuse("its agents would be %g high, but must be from %g to %g; give another --agent-height",
           height, kLeastLength, kLargestLength);
  }
  level.agent_height = height;
  level.max_step =
      options.max_step.value_or(std::min(default_step.value_or(height / 4), height / 2));
  if (level.max_step > height / 2) {
    Refuse("--max-step is %g, but may be at most half of the agent's height, which is %g",
           level.max_step, height);
  }
}

void AddPolygon(std::span<const Point3> corners, std::span<const Triangle> detail,
                std::vector<Triangle>& triangles) {
  double area = 0;
  for (size_t i = 2; i < corners.size(); ++i)
    area += std::abs(PlanArea({corners[0], corners[i - 1], corners[i]}));
  double detail_area = 0;
  for (const Triangle& triangle : detail) detail_area += std::abs(PlanArea(triangle));

  if (std::abs(detail_area - area) <= kAreaTolerance * area) {
    for (const Triangle& triangle : detail) AddFacingUp(triangle, triangles);
    return;
  }
  for (size_t i = 2; i < corners.size(); ++i)
    AddFacingUp({corners[0], corners[i - 1], corners[i]}, triangles);
}

ImportedMap BuildScenario(GroundLevel level, bool y_down) {
  ImportedMap map;
  v1::WorldConfig& world = *map.scenario.mutable_world();
  world.set_y_down(y_down);
  world.mutable_ground()->set_agent_height(static_cast<float>(level.agent_height));
  world.mutable_ground()->set_max_step(static_cast<float>(level.max_step));
  world.mutable_ground()->set_inset(static_cast<float>(level.inset));
  for (std::span<const Triangle> rest = level.triangles; !rest.empty();) {
    const size_t count = std::min(rest.size(), kMostTrianglesInAPiece);
    Fill(rest.first(count), *map.scenario.add_ground());
    rest = rest.subspan(count);
  }
  size_t counted = level.triangles.size() + level.links.size();
  for (v1::Area& area : level.areas) {
    counted += area.polygon().points_size();
    *map.scenario.add_areas() = std::move(area);
  }
  for (v1::Link& link : level.links) *map.scenario.add_links() = std::move(link);

  Point3 low = level.triangles.front()[0];
  Point3 high = low;
  for (const Triangle& triangle : level.triangles) {
    for (const auto& [x, y, z] : triangle) {
      low = {std::min(low.x, x), std::min(low.y, y), std::min(low.z, z)};
      high = {std::max(high.x, x), std::max(high.y, y), std::max(high.z, z)};
    }
  }
  map.extent.mutable_low()->set_x(low.x);
  map.extent.mutable_low()->set_y(low.y);
  map.extent.mutable_high()->set_x(high.x);
  map.extent.mutable_high()->set_y(high.y);
  // About a metre, as a tile of a flat map is.
  map.cell_size = static_cast<float>(level.agent_height / 2);
  map.warnings = std::move(level.warnings);
  AllowObstacleCount(counted, "triangles", map);
  map.summary = absl::StrFormat(
      "%s: ground of %d triangles with %d areas and %d links, from (%g, %g, %g) to (%g, %g, %g)",
      level.description, level.triangles.size(), level.areas.size(), level.links.size(), low.x,
      low.y, low.z, high.x, high.y, high.z);
  return map;
}

}  // namespace throng::maps
