#include "import/scenario_builder.h"

#include <bit>
#include <set>
#include <span>

#include "import/refusal.h"

namespace throng::maps {
namespace {

// These mirror the limits in world.proto.
constexpr size_t kUsualMaxObstacles = 1'000'000;
constexpr size_t kCellsPerEdge = 512;

// An object of the editor has its own id plus this, so that a game can find a door to remove it.
constexpr uint64_t kFirstObjectId = 1'000'000'000;

using Points = google::protobuf::RepeatedPtrField<v1::Vec2>;

// Each edge has two ends, and so has each corner.
size_t EdgeCountOf(const Grid& grid) {
  size_t corners = 0;
  for (int row = 0; row <= grid.rows(); ++row) {
    // The four cells round the corner, a bit each.
    uint32_t cells = 0;
    for (int column = 0; column <= grid.columns(); ++column) {
      cells =
          (cells << 2 | grid.IsSolid(column, row - 1) << 1 | grid.IsSolid(column, row)) & 0b1111;
      corners += cells == 0b1001 || cells == 0b0110 ? 2 : std::popcount(cells) % 2;
    }
  }
  return corners;
}

class Builder {
 public:
  explicit Builder(double scale) : scale_(scale) {}

  ImportedMap Build(Level level) {
    map_.scenario.mutable_world()->set_y_down(true);
    map_.cell_size = static_cast<float>(level.cell_size * scale_);
    map_.warnings = std::move(level.warnings);
    Set(level.extent.low, *map_.extent.mutable_low());
    Set(level.extent.high, *map_.extent.mutable_high());
    *Add(4).mutable_bounds()->mutable_rectangle() = map_.extent;
    for (Grid& grid : level.grids) AddGrid(grid);
    for (const Shape& shape : level.shapes) AddShape(shape);

    AllowObstacleCount(edges_ + cells_ / kCellsPerEdge + level.grids.size(), "edges", map_);
    map_.summary = absl::StrFormat("%s: %d obstacles with %d edges, from (%g, %g) to (%g, %g)",
                                   level.description, map_.scenario.obstacles_size(), edges_,
                                   map_.extent.low().x(), map_.extent.low().y(),
                                   map_.extent.high().x(), map_.extent.high().y());
    return std::move(map_);
  }

 private:
  v1::Obstacle& Add(size_t edges, uint32_t object_id = 0) {
    edges_ += edges;
    v1::Obstacle& obstacle = *map_.scenario.add_obstacles();
    const bool own_id = object_id != 0 && object_ids_.insert(object_id).second;
    obstacle.set_id(own_id ? kFirstObjectId + object_id : ++last_id_);
    return obstacle;
  }

  Point Scaled(Point point) const {
    point = point * scale_;
    if (!(std::abs(point.x) <= kLargestCoordinate && std::abs(point.y) <= kLargestCoordinate)) {
      Refuse("it reaches (%g, %g), but a world ends at %g; give a smaller --scale", point.x,
             point.y, kLargestCoordinate);
    }
    return {static_cast<float>(point.x), static_cast<float>(point.y)};
  }

  void Set(Point point, v1::Vec2& message) const {
    point = Scaled(point);
    message.set_x(static_cast<float>(point.x));
    message.set_y(static_cast<float>(point.y));
  }

  void Set(std::span<const Point> points, Points& messages) const {
    for (const Point point : points) Set(point, *messages.Add());
  }

  void AddGrid(Grid& grid) {
    for (const double side : {grid.cell_size.x * scale_, grid.cell_size.y * scale_}) {
      if (side >= kLeastLength && side <= kLargestLength) continue;
      Refuse("a cell would be %g across, but must be from %g to %g; give another --scale", side,
             kLeastLength, kLargestLength);
    }
    // With a layer's offset, it may reach further than the map.
    Scaled(grid.extent().high);
    cells_ += size_t{grid.cells.columns()} * grid.cells.rows();
    v1::TileGrid& message = *Add(EdgeCountOf(grid)).mutable_grid();
    message = std::move(grid.cells);
    Set(grid.origin, *message.mutable_origin());
    Set(grid.cell_size, *message.mutable_cell_size());
  }

  // Whether any of its points is off the line through the others, once they are floats.
  bool HasArea(const Ring& ring) const {
    for (size_t i = 2; i < ring.size(); ++i) {
      const Point first = Scaled(ring[0]);
      if (Cross(Scaled(ring[i - 1]) - first, Scaled(ring[i]) - first) != 0) return true;
    }
    return false;
  }

  void AddShape(const Shape& shape) {
    if (shape.point_count() > kMostPoints) {
      Refuse("a shape at (%g, %g) has %d points, but may have at most %d; split it",
             shape.points[0].x, shape.points[0].y, shape.point_count(), kMostPoints);
    }
    if (shape.points.size() < 2 || (shape.kind == Shape::Kind::kEllipse && AddCircle(shape)))
      return;
    if (shape.kind == Shape::Kind::kPolyline || !HasArea(shape.points)) {
      return Set(
          shape.points,
          *Add(shape.points.size() - 1, shape.object_id).mutable_polyline()->mutable_points());
    }
    v1::Polygon& polygon = *Add(shape.point_count(), shape.object_id).mutable_polygon();
    Set(shape.points, *polygon.mutable_points());
    for (const Ring& hole : shape.holes) {
      if (HasArea(hole)) Set(hole, *polygon.add_holes()->mutable_points());
    }
  }

  // False if the ellipse is no circle.
  bool AddCircle(const Shape& shape) {
    const Ring& points = shape.points;
    const Point center = (points[0] + points[points.size() / 2]) * 0.5;
    const double radius = Length(points[0] - center);
    const auto on_it = [&](Point point) {
      return std::abs(Length(point - center) - radius) < 1e-4 * radius;
    };
    if (!std::ranges::all_of(points, on_it) || radius * scale_ < kLeastLength ||
        radius * scale_ > kLargestLength)
      return false;
    v1::Circle& circle = *Add(1, shape.object_id).mutable_circle();
    Set(center, *circle.mutable_center());
    circle.set_radius(static_cast<float>(radius * scale_));
    return true;
  }

  const double scale_;
  ImportedMap map_;
  uint64_t last_id_ = 0;
  std::set<uint32_t> object_ids_;
  size_t edges_ = 0;
  size_t cells_ = 0;
};

}  // namespace

void AllowObstacleCount(size_t count, const char* what, ImportedMap& map) {
  if (count <= kUsualMaxObstacles) return;
  // With room for what a game builds.
  const size_t limit = std::min<size_t>(count + count / 4, UINT32_MAX);
  map.scenario.mutable_world()->set_max_obstacles(limit);
  map.warnings.push_back(absl::StrFormat(
      "it has more %s than a server allows by default; start that with --max-obstacles %d", what,
      limit));
}

ImportedMap BuildScenario(Level level, double scale) {
  return Builder(scale).Build(std::move(level));
}

}  // namespace throng::maps
