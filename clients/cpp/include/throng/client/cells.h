#pragma once

// The packed cells of a tile grid.

#include <cstddef>
#include <cstdint>

#include "throng/v1/obstacle.pb.h"

namespace throng::client {

constexpr size_t PackedRowBytes(uint32_t columns) { return (size_t{columns} + 7) / 8; }

// Gives the grid a bit for each of its columns and rows, which the other two need.
inline void OpenAllCells(v1::TileGrid& grid) {
  grid.mutable_cells()->assign(grid.rows() * PackedRowBytes(grid.columns()), '\0');
}

// The cell must be in the grid.
inline void MakeSolid(v1::TileGrid& grid, uint32_t column, uint32_t row) {
  char& byte = (*grid.mutable_cells())[row * PackedRowBytes(grid.columns()) + column / 8];
  byte = static_cast<char>(byte | 0x80 >> column % 8);
}

// Cells beyond the grid are open.
inline bool IsSolid(const v1::TileGrid& grid, int64_t column, int64_t row) {
  return column >= 0 && column < grid.columns() && row >= 0 && row < grid.rows() &&
         (grid.cells()[row * PackedRowBytes(grid.columns()) + column / 8] & 0x80 >> column % 8) !=
             0;
}

}  // namespace throng::client
