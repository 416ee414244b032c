#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace throng::proto {

enum class MapFormat : uint8_t { kMovingAi, kPng, kTiled, kLdtk, kObj, kGltf, kDetour };

// Goes by what the file holds, and failing that by the end of its name.
std::optional<MapFormat> MapFormatOf(const std::string& path, std::string_view bytes);

}  // namespace throng::proto
