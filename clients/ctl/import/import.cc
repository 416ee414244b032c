#include "import/import.h"

#include <filesystem>

#include "import/ground/formats.h"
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

std::string BytesOf(const std::string& file) {
  std::error_code unknown;
  if (const uintmax_t size = std::filesystem::file_size(file, unknown);
      !unknown && size > kMostFileBytes) {
    Refuse("it has %d bytes, but a map has at most %d; save its layers compressed, or split it",
           size, kMostFileBytes);
  }
  std::string bytes = OrRefuse(proto::ReadFile(file));
  if (bytes.empty()) Refuse("it is empty; %s", kSaveAgain);
  return bytes;
}

Level ReadFlat(MapFormat format, const std::string& bytes, const ImportOptions& options) {
  RefuseGroundFlags(options);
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

template <typename Messages>
void AppendList(const char* name, const Messages& messages, std::string& text) {
  if (messages.empty()) return;
  absl::StrAppend(&text, ",\n \"", name, "\": [");
  for (const auto& message : messages)
    absl::StrAppend(&text, text.back() == '[' ? "\n  " : ",\n  ", proto::ToJson(message));
  text += ']';
}

}  // namespace

absl::StatusOr<ImportedMap> Import(const ImportOptions& options) {
  try {
    const std::string bytes = BytesOf(options.file);
    const std::optional<MapFormat> format = proto::MapFormatOf(options.file, bytes);
    if (!format) {
      Refuse(
          "it is no kind of map that can be imported; save it as a Tiled map (.tmx, .tmj), an LDtk "
          "project (.ldtk), an image (.png), a Moving AI map (.map), a 3D model (.obj, .gltf, "
          ".glb) or a Detour tile set");
    }
    if (HasGround(*format)) return ImportGround(*format, bytes, options);
    Level level = ReadFlat(*format, bytes, options);
    if (options.smooth) SmoothStaircases(level);
    return BuildScenario(std::move(level), options.scale);
  } catch (const Refusal& refusal) {
    return absl::InvalidArgumentError(absl::StrCat(options.file, ": ", refusal.what()));
  }
}

std::string ScenarioText(const ImportedMap& map) {
  std::string text = "{\"world\": " + proto::ToJson(map.scenario.world(), proto::Zeros::kLeftOut);
  AppendList("obstacles", map.scenario.obstacles(), text);
  AppendList("areas", map.scenario.areas(), text);
  AppendList("links", map.scenario.links(), text);
  AppendList("ground", map.scenario.ground(), text);
  return text + "}\n";
}

}  // namespace throng::maps
