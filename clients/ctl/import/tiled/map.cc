// Walks the layers of a Tiled map, and gathers what is solid in them.

#include <filesystem>
#include <map>
#include <set>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "import/level.h"
#include "import/name_choice.h"
#include "import/polygon_union.h"
#include "import/refusal.h"
#include "import/tiled/file.h"
#include "import/tiled/tilesets.h"
#include "throng/proto/files.h"

namespace throng::maps {
namespace tiled {
namespace {

// Tiles' polygons are merged in squares of this many tiles, so that none grows with the map.
constexpr double kMergedTiles = 32;
// Of tiles' shapes before they are merged. A few kilobytes of zlib could otherwise ask for any
// number.
constexpr size_t kMostTilePoints = 16'000'000;
constexpr int kDeepestGroup = 100;

struct Layer {
  const Json* json;
  Point offset;  // On the ground, with those of its groups.
  bool solid;
};

// A rectangle of a layer's tiles: all of them, or in an infinite map, a chunk.
struct Part {
  Rectangle cells() const { return {low, low + size}; }

  const Json* json;
  Point low;
  Point size;
};

// A tile's own shapes on the ground, from the corner of its cell.
struct Footprint {
  std::vector<Shape> shapes;
  bool fills_cell = false;
};

struct Template {
  Json json;
  Tilesets tilesets;
};

// Where a tile object's position lies in its picture, from (0, 0) at the top left to (1, 1).
Point AlignmentOf(const Tileset& tileset, const Projection& projection) {
  const std::string& name = tileset.object_alignment;
  if (name.empty() || name == "unspecified") return {projection.isometric ? 0.5 : 0, 1};
  const auto between = [&](const char* low, const char* high) {
    return absl::StrContains(name, low) ? 0 : absl::StrContains(name, high) ? 1 : 0.5;
  };
  return {between("left", "right"), between("top", "bottom")};
}

Projection ProjectionOf(const Json& map) {
  if (const std::string& type = TextOf(map, "type"); !type.empty() && type != "map")
    Refuse("it is a %s, not a map; give the .tmx or .tmj file", Name(type));
  const std::string& orientation = TextOf(map, "orientation");
  if (orientation != "orthogonal" && orientation != "isometric" && !orientation.empty()) {
    Refuse(
        "its orientation is %s, but only orthogonal and isometric maps are read; draw its walls "
        "in an orthogonal map, or export them as a PNG image",
        Name(orientation));
  }
  return {orientation == "isometric", SizeOf(map, "tilewidth", "tileheight")};
}

[[noreturn]] void RefuseImageLayer(const std::string& name) {
  Refuse("layer %s is an image; import its PNG file instead of the map", Name(name));
}

// Joins the polygons of one object, so that as far as can be, it is one obstacle with its own id.
std::vector<Shape> Joined(std::vector<Shape> shapes) {
  const auto is_line = [](const Shape& shape) { return shape.kind == Shape::Kind::kPolyline; };
  if (shapes.size() < 2 || std::ranges::any_of(shapes, is_line)) return shapes;
  std::vector<Ring> rings;
  rings.reserve(shapes.size());
  for (const Shape& shape : shapes) rings.push_back(shape.points);
  std::vector<Shape> joined = Union(rings);
  return joined.size() == 1 ? joined : shapes;
}

class MapReader {
 public:
  MapReader(const Json& map, const ImportOptions& options)
      : map_(map), path_(options.file), choice_(options.layers, "--layer", "layers") {}

  Level Read() {
    Flatten(map_, {}, false, 0);
    choice_.CheckAllFound();
    for (const Json& reference : ListOf(map_, "tilesets")) tilesets_.Add(reference, path_);
    const Rectangle cells = CellsOfMap();
    if (!cells.empty()) level_.extent = {cells.low * cell_, cells.high * cell_};
    for (const Layer& layer : layers_) {
      Within("layer " + Name(TextOf(*layer.json, "name")), [&] {
        for (const Part& part : PartsOf(layer)) ReadTiles(layer, part, cells);
        for (const Json& object : ListOf(*layer.json, "objects")) ReadObject(layer, object);
      });
    }
    if (choice_.chosen().empty() && !used_tile_shapes_) RefuseForLackOfAnythingSolid();
    for (auto& [offset, grid] : grids_) level_.grids.push_back(std::move(grid));
    for (const auto& [square, rings] : tile_polygons_)
      std::ranges::move(Union(rings), std::back_inserter(level_.shapes));
    Describe(cells);
    return std::move(level_);
  }

