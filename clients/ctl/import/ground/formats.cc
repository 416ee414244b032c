// Tells the kinds of 3D level apart, and which flags each takes.

#include "import/ground/formats.h"

#include <filesystem>

#include "absl/strings/ascii.h"
#include "import/ground/bake.h"
#include "import/ground/detour.h"
#include "import/ground/detour_file.h"
#include "import/refusal.h"
#include "re2/re2.h"
#include "throng/proto/files.h"

namespace throng::maps {
namespace {

enum class Format : uint8_t { kObj, kGltf, kDetour };

// Goes by what the file holds, and failing that by the end of its name.
std::optional<Format> FormatOf(const std::string& path, std::string_view bytes) {
  if (LooksLikeDetour(bytes)) return Format::kDetour;
  if (bytes.starts_with("glTF")) return Format::kGltf;
  std::string buffer;
  const std::string_view utf8 = proto::AsUtf8(bytes, buffer).value_or("");
  const re2::StringPiece text(utf8.data(), utf8.size());
  static const RE2 kGltf(R"((?s)^\s*\{.*"asset"\s*:)", RE2::Latin1);
  static const RE2 kObj(R"((?m)^v[ \t]+-?[\d.])", RE2::Latin1);
  if (RE2::PartialMatch(text, kGltf)) return Format::kGltf;
  if (RE2::PartialMatch(text, kObj)) return Format::kObj;

  const std::string ending =
      absl::AsciiStrToLower(std::filesystem::path(path).extension().native());
  if (ending == ".obj") return Format::kObj;
  if (ending == ".gltf" || ending == ".glb") return Format::kGltf;
  if (ending == ".bin" || ending == ".navmesh") return Format::kDetour;
  return std::nullopt;
}

void RefuseIf(bool given, const char* flag, const char* reason) {
  if (given) Refuse("%s; leave out %s", reason, flag);
}

void RefuseBakeFlags(const ImportOptions& options, const char* reason) {
  RefuseIf(options.up.has_value(), "--up", reason);
  RefuseIf(options.max_slope.has_value(), "--max-slope", reason);
  RefuseIf(options.cell_size.has_value(), "--cell-size", reason);
}

void RefuseDetourFlags(const ImportOptions& options) {
  RefuseIf(!options.area_costs.empty(), "--area-cost", "only a Detour tile set has area ids");
  RefuseIf(options.link_speed.has_value(), "--link-speed", "only a Detour tile set has links");
}

GroundLevel Read(Format format, std::string_view bytes, const ImportOptions& options) {
  RefuseIf(!options.levels.empty(), "--level", "only an LDtk project has levels");
  RefuseIf(options.smooth, "--smooth", "a 3D level has no staircases of cells");
  if (format == Format::kDetour) {
    RefuseIf(!options.layers.empty(), "--layer", "a Detour tile set has no layers");
    RefuseBakeFlags(options, "a Detour tile set is baked already");
    return ReadDetour(bytes, options);
  }
  RefuseDetourFlags(options);
  if (format == Format::kGltf) return Bake(ReadGltf(bytes, options), "a glTF scene", options);
  std::string buffer;
  return Bake(ReadObj(OrRefuse(proto::AsUtf8(bytes, buffer)), options), "an OBJ model", options);
}

}  // namespace

std::optional<ImportedMap> ImportGround(std::string_view bytes, const ImportOptions& options) {
  const std::optional<Format> format = FormatOf(options.file, bytes);
  if (!format) return std::nullopt;
  // Seen from above, a right-handed level with y up has its z growing down the screen.
  return BuildScenario(Read(*format, bytes, options), /*y_down=*/options.up != UpAxis::kZ);
}

void RefuseGroundFlags(const ImportOptions& options) {
  constexpr char kReason[] = "this kind of map is flat";
  RefuseIf(options.agent_height.has_value(), "--agent-height", kReason);
  RefuseIf(options.max_step.has_value(), "--max-step", kReason);
  RefuseBakeFlags(options, kReason);
  RefuseDetourFlags(options);
}

}  // namespace throng::maps
