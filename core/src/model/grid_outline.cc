// The outline of a tile grid, by marching squares on 64 cells at a time. The outline turns wherever
// one or three of the four cells round a point are solid, and twice where two solid cells meet at
// their tips. An edge runs from one such corner to the next along a row or a column, so the work
// follows the length of the outline more than the area.

#include "model/grid_outline.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

namespace throng::internal {
namespace {

constexpr uint32_t kWordBits = 64;
constexpr uint64_t kFirstBit = uint64_t{1} << (kWordBits - 1);

// The cells on either side of 64 points along one row. The first point has the highest bit.
struct Sides {
  Sides(std::string_view row, uint32_t word) {
    const size_t offset = size_t{word} * sizeof(uint64_t);
    if (offset + sizeof(right) <= row.size()) {
      std::memcpy(&right, row.data() + offset, sizeof(right));
    } else if (offset < row.size()) {
      std::memcpy(&right, row.data() + offset, row.size() - offset);
    }
    right = __builtin_bswap64(right);
    const bool before = offset > 0 && offset <= row.size() && (row[offset - 1] & 1) != 0;
    left = right >> 1 | (before ? kFirstBit : 0);
  }

  uint64_t left = 0;
  uint64_t right = 0;
};

// For 64 points on the line between two rows, the directions in which the outline leaves each.
struct Crossings {
  Crossings(Sides before, Sides after)
      : left(before.left ^ after.left),
        right(before.right ^ after.right),
        back(before.left ^ before.right),
        ahead(after.left ^ after.right) {}

  uint64_t corners() const { return (left | right) & (back | ahead); }
  uint64_t double_corners() const { return left & right & back & ahead; }

  uint64_t left;
  uint64_t right;
  uint64_t back;  // Towards lower rows.
  uint64_t ahead;
};

// Calls `visit(row, first_column, crossings)` for at least the corners of the patch's cells.
void ForEachWord(const TileGrid& grid, const CellPatch& patch, const auto& visit) {
  for (uint32_t row = patch.row; row <= patch.row + patch.rows; ++row) {
    const std::string_view before = row > 0 ? grid.row(row - 1) : "";
    const std::string_view after = row < grid.layout().rows ? grid.row(row) : "";
    for (uint32_t word = patch.column / kWordBits; word * kWordBits <= patch.column + patch.columns;
         ++word) {
      visit(row, word * kWordBits, Crossings({before, word}, {after, word}));
    }
  }
}

}  // namespace

void ForEachGridEdge(const TileGrid& grid, absl::FunctionRef<void(const GridEdge&)> visit) {
  const CellPatch all{.columns = grid.layout().columns, .rows = grid.layout().rows};
  // Where the unfinished edge along each column began, and the one along the present row.
  std::vector<uint32_t> first_rows(all.columns + 1);
  uint32_t first_column = 0;
  ForEachWord(grid, all, [&](uint32_t row, uint32_t word_column, const Crossings& crossings) {
    for (uint64_t corners = crossings.corners(); corners != 0;) {
      const uint32_t column = word_column + std::countl_zero(corners);
      const uint64_t bit = std::bit_floor(corners);
      corners ^= bit;
      if ((crossings.back & bit) != 0) visit({row, column, first_rows[column], column});
      if ((crossings.left & bit) != 0) visit({row, column, row, first_column});
      first_rows[column] = row;
      first_column = column;
    }
  });
}

size_t EdgeShareOf(const TileGrid& grid, const CellPatch& patch) {
  size_t share = 0;
  ForEachWord(grid, patch, [&](uint32_t /*row*/, uint32_t /*column*/, const Crossings& crossings) {
    share += std::popcount(crossings.corners()) + std::popcount(crossings.double_corners());
  });
  return share;
}

}  // namespace throng::internal
