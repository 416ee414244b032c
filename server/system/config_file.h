#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace throng::server {

struct ConfigEntry {
  std::string name;                 // With a dot after each table that it is in.
  std::vector<std::string> values;  // As they would be on a command line.
};

// Reads a TOML file. An error names the path and the place.
absl::StatusOr<std::vector<ConfigEntry>> ReadConfigFile(const std::string& path);

}  // namespace throng::server
