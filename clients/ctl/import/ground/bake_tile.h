#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "import/ground/triangle.h"

namespace throng::maps {

// Along a side. A tile of this size takes a few megabytes, and larger ones are hardly quicker.
inline constexpr int kTileCells = 256;
// A tile also looks at this many cells round it, so that it agrees with its neighbours on the seam.
inline constexpr int kBorderCells = 4;

struct BakeSettings {
  // Cells are centred on round numbers, which is where walls tend to be. A wall on the border of
  // two cells would take either or both, depending on rounding.
  double CellsOf(double coordinate) const { return coordinate / cell_size + 0.5; }
  double CoordinateOf(double cells) const { return (cells - 0.5) * cell_size; }
  double cell_height() const { return cell_size / 2; }

  // Whichever way it faces.
  bool IsLevelEnough(const Triangle& triangle) const;

  double agent_height;
  double max_step;
  double max_slope;  // In radians.
  double cell_size;
};

struct TileKey {
  int64_t row;
  int64_t column;

  friend auto operator<=>(const TileKey&, const TileKey&) = default;
};

// What Recast makes of a part of a level.
struct BakedGround {
  void Add(const Triangle& triangle, bool is_on_back) {
    triangles.push_back(triangle);
    on_back.push_back(is_on_back);
  }

  std::vector<Triangle> triangles;
  // For each of those, whether it lies on the back of the level's faces.
  std::vector<bool> on_back;
};

// `nearby` has the level's triangles that may touch the tile or its border.
BakedGround BakeTile(TileKey key, std::span<const Triangle* const> nearby,
                     const BakeSettings& settings);

}  // namespace throng::maps
