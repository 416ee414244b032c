#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "throng/vec2.h"

namespace throng {

inline constexpr uint32_t kMaxGridSide = 16'384;
inline constexpr size_t kMaxGridCells = size_t{4096} * 4096;

// Cells are packed a bit each, 1 for solid, row after row. Each row starts on a new byte, with its
// first column in the highest bit.
constexpr size_t PackedRowBytes(uint32_t columns) { return (size_t{columns} + 7) / 8; }

// New values for a rectangle of cells.
struct CellPatch {
  uint32_t column = 0;
  uint32_t row = 0;
  uint32_t columns = 1;
  uint32_t rows = 1;
  // The value of them all, unless `cells` has one for each.
  bool solid = false;
  std::string cells;
};

// Rectangular cells, each solid or open. Agents meet only the outline of the solid ones, in which
// each straight run is one edge. Copies share the rows that neither has changed.
class TileGrid {
 public:
  struct Layout {
    // Cell (0, 0) has its lowest x and y here. Columns go along x, and rows along y.
    Vec2 origin;
    Vec2 cell_size{1, 1};
    uint32_t columns = 0;
    uint32_t rows = 0;

    friend bool operator==(const Layout&, const Layout&) = default;
  };

  // Without `cells`, all are open.
  static absl::StatusOr<TileGrid> Create(const Layout& layout, std::string_view cells = {});

  const Layout& layout() const { return layout_; }

  // Cells beyond the grid are open.
  bool IsSolid(int64_t column, int64_t row) const;
  bool IsSolidAt(Vec2 point) const;

  // The corner of a cell that has the lowest x and y.
  Vec2 CornerOf(uint32_t column, uint32_t row) const;

  // Packed. Rows that two grids share have the same address.
  std::string_view row(uint32_t index) const;
  // All rows, as Create takes them.
  std::string cells() const;

  // In the outline.
  size_t edge_count() const { return edge_count_; }

  // Fails, and changes nothing, if the patch reaches beyond the grid.
  absl::Status Apply(const CellPatch& patch);

 private:
  // A change copies this many rows, and a pointer for each such band.
  static constexpr uint32_t kBandRows = 32;

  explicit TileGrid(const Layout& layout);
  void Write(const CellPatch& patch, std::string_view cells);

  Layout layout_;
  std::vector<std::shared_ptr<const std::string>> bands_;
  size_t edge_count_ = 0;
};

// All that can be checked without a grid.
absl::Status Validate(const CellPatch& patch);

}  // namespace throng
