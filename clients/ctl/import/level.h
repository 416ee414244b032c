#pragma once

// What the reader of each format makes of its file, in the coordinates that its editor shows.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "import/geometry.h"
#include "import/import.h"
#include "throng/client/cells.h"

namespace throng::maps {

// These mirror the limits in geometry.proto and obstacle.proto.
inline constexpr double kLargestCoordinate = 1e7;
inline constexpr double kLeastLength = 1e-3;
inline constexpr double kLargestLength = 1e5;
inline constexpr int64_t kMostCellsAlongASide = 16'384;
inline constexpr int64_t kMostCells = int64_t{4096} * 4096;
inline constexpr size_t kMostPoints = 10'000;

// Refuses a size that no tile grid can have. `unit` is what the file calls its cells.
void CheckGridSize(int64_t columns, int64_t rows, const char* unit);

struct Grid {
  // All open.
  Grid(Point grid_origin, Point grid_cell_size, int64_t columns, int64_t rows, const char* unit);

  int columns() const { return static_cast<int>(cells.columns()); }
  int rows() const { return static_cast<int>(cells.rows()); }
  bool IsSolid(int column, int row) const { return client::IsSolid(cells, column, row); }
  void MakeSolid(int64_t column, int64_t row) { client::MakeSolid(cells, column, row); }
  Point CornerOf(int column, int row) const {
    return origin + Point{1.0 * column, 1.0 * row} * cell_size;
  }
  Rectangle extent() const { return {origin, CornerOf(columns(), rows())}; }

  // Of the four cells that meet at a corner.
  int SolidCellsAround(int column, int row) const {
    return IsSolid(column - 1, row - 1) + IsSolid(column, row - 1) + IsSolid(column - 1, row) +
           IsSolid(column, row);
  }

  Point origin;
  Point cell_size;
  v1::TileGrid cells;  // Without the two above.
};

struct Shape {
  enum class Kind : uint8_t {
    kPolygon,
    kPolyline,
    kEllipse,  // A polygon of evenly spaced points, which becomes a circle if it is one.
  };

  size_t point_count() const {
    size_t count = points.size();
    for (const Ring& hole : holes) count += hole.size();
    return count;
  }

  Kind kind = Kind::kPolygon;
  Ring points;
  std::vector<Ring> holes;
  uint32_t object_id = 0;  // In its editor, if it has one.
};

struct Level {
  // A map that is one grid.
  static Level Of(Grid grid, std::string description);

  Rectangle extent;
  double cell_size = 1;
  std::vector<Grid> grids;
  std::vector<Shape> shapes;
  std::string description;
  std::vector<std::string> warnings;
};

// The text with "\n" at the end of each line, whichever system saved it.
std::string WithUnixLineEnds(std::string_view text);

// Each throws a Refusal for a file that it cannot use.
Level ReadMovingAi(std::string_view text);
Level ReadPng(std::string_view bytes);
Level ReadTiled(std::string_view text, const ImportOptions& options);
Level ReadLdtk(std::string_view text, const ImportOptions& options);

}  // namespace throng::maps
