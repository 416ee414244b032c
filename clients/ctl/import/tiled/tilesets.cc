#include "import/tiled/tilesets.h"

#include <filesystem>

#include "absl/strings/numbers.h"
#include "import/refusal.h"
#include "import/tiled/file.h"
#include "throng/proto/files.h"

namespace throng::maps::tiled {
namespace {

// The diagonal flip comes first.
constexpr uint32_t kFlippedDiagonally = 1U << 29;
constexpr uint32_t kFlippedVertically = 1U << 30;
constexpr uint32_t kFlippedHorizontally = 1U << 31;

Tileset::Tile TileOf(const Json& json, Point usual_size, const Projection& grid) {
  // A tile of a collection has a picture of its own, or a part of one.
  const auto side = [&](const char* of_part, const char* of_picture, double usual) {
    const double length = NumberOf(json, of_part, NumberOf(json, of_picture, 0));
    return length > 0 ? length : usual;
  };
  Tileset::Tile tile{
      {side("width", "imagewidth", usual_size.x), side("height", "imageheight", usual_size.y)}};
  // An isometric tile's shapes lie on the diamond at the bottom of its picture.
  const Point origin = grid.isometric ? Point{grid.tile.x / 2, tile.size.y - grid.tile.y} : Point{};
  for (const Json& object : ListOf(FieldOf(json, "objectgroup"), "objects")) {
    std::optional<Shape> shape = OutlineOf({object, Json()}, grid);
    if (!shape) continue;
    for (Point& point : shape->points) point = point + origin;
    tile.shapes.push_back(*std::move(shape));
  }
  return tile;
}

Tileset TilesetOf(const Json& json) {
  const Json& offset = FieldOf(json, "tileoffset");
  Tileset tileset{.tile_size = {std::max(NumberOf(json, "tilewidth", 1), 1.0),
                                std::max(NumberOf(json, "tileheight", 1), 1.0)},
                  .offset = {NumberOf(offset, "x", 0), NumberOf(offset, "y", 0)},
                  .fits_grid = TextOf(json, "tilerendersize") == "grid",
                  .keeps_aspect = TextOf(json, "fillmode") == "preserve-aspect-fit",
                  .object_alignment = TextOf(json, "objectalignment")};
  Projection grid;
  if (const Json& given = FieldOf(json, "grid"); TextOf(given, "orientation") == "isometric")
    grid = {true, SizeOf(given, "width", "height")};
  for (const auto& entry : ListOf(json, "tiles").items()) {
    // Before Tiled 1.2, JSON had them by id.
    uint32_t key = 0;
    if (!absl::SimpleAtoi(entry.key(), &key))
      Refuse("%s is no tile; %s", Name(entry.key()), kSaveAgain);
    tileset.tiles[WholeOf(entry.value(), "id", key)] =
        TileOf(entry.value(), tileset.tile_size, grid);
  }
  return tileset;
}

}  // namespace

TileUse::TileUse(const Tileset& tileset, uint32_t index, uint32_t global_id)
    : tileset_(tileset), global_id_(global_id) {
  const auto found = tileset.tiles.find(index);
  tile_ = found != tileset.tiles.end() ? &found->second : nullptr;
}

std::vector<Shape> TileUse::ShapesAt(Point anchor, Point drawn_size) const {
  Point scale = drawn_size / size();
  if (tileset_.keeps_aspect) scale = Point{1, 1} * std::min(scale.x, scale.y);
  const bool transposed = (global_id_ & kFlippedDiagonally) != 0;
  if (transposed) std::swap(drawn_size.x, drawn_size.y);
  const Point center = anchor + drawn_size * Point{0.5, -0.5} + tileset_.offset * scale;
  const Point mirror{(global_id_ & kFlippedHorizontally) != 0 ? -1.0 : 1.0,
                     (global_id_ & kFlippedVertically) != 0 ? -1.0 : 1.0};
  std::vector<Shape> shapes =
      has_shapes() ? tile_->shapes : std::vector{Shape{.points = Rectangle{{}, size()}.corners()}};
  for (Shape& shape : shapes) {
    for (Point& point : shape.points) {
      Point arm = (point - size() * 0.5) * scale;
      if (transposed) std::swap(arm.x, arm.y);
      point = center + arm * mirror;
    }
  }
  return shapes;
}

void Tilesets::Add(const Json& reference, const std::string& path) {
  Tileset& tileset = by_first_id_[WholeOf(reference, "firstgid", 1)];
  const std::string& source = TextOf(reference, "source");
  const std::string file = PathBeside(path, source);
  if (std::error_code ignored; !source.empty() && !std::filesystem::is_regular_file(file, ignored))
    return missing_.push_back(source);
  tileset = Within("tileset " + Name(source.empty() ? TextOf(reference, "name") : source), [&] {
    return source.empty() ? TilesetOf(reference)
                          : TilesetOf(Parse(OrRefuse(proto::ReadTextFile(file))));
  });
  for (const auto& [index, tile] : tileset.tiles) have_shapes_ |= !tile.shapes.empty();
}

TileUse Tilesets::Find(uint32_t global_id) const {
  const auto& [first_id, tileset] = *std::prev(by_first_id_.upper_bound(global_id & kTileBits));
  return {tileset, (global_id & kTileBits) - first_id, global_id};
}

}  // namespace throng::maps::tiled
