#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>

#include "absl/functional/function_ref.h"
#include "throng/obstacle.h"

namespace throng::internal {

// A straight run of a tile grid's outline, between two corners of cells.
struct GridEdge {
  Segment In(const TileGrid& grid) const {
    return {grid.CornerOf(first_column, first_row), grid.CornerOf(last_column, last_row)};
  }

  uint32_t last_row;
  uint32_t last_column;
  uint32_t first_row;
  uint32_t first_column;

  friend auto operator<=>(const GridEdge&, const GridEdge&) = default;
};

// In rising order.
void ForEachGridEdge(const TileGrid& grid, absl::FunctionRef<void(const GridEdge&)> visit);

// Half of the edge ends that lie in or near the patch. Changing only the patch's cells changes the
// grid's number of edges by as much as it changes this.
size_t EdgeShareOf(const TileGrid& grid, const CellPatch& patch);

}  // namespace throng::internal