 private:
  // Tilesets and templates.
  std::vector<std::string> MissingFiles() const {
    std::set<std::string> names = missing_templates_;
    names.insert(tilesets_.missing().begin(), tilesets_.missing().end());
    for (const auto& [name, base] : templates_)
      names.insert(base.tilesets.missing().begin(), base.tilesets.missing().end());
    return {names.begin(), names.end()};
  }

  [[noreturn]] void RefuseForLackOfAnythingSolid() const {
    if (!solid_image_.empty()) RefuseImageLayer(solid_image_);
    if (const std::vector<std::string> missing = MissingFiles(); !missing.empty()) {
      Within("it lacks " + Names(missing) + ", which may have its collision shapes; without those",
             [&] { choice_.RefuseForLackOfCollisionLayer(); });
    }
    choice_.RefuseForLackOfCollisionLayer();
  }

  void Flatten(const Json& group, Point offset, bool solid, int depth) {
    if (depth > kDeepestGroup) Refuse("its groups are nested over %d deep", kDeepestGroup);
    for (const Json& json : ListOf(group, "layers")) {
      if (TextOf(json, "type") == "imagelayer") {
        if (choice_.Wants(TextOf(json, "name"))) RefuseImageLayer(TextOf(json, "name"));
        if (SoundsSolid(TextOf(json, "name"))) solid_image_ = TextOf(json, "name");
        continue;
      }
      const Point own{NumberOf(json, "offsetx", 0), NumberOf(json, "offsety", 0)};
      const Layer layer{&json, offset + projection_.ToGround(own),
                        choice_.WantsLayer(TextOf(json, "name")) || solid};
      layers_.push_back(layer);
      Flatten(json, layer.offset, layer.solid, depth + 1);
    }
  }

  std::vector<Part> PartsOf(const Layer& layer) const {
    std::vector<Part> parts;
    const auto add = [&](const Json& json, bool placed) {
      const auto whole = [&](const char* name) { return static_cast<double>(WholeOf(json, name)); };
      parts.push_back({&json,
                       placed ? Point{whole("x"), whole("y")} : Point{},
                       {whole("width"), whole("height")}});
    };
    if (TextOf(*layer.json, "type") != "tilelayer") return parts;
    if (!infinite_) add(*layer.json, false);
    for (const Json& chunk : ListOf(*layer.json, "chunks")) add(chunk, true);
    return parts;
  }

  // An infinite map ends where its chunks do.
  Rectangle CellsOfMap() const {
    Rectangle cells;
    if (!infinite_) {
      CheckGridSize(WholeOf(map_, "width"), WholeOf(map_, "height"), "tiles");
      return {{}, SizeOf(map_, "width", "height")};
    }
    for (const Layer& layer : layers_) {
      for (const Part& part : PartsOf(layer)) cells.Include(part.cells());
    }
    const Point size = cells.high - cells.low;
    if (!cells.empty()) CheckGridSize(std::llround(size.x), std::llround(size.y), "tiles");
    return cells;
  }

