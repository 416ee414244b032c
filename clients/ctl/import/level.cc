#include "import/level.h"

#include "absl/strings/str_replace.h"
#include "import/refusal.h"

namespace throng::maps {

void CheckGridSize(int64_t columns, int64_t rows, const char* unit) {
  if (std::min(columns, rows) < 1) Refuse("it is %d by %d %s, which is empty", columns, rows, unit);
  if (std::max(columns, rows) > kMostCellsAlongASide || columns * rows > kMostCells) {
    Refuse(
        "it is %d by %d %s, but a map has at most %d along a side and %d in all; make it coarser, "
        "or "
        "split it into several maps",
        columns, rows, unit, kMostCellsAlongASide, kMostCells);
  }
}

Grid::Grid(Point grid_origin, Point grid_cell_size, int64_t columns, int64_t rows, const char* unit)
    : origin(grid_origin), cell_size(grid_cell_size) {
  CheckGridSize(columns, rows, unit);
  cells.set_columns(columns);
  cells.set_rows(rows);
  client::OpenAllCells(cells);
}

Level Level::Of(Grid grid, std::string description) {
  Level level{.extent = grid.extent(), .description = std::move(description)};
  level.grids.push_back(std::move(grid));
  return level;
}

std::string WithUnixLineEnds(std::string_view text) {
  return absl::StrReplaceAll({text.data(), text.size()}, {{"\r\n", "\n"}, {"\r", "\n"}});
}

}  // namespace throng::maps
