#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "throng/v1/scenario.pb.h"

namespace throng::maps {

enum class UpAxis : uint8_t { kY, kZ };

struct ImportOptions {
  std::string file;
  std::vector<std::string> layers;  // Empty means collision layers, or all of a model.
  std::vector<std::string> levels;  // Of an LDtk project. Empty means all that do not overlap.
  double scale = 1;
  bool smooth = false;

  // For 3D levels, with the defaults in docs/maps.md. Lengths are the world's, not the file's.
  std::optional<UpAxis> up;
  bool mirror_x = false;
  std::optional<double> agent_height;
  std::optional<double> max_step;
  std::optional<double> max_slope;  // In degrees.
  std::optional<double> cell_size;
  std::map<int, double> area_costs;  // By Detour's area id.
  std::optional<double> link_speed;
};

struct ImportedMap {
  v1::Scenario scenario;
  v1::Rectangle extent;
  float cell_size = 1;  // The shorter side of a tile or a pixel, which hints at the size of a unit.
  std::string summary;
  std::vector<std::string> warnings;
};

// docs/maps.md has the rules. Every failure is INVALID_ARGUMENT, and starts with the file's path.
absl::StatusOr<ImportedMap> Import(const ImportOptions& options);

// A scenario file with one obstacle, area, link or piece of ground on each line.
std::string ScenarioText(const ImportedMap& map);

}  // namespace throng::maps
