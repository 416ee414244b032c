#pragma once

#include <span>
#include <string_view>

namespace throng::viewer {

struct Asset {
  std::string_view path;  // As in a URL.
  std::string_view bytes;
};

// The page, the ready-made scenarios under /scenarios/, and their names in /scenarios.json.
// embed.cmake writes the definition.
std::span<const Asset> Assets();

}  // namespace throng::viewer
