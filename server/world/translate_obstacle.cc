#include "absl/strings/str_format.h"
#include "throng/proto/errors.h"
#include "world/translate.h"

namespace throng::server {
namespace {

absl::StatusOr<Polygon> BoundsFromProto(const v1::Bounds& message) {
  Polygon polygon = PolygonFromProto(message.polygon());
  if (message.has_rectangle()) {
    const absl::StatusOr<Region> region = RegionFromProto(message.rectangle());
    THRONG_RETURN_IF_ERROR(region.status());
    const auto [low, high, radius] = *region;
    if (low.x == high.x || low.y == high.y)
      return absl::InvalidArgumentError("rectangle encloses no area");
    polygon.points = {low, {high.x, low.y}, high, {low.x, high.y}};
  } else if (!message.has_polygon()) {
    return Required("one of rectangle and polygon");
  }
  polygon.inverted = true;
  return polygon;
}

// Fills in the columns and rows that the message leaves out.
absl::StatusOr<std::string> CellsOfLines(const v1::TileGrid& message, TileGrid::Layout& layout) {
  if (!message.cells().empty())
    return absl::InvalidArgumentError("cells and lines are both set, but only one may be");
  if (layout.rows == 0) layout.rows = message.lines_size();
  if (layout.columns == 0) layout.columns = message.lines(0).size();
  if (static_cast<int64_t>(layout.rows) != message.lines_size()) {
    return absl::InvalidArgumentError(
        absl::StrFormat("lines has %d, but rows is %d", message.lines_size(), layout.rows));
  }
  std::string cells;
  for (int row = 0; row < message.lines_size(); ++row) {
    const std::string& line = message.lines(row);
    if (const size_t odd = line.find_first_not_of("#."); odd != std::string::npos) {
      return absl::InvalidArgumentError(absl::StrFormat("lines[%d] has %s, but a cell is # or .",
                                                        row, proto::Quoted(line.substr(odd, 1))));
    }
    if (line.size() != layout.columns) {
      return absl::InvalidArgumentError(absl::StrFormat(
          "lines[%d] has %d cells, but the grid has %d columns", row, line.size(), layout.columns));
    }
    for (size_t column = 0; column < line.size(); ++column) {
      if (column % 8 == 0) cells += '\0';
      if (line[column] == '#') cells.back() = static_cast<char>(cells.back() | 0x80 >> column % 8);
    }
  }
  return cells;
}

absl::StatusOr<TileGrid> GridFromProto(const v1::TileGrid& message) {
  TileGrid::Layout layout{
      .origin = FromProto(message.origin()), .columns = message.columns(), .rows = message.rows()};
  if (message.has_cell_size()) layout.cell_size = FromProto(message.cell_size());
  if (message.lines().empty()) return TileGrid::Create(layout, message.cells());
  const absl::StatusOr<std::string> cells = CellsOfLines(message, layout);
  return cells.ok() ? TileGrid::Create(layout, *cells) : cells.status();
}

}  // namespace

Polygon PolygonFromProto(const v1::Polygon& message) {
  Polygon polygon{FromProto(message.points())};
  for (const v1::Hole& hole : message.holes()) polygon.holes.push_back(FromProto(hole.points()));
  return polygon;
}

void ToProto(const Polygon& polygon, v1::Polygon& message) {
  ToProto(polygon.points, *message.mutable_points());
  for (const std::vector<Vec2>& hole : polygon.holes)
    ToProto(hole, *message.add_holes()->mutable_points());
}

absl::StatusOr<Obstacle> ObstacleFromProto(const v1::Obstacle& message) {
  Obstacle obstacle{.id = message.id(), .z = If(message.has_z(), message.z())};
  if (message.has_layer()) obstacle.layer = message.layer();
  if (message.has_collides_with()) obstacle.collides_with = message.collides_with();
  switch (message.shape_case()) {
    case v1::Obstacle::kCircle:
      if (!message.circle().has_center()) return Required("circle.center");
      if (!message.circle().has_radius()) return Required("circle.radius");
      obstacle.shape = Circle{FromProto(message.circle().center()), message.circle().radius()};
      break;
    case v1::Obstacle::kSegment:
      if (!message.segment().has_a()) return Required("segment.a");
      if (!message.segment().has_b()) return Required("segment.b");
      obstacle.shape = Segment{FromProto(message.segment().a()), FromProto(message.segment().b()),
                               message.segment().radius()};
      break;
    case v1::Obstacle::kPolyline:
      obstacle.shape =
          Polyline{FromProto(message.polyline().points()), message.polyline().radius()};
      break;
    case v1::Obstacle::kPolygon:
      obstacle.shape = PolygonFromProto(message.polygon());
      break;
    case v1::Obstacle::kBounds: {
      absl::StatusOr<Polygon> bounds = BoundsFromProto(message.bounds());
      THRONG_RETURN_IF_ERROR(proto::At("bounds", bounds.status()));
      obstacle.shape = *std::move(bounds);
      break;
    }
    case v1::Obstacle::kGrid: {
      absl::StatusOr<TileGrid> grid = GridFromProto(message.grid());
      THRONG_RETURN_IF_ERROR(proto::At("grid", grid.status()));
      obstacle.grid = *std::move(grid);
      break;
    }
    case v1::Obstacle::SHAPE_NOT_SET:
      return Required("one of circle, segment, polyline, polygon, bounds and grid");
  }
  THRONG_RETURN_IF_ERROR(Validate(obstacle));
  return obstacle;
}

absl::StatusOr<CellPatch> PatchFromProto(const v1::SetCells& message) {
  if (!message.has_solid() && message.cells().empty()) return Required("one of solid and cells");
  CellPatch patch{message.column(),
                  message.row(),
                  message.has_columns() ? message.columns() : 1,
                  message.has_rows() ? message.rows() : 1,
                  message.solid(),
                  message.cells()};
  THRONG_RETURN_IF_ERROR(Validate(patch));
  return patch;
}

void ToProto(const Obstacle& obstacle, v1::Obstacle& message) {
  message.set_id(obstacle.id);
  message.set_layer(obstacle.layer);
  message.set_collides_with(obstacle.collides_with);
  if (obstacle.z) message.set_z(*obstacle.z);
  if (obstacle.grid) {
    const TileGrid::Layout& layout = obstacle.grid->layout();
    ToProto(layout.origin, *message.mutable_grid()->mutable_origin());
    ToProto(layout.cell_size, *message.mutable_grid()->mutable_cell_size());
    message.mutable_grid()->set_columns(layout.columns);
    message.mutable_grid()->set_rows(layout.rows);
  } else if (const auto* circle = std::get_if<Circle>(&obstacle.shape)) {
    ToProto(circle->center, *message.mutable_circle()->mutable_center());
    message.mutable_circle()->set_radius(circle->radius);
  } else if (const auto* segment = std::get_if<Segment>(&obstacle.shape)) {
    ToProto(segment->a, *message.mutable_segment()->mutable_a());
    ToProto(segment->b, *message.mutable_segment()->mutable_b());
    message.mutable_segment()->set_radius(segment->radius);
  } else if (const auto* line = std::get_if<Polyline>(&obstacle.shape)) {
    ToProto(line->points, *message.mutable_polyline()->mutable_points());
    message.mutable_polyline()->set_radius(line->radius);
  } else if (const auto* polygon = std::get_if<Polygon>(&obstacle.shape)) {
    ToProto(*polygon, polygon->inverted ? *message.mutable_bounds()->mutable_polygon()
                                        : *message.mutable_polygon());
  }
}

}  // namespace throng::server
