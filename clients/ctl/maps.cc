#include <cstdio>
#include <filesystem>

#include "absl/strings/str_format.h"
#include "commands.h"
#include "throng/proto/errors.h"
#include "throng/proto/files.h"

namespace throng::ctl {

absl::StatusOr<maps::ImportedMap> ImportAloud(const maps::ImportOptions& options) {
  absl::StatusOr<maps::ImportedMap> map = maps::Import(options);
  if (!map.ok()) return map;
  absl::FPrintF(stderr, "throngctl: %s is %s\n", options.file, map->summary);
  for (const std::string& warning : map->warnings) PrintWarning(warning);
  return map;
}

absl::Status WriteScenarioOf(const maps::ImportOptions& options, const std::string& output) {
  if (std::error_code ignored; std::filesystem::equivalent(options.file, output, ignored))
    return absl::InvalidArgumentError(output + " is the map itself, so it would be overwritten");
  const absl::StatusOr<maps::ImportedMap> map = ImportAloud(options);
  THRONG_RETURN_IF_ERROR(map.status());
  const std::string text = maps::ScenarioText(*map);
  if (!output.empty()) return proto::WriteFile(output, text);
  const bool written =
      std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
  return written ? absl::OkStatus() : proto::FileError("write", "the scenario");
}

}  // namespace throng::ctl
