#include "throng/proto/map_format.h"

#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "throng/proto/files.h"

namespace throng::proto {

std::optional<MapFormat> MapFormatOf(const std::string& path, std::string_view bytes) {
  if (bytes.starts_with("\x89PNG")) return MapFormat::kPng;
  if (bytes.starts_with("glTF")) return MapFormat::kGltf;
  // Detour's tile set in both byte orders, its tile cache and its tile.
  for (const char* magic : {"TESM", "MSET", "TEST", "VAND"}) {
    if (bytes.starts_with(magic)) return MapFormat::kDetour;
  }
  std::string buffer;
  const std::string_view utf8 = AsUtf8(bytes, buffer).value_or("");
  const absl::string_view text = absl::StripLeadingAsciiWhitespace({utf8.data(), utf8.size()});
  const auto is = [&](const char* start, const char* mark) {
    return absl::StartsWithIgnoreCase(text, start) && absl::StrContains(text, mark);
  };
  if (is("type octile", "")) return MapFormat::kMovingAi;
  if (is("{", "\"jsonVersion\"")) return MapFormat::kLdtk;
  if (is("<", "<map") || is("{", "\"tilewidth\"")) return MapFormat::kTiled;
  if (is("{", "\"asset\"")) return MapFormat::kGltf;
  if (is("", "\nv ") && is("", "\nf ")) return MapFormat::kObj;

  const std::string ending =
      absl::AsciiStrToLower(std::filesystem::path(path).extension().native());
  if (ending == ".map") return MapFormat::kMovingAi;
  if (ending == ".png") return MapFormat::kPng;
  if (ending == ".tmx" || ending == ".tmj") return MapFormat::kTiled;
  if (ending == ".ldtk" || ending == ".ldtkl") return MapFormat::kLdtk;
  if (ending == ".obj") return MapFormat::kObj;
  if (ending == ".gltf" || ending == ".glb") return MapFormat::kGltf;
  if (ending == ".navmesh") return MapFormat::kDetour;
  return std::nullopt;
}

}  // namespace throng::proto
