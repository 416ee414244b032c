#include "import/import.h"

#include <filesystem>

#include "import/refusal.h"
#include "import/scenario_builder.h"
#include "import/smoothing.h"
#include "throng/proto/files.h"
#include "throng/proto/json.h"
#include "throng/proto/map_format.h"

namespace throng::maps {
namespace {

using proto::MapFormat;

constexpr uintmax_t kMostFileBytes = 512 << 20;

Level Read(const ImportOptions& options) {
  std::error_code unknown;
  if (const uintmax_t size = std::filesystem::file_size(options.file, unknown);
      !unknown && size > kMostFileBytes) {
    Refuse("it has %d bytes, but a map has at most %d; save its layers compressed, or split it",
           size, kMostFileBytes);
  }
  const std::string bytes = OrRefuse(proto::ReadFile(options.file));
  if (bytes.empty()) Refuse("it is empty; %s", kSaveAgain);
  const std::optional<MapFormat> format = proto::MapFormatOf(options.file, bytes);
  if (!format) {
    Refuse(
        "it is no kind of map that can be imported; save it as a Tiled map (.tmx, .tmj), an LDtk "
        "project (.ldtk), an image (.png) or a Moving AI map (.map)");
  }
  if (!options.levels.empty() && format != MapFormat::kLdtk)
    Refuse("only an LDtk project has levels; leave out --level");
  if (!options.layers.empty() && format != MapFormat::kLdtk && format != MapFormat::kTiled)
    Refuse("this kind of map has no layers; leave out --layer");
  if (format == MapFormat::kPng) return ReadPng(bytes);
  std::string buffer;
  const std::string_view text = OrRefuse(proto::AsUtf8(bytes, buffer));
  if (format == MapFormat::kMovingAi) return ReadMovingAi(text);
  return format == MapFormat::kTiled ? ReadTiled(text, options) : ReadLdtk(text, options);
}

}  // namespace

absl::StatusOr<ImportedMap> Import(const ImportOptions& options) {
  try {
    Level level = Read(options);
    if (options.smooth) SmoothStaircases(level);
    return BuildScenario(std::move(level), options.scale);
  } catch (const Refusal& refusal) {
    return absl::InvalidArgumentError(absl::StrCat(options.file, ": ", refusal.what()));
  }
}

std::string ScenarioText(const ImportedMap& map) {
  std::string text = "{\"world\": " + proto::ToJson(map.scenario.world(), proto::Zeros::kLeftOut) +
                     ",\n \"obstacles\": [";
  for (const v1::Obstacle& obstacle : map.scenario.obstacles())
    absl::StrAppend(&text, text.back() == '[' ? "\n  " : ",\n  ", proto::ToJson(obstacle));
  return text + "]}\n";
}

}  // namespace throng::maps