  void ReadTiles(const Layer& layer, const Part& part, const Rectangle& cells) {
    const Point size = cells.high - cells.low;
    if (!infinite_ && part.size != size) {
      Refuse("it is %g by %g tiles, but the map is %g by %g; %s", part.size.x, part.size.y, size.x,
             size.y, kSaveAgain);
    }
    const int64_t columns = std::llround(part.size.x);
    const std::vector<uint32_t> tiles =
        TilesOf(*layer.json, *part.json, columns, std::llround(part.size.y));
    if (infinite_) {
      level_.extent.Include(
          {layer.offset + part.low * cell_, layer.offset + part.cells().high * cell_});
    }
    if (!layer.solid && (choice_.given() || !tilesets_.have_shapes())) return;

    // Layers that lie exactly on each other share a grid. A solid layer gets one even if it is
    // empty, for the game to fill.
    Grid* grid = nullptr;
    const auto make_grid = [&] {
      grid = &grids_
                  .try_emplace(layer.offset, layer.offset + cells.low * cell_, cell_,
                               std::llround(size.x), std::llround(size.y), "tiles")
                  .first->second;
    };
    if (layer.solid) make_grid();
    for (int64_t i = 0; i < std::ssize(tiles); ++i) {
      if ((tiles[i] & kTileBits) == 0) continue;
      const auto [row, column] = std::div(i, columns);
      const Point cell = part.low + Point{static_cast<double>(column), static_cast<double>(row)};
      const Footprint& footprint = FootprintOf(tiles[i]);
      used_tile_shapes_ |= !footprint.shapes.empty();
      if (footprint.fills_cell || (layer.solid && footprint.shapes.empty())) {
        if (grid == nullptr) make_grid();
        grid->MakeSolid(static_cast<int64_t>(cell.x - cells.low.x),
                        static_cast<int64_t>(cell.y - cells.low.y));
      } else {
        AddTileShapes(footprint, layer.offset, cell);
      }
    }
  }

  const Footprint& FootprintOf(uint32_t global_id) {
    const auto [known, added] = footprints_.try_emplace(global_id);
    Footprint& footprint = known->second;
    if (!added) return footprint;
    const TileUse tile = tilesets_.Find(global_id);
    if (!tile.has_shapes()) return footprint;
    const Point anchor{projection_.isometric ? -projection_.tile.x / 2 : 0, projection_.tile.y};
    footprint.shapes =
        tile.ShapesAt(anchor, tile.tileset().fits_grid ? projection_.tile : tile.size());
    for (Shape& shape : footprint.shapes) MoveToGround(shape, {});
    footprint.fills_cell = footprint.shapes.size() == 1 && IsCell(footprint.shapes[0]);
    return footprint;
  }

  bool IsCell(const Shape& shape) const {
    constexpr double kTolerance = 1e-3;  // Of a cell.
    const auto within = [&](Point point) {
      const Point from_middle = point / cell_ - Point{0.5, 0.5};
      return std::max(std::abs(from_middle.x), std::abs(from_middle.y)) < 0.5 + kTolerance;
    };
    return shape.kind == Shape::Kind::kPolygon && std::ranges::all_of(shape.points, within) &&
           std::abs(SignedArea(shape.points)) > (1 - kTolerance) * cell_.x * cell_.y;
  }

  void AddTileShapes(const Footprint& footprint, Point offset, Point cell) {
    for (Shape shape : footprint.shapes) {
      tile_points_ += shape.points.size();
      if (tile_points_ > kMostTilePoints) {
        Refuse("its tiles' collision shapes have over %d points; use a collision layer and --layer",
               kMostTilePoints);
      }
      for (Point& point : shape.points) point = point + offset + cell * cell_;
      if (shape.kind == Shape::Kind::kPolygon) {
        const Point square{std::floor(cell.x / kMergedTiles), std::floor(cell.y / kMergedTiles)};
        tile_polygons_[square].push_back(std::move(shape.points));
      } else {
        level_.shapes.push_back(std::move(shape));
      }
    }
  }

  void MoveToGround(Shape& shape, Point offset) const {
    for (Point& point : shape.points) point = projection_.ToGround(point) + offset;
  }

  void ReadObject(const Layer& layer, const Json& json) {
    if (!layer.solid && choice_.given()) return;
    const Template& base = TemplateOf(TextOf(json, "template"), layer.solid);
    const Object object{json, FieldOf(base.json, "object")};
    std::vector<Shape> shapes;
    if (object.Has("gid")) {
      const auto global_id = static_cast<uint32_t>(WholeOf(object.SourceOf("gid"), "gid"));
      const TileUse tile = (json.contains("gid") ? tilesets_ : base.tilesets).Find(global_id);
      used_tile_shapes_ |= tile.has_shapes();
      if (layer.solid || tile.has_shapes()) shapes = Joined(ShapesOf(object, tile));
    } else if (layer.solid) {
      if (std::optional<Shape> shape = OutlineOf(object, projection_)) shapes = {*std::move(shape)};
    }
    if (shapes.size() > 1 && !TextOf(json, "name").empty())
      split_objects_.push_back(TextOf(json, "name"));
    for (Shape& shape : shapes) {
      MoveToGround(shape, layer.offset);
      shape.object_id = static_cast<uint32_t>(WholeOf(json, "id", 0));
      if (infinite_) {
        for (const Point point : shape.points) level_.extent.Include(point);
      }
      level_.shapes.push_back(std::move(shape));
    }
  }

