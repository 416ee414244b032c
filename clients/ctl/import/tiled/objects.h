#pragma once

#include <optional>

#include "import/document.h"
#include "import/level.h"

namespace throng::maps::tiled {

// Tiled places objects on the ground, and pictures and offsets on the screen. In an isometric map
// the two differ: a tile is a diamond on the screen, and on the ground a square as wide as it is
// tall.
struct Projection {
  Point cell_size() const { return isometric ? Point{tile.y, tile.y} : tile; }

  Point ToScreen(Point ground) const {
    if (!isometric) return ground;
    return {(ground.x - ground.y) * tile.x / (2 * tile.y), (ground.x + ground.y) / 2};
  }

  Point ToGround(Point screen) const {
    if (!isometric) return screen;
    const double across = screen.x * tile.y / tile.x;
    return {screen.y + across, screen.y - across};
  }

  bool isometric = false;
  Point tile{1, 1};
};

// An object, which takes the fields that it lacks from its template.
struct Object {
  // Whichever of the two has the field.
  const Json& SourceOf(const char* name) const { return own.contains(name) ? own : base; }
  bool Has(const char* name) const;
  Point position() const { return {Number("x"), Number("y")}; }
  Point size() const { return {Number("width"), Number("height")}; }
  double Number(const char* name) const { return NumberOf(SourceOf(name), name, 0); }

  // Turns a point of the screen about the object's position, by its rotation.
  Point Rotated(Point point, const Projection& projection) const;

  const Json& own;
  const Json& base;
};

// The outline on the screen of an object that is no tile. A point and a text have none.
std::optional<Shape> OutlineOf(const Object& object, const Projection& projection);

}  // namespace throng::maps::tiled
