#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "throng/v1/scenario.pb.h"

namespace throng::maps {

struct ImportOptions {
  std::string file;
  std::vector<std::string> layers;  // Empty means those named like collision layers.
  std::vector<std::string> levels;  // Of an LDtk project. Empty means all that do not overlap.
  double scale = 1;
  bool smooth = false;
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

// A scenario file with one obstacle on each line.
std::string ScenarioText(const ImportedMap& map);

}  // namespace throng::maps
