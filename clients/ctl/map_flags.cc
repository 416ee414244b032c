#include "map_flags.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"

namespace throng::ctl {
namespace {

using proto::InRange;

std::pair<int, double> ParseAreaCost(const std::string& text) {
  const std::pair<std::string, std::string> parts = absl::StrSplit(text, absl::MaxSplits('=', 1));
  int id = 0;
  double cost = 0;
  if (!absl::SimpleAtoi(parts.first, &id) || id < 0 || id > 63)
    throw CLI::ValidationError("--area-cost", text + " is not ID=COST with an id from 0 to 63");
  if (!absl::SimpleAtod(parts.second, &cost) || !(cost >= 0.01 && cost <= 1e6))
    throw CLI::ValidationError("--area-cost",
                               text + " is not ID=COST with a cost from 0.01 to 1e6");
  return {id, cost};
}

std::vector<CLI::Option*> AddGeneralFlags(CLI::App& command, maps::ImportOptions& map) {
  return {
      command
          .add_option("--layer", map.layers,
                      "A layer that is solid, or an object of a 3D model; may be repeated "
                      "(default: layers named like collision, walls or obstacles, and tiles' "
                      "own shapes; all of a model)")
          ->allow_extra_args(false),
      command
          .add_option("--level", map.levels,
                      "An LDtk level or world; may be repeated (default: all)")
          ->allow_extra_args(false),
      command.add_option("--scale", map.scale, "Units for each pixel, cell or unit of the file")
          ->capture_default_str()
          ->check(InRange(1e-6, 1e5)),
      command.add_flag("--smooth", map.smooth, "Turn staircases of cells into slopes")};
}

std::vector<CLI::Option*> AddGroundFlags(CLI::App& command, maps::ImportOptions& map) {
  const auto number = [&](const char* name, std::optional<double>& value, const char* help,
                          double least, double most) {
    return command.add_option(name, value, help)->check(InRange(least, most));
  };
  const auto set_up = [&map](const std::string& axis) {
    map.up = axis == "z" ? maps::UpAxis::kZ : maps::UpAxis::kY;
  };
  const auto set_costs = [&map](const std::vector<std::string>& costs) {
    for (const std::string& text : costs) {
      const auto [id, cost] = ParseAreaCost(text);
      map.area_costs[id] = cost;
    }
  };
  return {
      command.add_option_function<std::string>("--up", set_up, "The model's up axis (default: y)")
          ->transform(CLI::IsMember({"y", "z"}, CLI::ignore_case)),
      command.add_flag("--mirror-x", map.mirror_x, "Negate x, to undo what Unity's exporters do"),
      number("--agent-height", map.agent_height,
             "The headroom that agents need (default: 2, or a tile set's own)", 1e-3, 1e5),
      number("--max-step", map.max_step,
             "The highest step (default: a quarter of the height, or a tile set's own)", 0, 1e5),
      number("--max-slope", map.max_slope, "The steepest floor, in degrees (default: 45)", 0, 85),
      number("--cell-size", map.cell_size,
             "The width of the voxels that a model is baked in (default: the height / 20)", 1e-6,
             1e5),
      command
          .add_option_function<std::vector<std::string>>(
              "--area-cost", set_costs,
              "The cost of a Detour area id; may be repeated (default: 1)")
          ->type_name("ID=COST")
          ->delimiter(',')
          ->allow_extra_args(false),
      number("--link-speed", map.link_speed,
             "The speed along Detour's off-mesh links (default: 1.75 heights a second)", 1e-3,
             1e9)};
}

}  // namespace

CLI::Option* AddMapFlags(CLI::App& command, const char* file, maps::ImportOptions& map) {
  CLI::Option* path =
      command
          .add_option(
              file, map.file,
              "A Tiled, LDtk, PNG or Moving AI map, an OBJ or glTF model, or a Detour tile set")
          ->type_name("FILE");
  for (CLI::Option* option : AddGeneralFlags(command, map)) option->needs(path)->group("Map");
  for (CLI::Option* option : AddGroundFlags(command, map))
    option->needs(path)->group("3D level (lengths are after --scale)");
  return path;
}

}  // namespace throng::ctl