  std::vector<Shape> ShapesOf(const Object& object, const TileUse& tile) const {
    const Point size = object.size() != Point{} ? object.size() : tile.size();
    const Point top_left =
        projection_.ToScreen(object.position()) - size * AlignmentOf(tile.tileset(), projection_);
    std::vector<Shape> shapes = tile.ShapesAt(top_left + Point{0, size.y}, size);
    for (Shape& shape : shapes) {
      for (Point& point : shape.points) point = object.Rotated(point, projection_);
    }
    return shapes;
  }

  // An object without one gets an empty one.
  const Template& TemplateOf(const std::string& name, bool needed) {
    const std::string file = PathBeside(path_, name);
    if (std::error_code ignored;
        !name.empty() && !std::filesystem::is_regular_file(file, ignored)) {
      if (needed)
        Refuse("the template %s is missing; put it back, or detach its objects in Tiled",
               Name(name));
      missing_templates_.insert(name);
      return TemplateOf("", false);
    }
    const auto [known, added] = templates_.try_emplace(name);
    Template& base = known->second;
    if (!added || name.empty()) return base;
    Within("template " + Name(name), [&] {
      base.json = Parse(OrRefuse(proto::ReadTextFile(file)));
      if (base.json.contains("tileset")) base.tilesets.Add(FieldOf(base.json, "tileset"), file);
    });
    return base;
  }

  void Describe(const Rectangle& cells) {
    if (level_.extent.empty())
      Refuse("it is infinite and empty, so it has no size; draw its ground");
    const Point size = cells.empty() ? Point{} : cells.high - cells.low;
    std::vector<std::string> sources;
    if (!choice_.chosen().empty()) sources.push_back(Names(choice_.chosen()));
    if (used_tile_shapes_) sources.emplace_back("its tiles' own shapes");
    level_.cell_size = std::min(cell_.x, cell_.y);
    level_.description =
        absl::StrFormat("%s Tiled map of %g by %g tiles of %g by %g pixels, solid in %s",
                        projection_.isometric ? "an isometric" : "a", size.x, size.y, cell_.x,
                        cell_.y, absl::StrJoin(sources, " and "));
    if (const std::vector<std::string> missing = MissingFiles(); !missing.empty()) {
      level_.warnings.push_back(
          "these files are missing, so collision shapes may be left out or misplaced: " +
          Names(missing));
    }
    if (!split_objects_.empty()) {
      level_.warnings.push_back(
          "these objects have separate shapes, and only the first of each has its id: " +
          Names(split_objects_));
    }
  }

  const Json& map_;
  const std::string path_;
  const Projection projection_ = ProjectionOf(map_);
  const Point cell_ = projection_.cell_size();
  const bool infinite_ = NumberOf(map_, "infinite", 0) != 0;
  NameChoice choice_;
  std::vector<Layer> layers_;
  Tilesets tilesets_;
  std::map<std::string, Template> templates_;
  std::set<std::string> missing_templates_;
  std::string solid_image_;                 // The name of an image layer that sounds solid.
  std::vector<std::string> split_objects_;  // Those with names, which a game may look for.
  absl::flat_hash_map<uint32_t, Footprint> footprints_;

  Level level_;
  std::map<Point, Grid> grids_;  // By offset.
  std::map<Point, std::vector<Ring>> tile_polygons_;
  size_t tile_points_ = 0;
  bool used_tile_shapes_ = false;
};

}  // namespace
}  // namespace tiled

Level ReadTiled(std::string_view text, const ImportOptions& options) {
  return tiled::MapReader(tiled::Parse(text), options).Read();
}

}  // namespace throng::maps
