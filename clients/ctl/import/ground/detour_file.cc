// Parses the tile sets that RecastDemo saves: a header, and each tile as Detour has it in memory
// (DetourNavMesh.h). Detour itself trusts every count and index in a tile, and is built for one
// size of reference only, so it is not used.

#include "import/ground/detour_file.h"

#include <bit>
#include <cstring>
#include <set>

#include "import/refusal.h"

namespace throng::maps {
namespace {

static_assert(std::endian::native == std::endian::little);

// The magic numbers MSET, TSET and DNAV, as little-endian files have them.
constexpr std::string_view kSetMagic = "TESM";
constexpr std::string_view kTileCacheMagic = "TEST";
constexpr std::string_view kTileMagic = "VAND";
constexpr std::string_view kBigEndianSetMagic = "MSET";
constexpr uint32_t kSetVersion = 1;
constexpr uint32_t kTileVersion = 7;

constexpr char kExportAgain[] = "export it again, or copy it again";

// These have the layouts of the file. Counts are signed there, so a negative one is huge here.

using Vertex = std::array<float, 3>;  // y is up.

struct SetHeader {
  uint32_t magic;
  uint32_t version;
  uint32_t tile_count;
  Vertex origin;
  float tile_width;
  float tile_depth;
  uint32_t max_tiles;
  uint32_t max_polygons;
};

struct TileHeader {
  uint32_t magic;
  uint32_t version;
  int32_t column;
  int32_t row;
  int32_t layer;
  uint32_t user_id;
  uint32_t polygon_count;
  uint32_t vertex_count;
  uint32_t link_count;
  uint32_t detail_mesh_count;
  uint32_t detail_vertex_count;
  uint32_t detail_triangle_count;
  uint32_t tree_node_count;
  uint32_t connection_count;
  uint32_t first_connection;
  float height;
  float radius;
  float climb;
  Vertex low;
  Vertex high;
  float quantization;
};

struct Polygon {
  uint8_t area() const { return area_and_type & 0x3F; }
  bool is_ground() const { return area_and_type >> 6 == 0; }

  uint32_t first_link;
  std::array<uint16_t, 6> vertices;
  std::array<uint16_t, 6> neighbors;
  uint16_t flags;
  uint8_t vertex_count;
  uint8_t area_and_type;
};

struct DetailMesh {
  uint32_t first_vertex;
  uint32_t first_triangle;
  uint8_t vertex_count;
  uint8_t triangle_count;
};

// Three indexes, which count the polygon's corners and then its detail vertices, and edge flags.
using DetailTriangle = std::array<uint8_t, 4>;

struct Connection {
  Vertex start;
  Vertex end;
  float radius;
  uint16_t polygon;
  uint8_t flags;
  uint8_t side;
  uint32_t user_id;
};

constexpr size_t kTreeNodeBytes = 16;
constexpr size_t kLinkBytes32 = 12;
constexpr size_t kLinkBytes64 = 16;
static_assert(sizeof(SetHeader) == 40 && sizeof(TileHeader) == 100 && sizeof(Polygon) == 32 &&
              sizeof(DetailMesh) == 12 && sizeof(Connection) == 36);

// Takes things off the front of the bytes. `what` names them if they are not all there.
class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  std::string_view rest() const { return rest_; }

  std::string_view Bytes(size_t count, const char* what) {
    if (count > rest_.size()) {
      Refuse("it is cut short or damaged: %d bytes are left for %s, not %d; %s", rest_.size(), what,
             count, kExportAgain);
    }
    return std::exchange(rest_, rest_.substr(count)).substr(0, count);
  }

  template <typename T>
  std::vector<T> Many(uint32_t count, const char* what) {
    const std::string_view bytes = Bytes(count * sizeof(T), what);
    std::vector<T> items(count);
    if (count > 0) std::memcpy(items.data(), bytes.data(), bytes.size());
    return items;
  }

  template <typename T>
  T One(const char* what) {
    return Many<T>(1, what)[0];
  }

