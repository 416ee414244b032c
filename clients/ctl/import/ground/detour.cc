#include "import/ground/detour.h"

#include <map>
#include <set>

#include "import/ground/detour_file.h"
#include "import/level.h"
#include "import/refusal.h"

namespace throng::maps {
namespace {

// An Area's id is this many times its Detour area id, plus its number among those, from 1.
constexpr uint64_t kIdsPerArea = 1'000'000'000;
// Links without a user id of their own are numbered from here, above all user ids.
constexpr uint64_t kFirstUnnamedLink = 10'000'000'000;
// In agent heights a second: 3.5 for an agent 2 high, as in RecastDemo's crowd.
constexpr double kDefaultLinkSpeed = 1.75;
// This mirrors the limit in area.proto.
constexpr double kLongestLinkSeconds = 3600;

void Scale(DetourTileSet& set, double scale) {
  const auto scale_length = [&](float& length) { length = static_cast<float>(length * scale); };
  const auto scale_point = [&](Point3& point) {
    for (float* value : {&point.x, &point.y, &point.z}) scale_length(*value);
    CheckWithinWorld(point);
  };
  for (float* length : {&set.height, &set.radius, &set.climb}) scale_length(*length);
  for (DetourPolygon& polygon : set.polygons) {
    std::ranges::for_each(polygon.corners, scale_point);
    for (Triangle& triangle : polygon.detail) std::ranges::for_each(triangle, scale_point);
  }
  for (DetourConnection& connection : set.connections) {
    scale_point(connection.start);
    scale_point(connection.end);
    scale_length(connection.radius);
  }
}

// No Detour filter passes a polygon without flags. If none has any, the file makes no use of them.
void DropDisabled(DetourTileSet& set, GroundLevel& level) {
  const auto disabled = [](const auto& item) { return item.flags == 0; };
  if (std::ranges::all_of(set.polygons, disabled)) return;
  const size_t count =
      std::erase_if(set.polygons, disabled) + std::erase_if(set.connections, disabled);
  if (count == 0) return;
  level.warnings.push_back(absl::StrFormat(
      "%d polygons and off-mesh connections have no flags, and are left out as Detour would",
      count));
}

double CostOf(int area, const ImportOptions& options) {
  const auto given = options.area_costs.find(area);
  return given != options.area_costs.end() ? given->second : 1;
}

Ring PlanOf(std::span<const Point3> corners) {
  Ring ring;
  for (const Point3& corner : corners) ring.push_back(corner.plan());
  return ring;
}

// The part of a convex polygon that is above a height (`side` 1) or below it (-1).
std::vector<Point3> Clipped(const std::vector<Point3>& corners, float height, float side) {
  std::vector<Point3> kept;
  for (size_t i = 0; i < corners.size(); ++i) {
    const Point3& a = corners[i];
    const Point3& b = corners[(i + 1) % corners.size()];
    if (side * (a.z - height) >= 0) kept.push_back(a);
    if ((a.z - height) * (b.z - height) >= 0) continue;
    const float share = (height - a.z) / (b.z - a.z);
    kept.push_back({std::lerp(a.x, b.x, share), std::lerp(a.y, b.y, share), height});
  }
  return kept;
}

// An Area has one height, so a polygon on a slope is cut into bands that rise by little.
std::vector<std::pair<Ring, float>> BandsOf(const DetourPolygon& polygon, double agent_height) {
  constexpr double kMostBands = 64;
  const auto [low, high] = std::ranges::minmax(polygon.corners, {}, &Point3::z);
  const auto count = static_cast<int>(
      std::clamp(std::ceil((high.z - low.z) / (agent_height / 2)), 1.0, kMostBands));
  std::vector<std::pair<Ring, float>> bands;
  for (int i = 0; i < count; ++i) {
    const float bottom =
        std::lerp(low.z, high.z, static_cast<float>(i) / static_cast<float>(count));
    const float top =
        std::lerp(low.z, high.z, static_cast<float>(i + 1) / static_cast<float>(count));
    Ring ring = PlanOf(Clipped(Clipped(polygon.corners, bottom, 1), top, -1));
    if (SignedArea(ring) != 0) bands.emplace_back(std::move(ring), (bottom + top) / 2);
  }
  return bands;
}

// The area id that covers the most is plain ground, and needs no Area unless it has a cost.
void AddAreas(const DetourTileSet& set, const ImportOptions& options, GroundLevel& level) {
  std::map<int, double> covered;
  for (const DetourPolygon& polygon : set.polygons)
    covered[polygon.area] += std::abs(SignedArea(PlanOf(polygon.corners)));
  const int plain =
      std::ranges::max_element(covered, {}, &decltype(covered)::value_type::second)->first;
  std::set<int> ids;
  std::map<int, uint64_t> counts;
  for (const DetourPolygon& polygon : set.polygons) {
    ids.insert(polygon.area);
    const double cost = CostOf(polygon.area, options);
    if (polygon.area == plain && cost == 1) continue;
    for (const auto& [ring, height] : BandsOf(polygon, level.agent_height)) {
      v1::Area& area = level.areas.emplace_back();
      area.set_id(polygon.area * kIdsPerArea + ++counts[polygon.area]);
      area.set_cost(static_cast<float>(cost));
      area.set_z(height);
      for (const Point corner : ring) {
        v1::Vec2& point = *area.mutable_polygon()->add_points();
        point.set_x(static_cast<float>(corner.x));
        point.set_y(static_cast<float>(corner.y));
      }
    }
  }
  for (const DetourConnection& connection : set.connections) ids.insert(connection.area);
  for (const auto& [id, cost] : options.area_costs) {
    if (!ids.contains(id))
      Refuse("--area-cost names area %d, but its area ids are %s", id, absl::StrJoin(ids, ", "));
  }
  absl::StrAppend(&level.description, " with the area ids ", absl::StrJoin(ids, ", "));
}

// The triangle must face up.
Point NearestOnPlan(const Triangle& triangle, Point point) {
  bool inside = true;
  Point nearest = triangle[0].plan();
  for (size_t i = 0; i < 3; ++i) {
    const Point a = triangle[i].plan();
    const Point side = triangle[(i + 1) % 3].plan() - a;
    inside = inside && Cross(side, point - a) >= 0;
    const Point foot = a + side * std::clamp(Dot(point - a, side) / Dot(side, side), 0.0, 1.0);
    if (Length(foot - point) < Length(nearest - point)) nearest = foot;
  }
  return inside ? point : nearest;
}

// Finds where the end of a connection meets the ground.
class Landings {
 public:
  explicit Landings(std::span<const Triangle> triangles) {
    // Triangles come tile by tile, so a run of them has small bounds.
    constexpr size_t kRun = 256;
    for (size_t i = 0; i < triangles.size(); i += kRun) {
      auto& [bounds, run] = runs_.emplace_back(
          Rectangle(), triangles.subspan(i, std::min(kRun, triangles.size() - i)));
      for (const Triangle& triangle : run) bounds.Include(PlanBounds(triangle));
    }
  }

