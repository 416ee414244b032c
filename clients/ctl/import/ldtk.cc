// Projects of the LDtk editor, as https://ldtk.io/json describes them.

#include "import/document.h"
#include "import/level.h"
#include "import/name_choice.h"
#include "import/polygon_union.h"
#include "import/refusal.h"
#include "throng/proto/files.h"

namespace throng::maps {
namespace {

// In pixels. A linear layout stores no places, and the editor shows its levels this far apart.
constexpr double kLinearSpacing = 48;

struct Room {
  const Json* json;
  std::string name;
  Rectangle place;
  size_t world;
  int64_t depth;
};

// Those that --level names, alone or by their world; or else all.
std::vector<Room> RoomsOf(const Json& project, NameChoice& choice) {
  std::vector<const Json*> worlds;
  for (const Json& world : ListOf(project, "worlds")) worlds.push_back(&world);
  if (worlds.empty()) worlds.push_back(&project);
  std::vector<Room> rooms;
  for (size_t i = 0; i < worlds.size(); ++i) {
    const Json& world = *worlds[i];
    const bool whole =
        (&world != &project && choice.Wants(TextOf(world, "identifier"))) || !choice.given();
    const std::string& layout = TextOf(world, "worldLayout");
    Point next_in_line;
    for (const Json& level : ListOf(world, "levels")) {
      const std::string& name = TextOf(level, "identifier");
      const Point size =
          Within("level " + Name(name), [&] { return SizeOf(level, "pxWid", "pxHei"); });
      const Point low = layout.starts_with("Linear")
                            ? next_in_line
                            : Point{NumberOf(level, "worldX", 0), NumberOf(level, "worldY", 0)};
      next_in_line = low + (layout == "LinearVertical" ? Point{0, size.y + kLinearSpacing}
                                                       : Point{size.x + kLinearSpacing, 0});
      if (choice.Wants(name) || whole)
        rooms.push_back({&level, name, {low, low + size}, i, WholeOf(level, "worldDepth", 0)});
    }
  }
  choice.CheckAllFound();
  if (rooms.empty()) Refuse("it has no levels; give the project's .ldtk file");
  return rooms;
}

// A map is one plane. So of several worlds it takes the first, and of levels that lie above each
// other, the one nearest to depth 0. Returns the names of the rest.
std::vector<std::string> KeepOnePlane(std::vector<Room>& rooms) {
  const size_t world = rooms[0].world;
  std::ranges::stable_sort(rooms, {}, [](const Room& room) { return std::abs(room.depth); });
  std::vector<Room> kept;
  std::vector<std::string> left_out;
  for (const Room& room : rooms) {
    const auto hides_it = [&](const Room& other) {
      return other.depth != room.depth && other.place.Overlaps(room.place);
    };
    if (room.world != world || std::ranges::any_of(kept, hides_it)) {
      left_out.push_back(room.name);
    } else {
      kept.push_back(room);
    }
  }
  rooms = std::move(kept);
  return left_out;
}

// A level's last cells may stick out of it. One that reaches into another level is no part of the
// grid: what is left of it in its own goes into `clipped`.
Grid GridOf(const Json& layer, const Room& room, std::span<const Room> rooms,
            std::vector<Shape>& clipped) {
  const Point offset{NumberOf(layer, "__pxTotalOffsetX", 0),
                     NumberOf(layer, "__pxTotalOffsetY", 0)};
  Grid grid(room.place.low + offset, SizeOf(layer, "__gridSize", "__gridSize"),
            WholeOf(layer, "__cWid"), WholeOf(layer, "__cHei"), "cells");
  const Json& values = ListOf(layer, "intGridCsv");
  if (std::ssize(values) != int64_t{grid.columns()} * grid.rows()) {
    Refuse(
        "intGridCsv has %d values, but %d by %d cells need %d; save it again with LDtk 1.0 or "
        "later",
        values.size(), grid.columns(), grid.rows(), grid.columns() * grid.rows());
  }
  int cell = 0;
  for (const Json& value : values) {
    if (!value.is_number()) Refuse("intGridCsv[%d] is not a number; %s", cell, kSaveAgain);
    const auto [row, column] = std::div(cell++, grid.columns());
    if (value.get<double>() == 0) continue;
    const Rectangle whole{grid.CornerOf(column, row), grid.CornerOf(column + 1, row + 1)};
    const Rectangle own{
        {std::max(whole.low.x, room.place.low.x), std::max(whole.low.y, room.place.low.y)},
        {std::min(whole.high.x, room.place.high.x), std::min(whole.high.y, room.place.high.y)}};
    const auto is_entered = [&](const Room& other) {
      return &other != &room && other.place.Overlaps(whole);
    };
    if ((own.low == whole.low && own.high == whole.high) ||
        std::ranges::none_of(rooms, is_entered)) {
      grid.MakeSolid(column, row);
    } else if (room.place.Overlaps(whole)) {
      clipped.push_back({.points = own.corners()});
    }
  }
  return grid;
}

void ReadRoom(const Room& room, std::span<const Room> rooms, const std::string& project_path,
              NameChoice& layers, Level& level) {
  Json separate;
  if (const std::string& name = TextOf(*room.json, "externalRelPath");
      FieldOf(*room.json, "layerInstances").is_null() && !name.empty()) {
    const absl::StatusOr<std::string> text = proto::ReadTextFile(PathBeside(project_path, name));
    if (!text.ok()) {
      Refuse("%s; keep the folder of levels beside the project",
             absl::Utf8SafeCHexEscape(text.status().message()));
    }
    separate = Within(Name(name), [&] { return ParseJson(*text); });
  }
  for (const Json& layer : ListOf(separate.is_null() ? *room.json : separate, "layerInstances")) {
    const std::string& name = TextOf(layer, "__identifier");
    if (TextOf(layer, "__type") != "IntGrid" || !layers.WantsLayer(name)) continue;
    level.grids.push_back(
        Within("layer " + Name(name), [&] { return GridOf(layer, room, rooms, level.shapes); }));
  }
}

}  // namespace

Level ReadLdtk(std::string_view text, const ImportOptions& options) {
  const Json project = ParseJson(text);
  NameChoice levels(options.levels, "--level", "worlds and levels");
  std::vector<Room> rooms;
  if (FieldOf(project, "layerInstances").is_null()) {
    rooms = RoomsOf(project, levels);
  } else {
    // One level's own file.
    const Point low{NumberOf(project, "worldX", 0), NumberOf(project, "worldY", 0)};
    rooms.push_back(
        {&project, TextOf(project, "identifier"), {low, low + SizeOf(project, "pxWid", "pxHei")}});
    levels.Wants(rooms[0].name);
    levels.CheckAllFound();
  }

  Level level;
  if (const std::vector<std::string> left_out = KeepOnePlane(rooms); !left_out.empty()) {
    level.warnings.push_back(absl::StrFormat(
        "levels in other worlds, or above or below others, are left out: %s; --level NAME chooses",
        Names(left_out)));
  }
  NameChoice layers(options.layers, "--layer", "IntGrid layers");
  std::vector<Rectangle> places;
  for (const Room& room : rooms) {
    Within("level " + Name(room.name), [&] { ReadRoom(room, rooms, options.file, layers, level); });
    places.push_back(room.place);
    level.extent.Include(room.place);
  }
  layers.CheckAllFound();
  if (level.grids.empty()) layers.RefuseForLackOfCollisionLayer();
  std::ranges::move(Uncovered(level.extent, places), std::back_inserter(level.shapes));
  level.cell_size = level.grids[0].cell_size.x;
  level.description = absl::StrFormat("an LDtk project of %d level%s, solid in %s", rooms.size(),
                                      rooms.size() == 1 ? "" : "s", Names(layers.chosen()));
  return level;
}

}  // namespace throng::maps