 private:
  std::string_view rest_;
};

template <typename T>
const T& At(const std::vector<T>& items, size_t index, const char* what) {
  if (index < items.size()) return items[index];
  Refuse("it refers to %s %d, but there are %d; %s", what, index, items.size(), kExportAgain);
}

float CheckedLength(float length, const char* what) {
  if (std::isfinite(length) && length >= 0) return length;
  Refuse("its %s is %g; %s", what, length, kExportAgain);
}

Point3 PointOf(const Vertex& vertex) {
  const Point3 point{vertex[0], vertex[2], vertex[1]};
  if (!point.IsFinite()) Refuse("it has a vertex that is NaN or infinite; %s", kExportAgain);
  return point;
}

struct Tile {
  TileHeader header;
  std::vector<Vertex> vertices;
  std::vector<Polygon> polygons;
  std::vector<DetailMesh> detail_meshes;
  std::vector<Vertex> detail_vertices;
  std::vector<DetailTriangle> detail_triangles;
  std::vector<Connection> connections;
};

// Each tile follows its reference and its size. A 64-bit reference brings 4 bytes of padding with
// it, except on 32-bit processors.
std::string_view NextTileBytes(Reader& file) {
  for (const auto& [reference, padding] : {std::pair<size_t, size_t>{4, 0}, {8, 4}, {8, 0}}) {
    const size_t start = reference + sizeof(uint32_t) + padding;
    if (!file.rest().substr(std::min(start, file.rest().size())).starts_with(kTileMagic)) continue;
    file.Bytes(reference, "its reference");
    const auto size = file.One<uint32_t>("its size");
    file.Bytes(padding, "padding");
    return file.Bytes(size, "the tile");
  }
  Refuse("it is cut short or damaged: the magic number DNAV is missing; %s", kExportAgain);
}

Tile ParseTile(std::string_view bytes) {
  Reader reader(bytes);
  Tile tile{.header = reader.One<TileHeader>("its header")};
  const TileHeader& header = tile.header;
  if (header.version != kTileVersion)
    Refuse("its version is %d, but only Detour's version %d can be read", header.version,
           kTileVersion);
  tile.vertices = reader.Many<Vertex>(header.vertex_count, "its vertices");
  tile.polygons = reader.Many<Polygon>(header.polygon_count, "its polygons");

  // The links are the one part whose size depends on that of a reference.
  const size_t after_links =
      header.detail_mesh_count * sizeof(DetailMesh) + header.detail_vertex_count * sizeof(Vertex) +
      header.detail_triangle_count * sizeof(DetailTriangle) +
      header.tree_node_count * kTreeNodeBytes + header.connection_count * sizeof(Connection);
  const size_t links = reader.rest().size() - after_links;
  if (links != header.link_count * kLinkBytes32 && links != header.link_count * kLinkBytes64)
    Refuse("the counts in its header do not add up to its %d bytes; %s", bytes.size(),
           kExportAgain);
  reader.Bytes(links, "its links");
  tile.detail_meshes = reader.Many<DetailMesh>(header.detail_mesh_count, "its detail meshes");
  tile.detail_vertices = reader.Many<Vertex>(header.detail_vertex_count, "its detail vertices");
  tile.detail_triangles =
      reader.Many<DetailTriangle>(header.detail_triangle_count, "its detail triangles");
  reader.Bytes(header.tree_node_count * kTreeNodeBytes, "its bounding volume tree");
  tile.connections = reader.Many<Connection>(header.connection_count, "its off-mesh connections");
  return tile;
}

// Neighbouring tiles round their seam differently. This puts a vertex that is on it exactly there.
Point3 OnSeams(Point3 point, const SetHeader& set) {
  const auto snap = [](float& value, double origin, double size) {
    // In tiles. A cell is a hundred times as wide, or more.
    constexpr double kNear = 2e-5;
    const double tiles = (value - origin) / size;
    if (std::abs(tiles - std::round(tiles)) < kNear)
      value = static_cast<float>(origin + std::round(tiles) * size);
  };
  if (set.tile_count == 1) return point;
  snap(point.x, set.origin[0], set.tile_width);
  snap(point.y, set.origin[2], set.tile_depth);
  return point;
}

DetourPolygon PolygonOf(const Tile& tile, size_t index, const SetHeader& set) {
  const Polygon& source = tile.polygons[index];
  if (source.vertex_count < 3 || source.vertex_count > source.vertices.size())
    Refuse("it has %d corners, but must have from 3 to 6; %s", source.vertex_count, kExportAgain);
  DetourPolygon polygon{.flags = source.flags, .area = source.area()};
  for (size_t i = 0; i < source.vertex_count; ++i)
    polygon.corners.push_back(
        OnSeams(PointOf(At(tile.vertices, source.vertices[i], "vertex")), set));

  const DetailMesh& mesh = At(tile.detail_meshes, index, "detail mesh");
  std::vector<Point3> vertices = polygon.corners;
  for (size_t i = 0; i < mesh.vertex_count; ++i) {
    vertices.push_back(
        OnSeams(PointOf(At(tile.detail_vertices, mesh.first_vertex + i, "detail vertex")), set));
  }
  for (size_t i = 0; i < mesh.triangle_count; ++i) {
    const auto [a, b, c, edges] =
        At(tile.detail_triangles, mesh.first_triangle + i, "detail triangle");
    polygon.detail.push_back(
        {At(vertices, a, "corner"), At(vertices, b, "corner"), At(vertices, c, "corner")});
  }
  return polygon;
}

DetourConnection ConnectionOf(const Tile& tile, const Connection& source) {
  const Polygon& polygon = At(tile.polygons, source.polygon, "polygon");
  return {.start = PointOf(source.start),
          .end = PointOf(source.end),
          .radius = CheckedLength(source.radius, "radius"),
          .two_way = (source.flags & 1) != 0,
          .user_id = source.user_id,
          .flags = polygon.flags,
          .area = polygon.area()};
}

void AddTile(const Tile& tile, const SetHeader& header, DetourTileSet& set) {
  // Tiles agree on these, unless they come from different bakes.
  set.height = std::max(set.height, CheckedLength(tile.header.height, "walkableHeight"));
  set.radius = std::max(set.radius, CheckedLength(tile.header.radius, "walkableRadius"));
  set.climb = std::max(set.climb, CheckedLength(tile.header.climb, "walkableClimb"));
  size_t detail_triangles = 0;
  for (size_t i = 0; i < tile.polygons.size(); ++i) {
    if (!tile.polygons[i].is_ground()) continue;
    set.polygons.push_back(
        Within(absl::StrCat("polygon ", i), [&] { return PolygonOf(tile, i, header); }));
    detail_triangles += set.polygons.back().detail.size();
    if (detail_triangles > tile.detail_triangles.size())
      Refuse("its polygons share detail triangles; %s", kExportAgain);
  }
  for (size_t i = 0; i < tile.connections.size(); ++i) {
    set.connections.push_back(Within(absl::StrCat("off-mesh connection ", i),
                                     [&] { return ConnectionOf(tile, tile.connections[i]); }));
  }
}

}  // namespace

