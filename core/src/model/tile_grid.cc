#include "throng/tile_grid.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "model/checks.h"
#include "model/grid_outline.h"
#include "throng/agent.h"

namespace throng {
namespace {

using internal::CheckRange;
using internal::FirstError;

absl::Status CheckSize(uint32_t columns, uint32_t rows, std::string_view cells) {
  if (std::min(columns, rows) == 0 || std::max(columns, rows) > kMaxGridSide ||
      size_t{columns} * rows > kMaxGridCells) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "columns is %d and rows is %d, but each must be from 1 to %d, for at most %d cells",
        columns, rows, kMaxGridSide, kMaxGridCells));
  }
  if (cells.empty() || cells.size() == rows * PackedRowBytes(columns)) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrFormat(
      "cells has %d bytes, but %d rows of %d columns need %d, at %d for each row", cells.size(),
      rows, columns, rows * PackedRowBytes(columns), PackedRowBytes(columns)));
}

// Overwrites `count` cells of `row` from `first` on. `byte_at(i)` is byte `i` of the packed values.
void WriteCells(char* row, uint32_t first, uint32_t count, const auto& byte_at) {
  const uint32_t shift = first % 8;
  row += first / 8;
  for (uint32_t i = 0; 8 * i < count; ++i) {
    // Eight values straddle two bytes of the row, which are the high and low byte of these.
    const uint32_t mask = (0xFF00 & 0xFF0000 >> std::min(count - 8 * i, 8U)) >> shift;
    const uint32_t values = uint32_t{static_cast<uint8_t>(byte_at(i))} << 8 >> shift & mask;
    row[i] = static_cast<char>((row[i] & ~(mask >> 8)) | values >> 8);
    if ((mask & 0xFF) != 0) row[i + 1] = static_cast<char>((row[i + 1] & ~mask) | values);
  }
}

}  // namespace

absl::Status Validate(const CellPatch& patch) {
  return CheckSize(patch.columns, patch.rows, patch.cells);
}

TileGrid::TileGrid(const Layout& layout)
    : layout_(layout),
      bands_((layout.rows + kBandRows - 1) / kBandRows,
             std::make_shared<const std::string>(
                 std::min(layout.rows, kBandRows) * PackedRowBytes(layout.columns), '\0')) {}

absl::StatusOr<TileGrid> TileGrid::Create(const Layout& layout, std::string_view cells) {
  absl::Status status = FirstError(
      {CheckSize(layout.columns, layout.rows, cells), ValidatePosition("origin", layout.origin),
       CheckRange("cell_size.x", layout.cell_size.x, kMinRadius, kMaxRadius),
       CheckRange("cell_size.y", layout.cell_size.y, kMinRadius, kMaxRadius)});
  if (!status.ok()) return status;
  TileGrid grid(layout);
  status = ValidatePosition("the far corner", grid.CornerOf(layout.columns, layout.rows));
  if (!status.ok()) return status;
  if (!cells.empty()) grid.Write({.columns = layout.columns, .rows = layout.rows}, cells);
  return grid;
}

bool TileGrid::IsSolid(int64_t column, int64_t row) const {
  return column >= 0 && column < layout_.columns && row >= 0 && row < layout_.rows &&
         (this->row(row)[column / 8] & 0x80 >> column % 8) != 0;
}

bool TileGrid::IsSolidAt(Vec2 point) const {
  const double column = (double{point.x} - layout_.origin.x) / layout_.cell_size.x;
  const double row = (double{point.y} - layout_.origin.y) / layout_.cell_size.y;
  return column >= 0 && column < layout_.columns && row >= 0 && row < layout_.rows &&
         IsSolid(static_cast<int64_t>(column), static_cast<int64_t>(row));
}

Vec2 TileGrid::CornerOf(uint32_t column, uint32_t row) const {
  return {static_cast<float>(layout_.origin.x + double{layout_.cell_size.x} * column),
          static_cast<float>(layout_.origin.y + double{layout_.cell_size.y} * row)};
}

std::string_view TileGrid::row(uint32_t index) const {
  const size_t bytes = PackedRowBytes(layout_.columns);
  return {bands_[index / kBandRows]->data() + index % kBandRows * bytes, bytes};
}

std::string TileGrid::cells() const {
  std::string cells;
  for (const std::shared_ptr<const std::string>& band : bands_) cells += *band;
  cells.resize(layout_.rows * PackedRowBytes(layout_.columns));
  return cells;
}

absl::Status TileGrid::Apply(const CellPatch& patch) {
  if (absl::Status status = Validate(patch); !status.ok()) return status;
  const uint64_t last_column = uint64_t{patch.column} + patch.columns - 1;
  const uint64_t last_row = uint64_t{patch.row} + patch.rows - 1;
  if (last_column >= layout_.columns || last_row >= layout_.rows) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "the cells reach to column %d and row %d, but the grid's last are column %d and row %d",
        last_column, last_row, layout_.columns - 1, layout_.rows - 1));
  }
  Write(patch, patch.cells);
  return absl::OkStatus();
}

void TileGrid::Write(const CellPatch& patch, std::string_view cells) {
  edge_count_ -= internal::EdgeShareOf(*this, patch);
  const uint32_t end = patch.row + patch.rows;
  for (uint32_t row = patch.row; row < end;) {
    std::shared_ptr<const std::string>& shared = bands_[row / kBandRows];
    std::string band = *shared;
    do {
      const size_t source = (row - patch.row) * PackedRowBytes(patch.columns);
      WriteCells(&band[row % kBandRows * PackedRowBytes(layout_.columns)], patch.column,
                 patch.columns, [&](uint32_t i) {
                   return cells.empty() ? static_cast<char>(-patch.solid) : cells[source + i];
                 });
      ++row;
    } while (row < end && row % kBandRows != 0);
    if (band != *shared) shared = std::make_shared<const std::string>(std::move(band));
  }
  edge_count_ += internal::EdgeShareOf(*this, patch);
}

}  // namespace throng