  // The nearest point within `radius` on the plane and `climb` in height.
  std::optional<v1::Place> Near(const Point3& end, double radius, double climb) const {
    const Rectangle reach{end.plan() - Point{radius, radius}, end.plan() + Point{radius, radius}};
    std::optional<v1::Place> best;
    double least = INFINITY;
    for (const auto& [bounds, run] : runs_) {
      if (!bounds.Overlaps(reach)) continue;
      for (const Triangle& triangle : run) {
        const Point point = NearestOnPlan(triangle, end.plan());
        const double away = Length(point - end.plan());
        const double rise = HeightAt(triangle, point) - end.z;
        if (away > radius || std::abs(rise) > climb || std::hypot(away, rise) >= least) continue;
        least = std::hypot(away, rise);
        best.emplace().set_x(static_cast<float>(point.x));
        best->set_y(static_cast<float>(point.y));
        best->set_z(static_cast<float>(end.z + rise));
      }
    }
    return best;
  }

 private:
  std::vector<std::pair<Rectangle, std::span<const Triangle>>> runs_;
};

void AddLinks(const DetourTileSet& set, const ImportOptions& options, GroundLevel& level) {
  const Landings landings(level.triangles);
  const double speed = options.link_speed.value_or(kDefaultLinkSpeed * level.agent_height);
  const double climb = std::max<double>(set.climb, level.max_step);
  std::set<uint32_t> user_ids{0};
  uint64_t unnamed = kFirstUnnamedLink;
  std::vector<Point3> loose;
  for (const DetourConnection& connection : set.connections) {
    const double radius = std::max<double>(connection.radius, kLeastLength);
    const std::optional<v1::Place> start = landings.Near(connection.start, radius, climb);
    const std::optional<v1::Place> end = landings.Near(connection.end, radius, climb);
    if (!start || !end) {
      loose.push_back(start ? connection.end : connection.start);
      continue;
    }
    v1::Link& link = level.links.emplace_back();
    link.set_id(user_ids.insert(connection.user_id).second ? connection.user_id : unnamed++);
    *link.mutable_start() = *start;
    *link.mutable_end() = *end;
    link.set_two_way(connection.two_way);
    const double length =
        std::hypot(end->x() - start->x(), end->y() - start->y(), end->z() - start->z());
    link.set_seconds(static_cast<float>(
        std::min(length * CostOf(connection.area, options) / speed, kLongestLinkSeconds)));
  }
  if (loose.empty()) return;
  level.warnings.push_back(absl::StrFormat(
      "%d off-mesh connections end away from the mesh, and are left out; the first at (%g, %g, %g)",
      loose.size(), loose[0].x, loose[0].y, loose[0].z));
}

}  // namespace

GroundLevel ReadDetour(std::string_view bytes, const ImportOptions& options) {
  DetourTileSet set = ParseDetourTileSet(bytes);
  Scale(set, options.scale);
  GroundLevel level{.inset = set.radius};
  level.description =
      absl::StrFormat("a Detour tile set of %d tiles for radius %g", set.tile_count, set.radius);
  DropDisabled(set, level);
  size_t degenerate = 0;
  for (const DetourPolygon& polygon : set.polygons) {
    const size_t before = level.triangles.size();
    AddPolygon(polygon.corners, polygon.detail, level.triangles);
    degenerate += level.triangles.size() == before ? 1 : 0;
  }
  if (level.triangles.empty()) Refuse("it has no polygons with any area; bake it again");
  if (degenerate > 0)
    level.warnings.push_back(
        absl::StrFormat("%d polygons have no area, and are left out", degenerate));
  if (set.radius > kLargestLength)
    Refuse("it was baked for radius %g, but the most is %g; give a smaller --scale", set.radius,
           kLargestLength);

  ChooseAgent(options, set.height, set.climb, level);
  if (!options.max_step && level.max_step < set.climb) {
    level.warnings.push_back(absl::StrFormat(
        "it was baked for steps of %g, but the most is half of the agent's height, so %g is used",
        set.climb, level.max_step));
  }
  AddAreas(set, options, level);
  AddLinks(set, options, level);
  return level;
}

}  // namespace throng::maps