DetourTileSet ParseDetourTileSet(std::string_view bytes) {
  if (!bytes.starts_with(kSetMagic)) {
    Refuse(
        "it is %s; save the navigation mesh as a little-endian tile set (MSET), as RecastDemo does",
        bytes.starts_with(kTileCacheMagic)      ? "a Detour tile cache (TSET)"
        : bytes.starts_with(kTileMagic)         ? "a single Detour tile (DNAV)"
        : bytes.starts_with(kBigEndianSetMagic) ? "a big-endian Detour tile set"
                                                : "not a Detour tile set");
  }
  Reader file(bytes);
  const auto header = file.One<SetHeader>("its header");
  if (header.version != kSetVersion) {
    Refuse("it is a tile set of version %#x, but only RecastDemo's version %d can be read",
           header.version, kSetVersion);
  }
  if (!std::ranges::all_of(header.origin, [](float value) { return std::isfinite(value); }))
    Refuse("its origin is NaN or infinite; %s", kExportAgain);
  CheckedLength(header.tile_width, "tileWidth");
  CheckedLength(header.tile_depth, "tileHeight");

  DetourTileSet set{.tile_count = header.tile_count};
  std::set<std::array<int32_t, 3>> places;
  for (size_t i = 1; i <= set.tile_count; ++i) {
    Within(absl::StrFormat("tile %d of %d", i, set.tile_count), [&] {
      const Tile tile = ParseTile(NextTileBytes(file));
      if (!places.insert({tile.header.column, tile.header.row, tile.header.layer}).second) {
        Refuse("an earlier tile is at (%d, %d) on layer %d too; %s", tile.header.column,
               tile.header.row, tile.header.layer, kExportAgain);
      }
      AddTile(tile, header, set);
    });
  }
  if (!file.rest().empty()) {
    Refuse("%d bytes follow the %d tiles that its header counts; %s", file.rest().size(),
           set.tile_count, kExportAgain);
  }
  return set;
}

}  // namespace throng::maps
