#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "import/ground/triangle.h"

namespace throng::maps {

// The points here are finite, and have z up.

struct DetourPolygon {
  std::vector<Point3> corners;
  std::vector<Triangle> detail;
  uint16_t flags = 0;
  uint8_t area = 0;
};

// An off-mesh connection.
struct DetourConnection {
  Point3 start;
  Point3 end;
  float radius = 0;  // How far from the mesh its ends may be.
  bool two_way = false;
  uint32_t user_id = 0;
  uint16_t flags = 0;
  uint8_t area = 0;
};

struct DetourTileSet {
  size_t tile_count = 0;
  // Of the agent that it was baked for.
  float height = 0;
  float radius = 0;
  float climb = 0;
  std::vector<DetourPolygon> polygons;
  std::vector<DetourConnection> connections;
};

// Throws a Refusal that names the tile and the field.
DetourTileSet ParseDetourTileSet(std::string_view bytes);

}  // namespace throng::maps
