#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "import/tiled/objects.h"

namespace throng::maps::tiled {

// The bits of a global tile id that do not say how the tile is flipped.
inline constexpr uint32_t kTileBits = 0x0FFFFFFF;

struct Tileset {
  struct Tile {
    Point size;
    std::vector<Shape> shapes;  // In its picture's pixels.
  };

  Point tile_size{1, 1};
  Point offset;
  bool fits_grid = false;  // In a layer, its tiles are drawn at the size of a cell.
  bool keeps_aspect = false;
  std::string object_alignment;
  std::map<uint32_t, Tile> tiles;  // Those with a size or shapes of their own.
};

// One tile where it is used.
class TileUse {
 public:
  TileUse(const Tileset& tileset, uint32_t index, uint32_t global_id);

  const Tileset& tileset() const { return tileset_; }
  Point size() const { return tile_ != nullptr ? tile_->size : tileset_.tile_size; }
  bool has_shapes() const { return tile_ != nullptr && !tile_->shapes.empty(); }

  // Its collision shapes on the screen, or if it has none, the rectangle of its picture, when it is
  // drawn at `drawn_size` with its bottom left corner at `anchor`.
  std::vector<Shape> ShapesAt(Point anchor, Point drawn_size) const;

 private:
  const Tileset& tileset_;
  const Tileset::Tile* tile_;
  uint32_t global_id_;
};

// The tilesets of a map or a template.
class Tilesets {
 public:
  // `path` is that of the file that has the reference. One whose own file is missing has no shapes.
  void Add(const Json& reference, const std::string& path);

  TileUse Find(uint32_t global_id) const;
  bool have_shapes() const { return have_shapes_; }
  const std::vector<std::string>& missing() const { return missing_; }

 private:
  std::map<uint32_t, Tileset> by_first_id_ = {{0, {}}};
  std::vector<std::string> missing_;
  bool have_shapes_ = false;
};

}  // namespace throng::maps::tiled
