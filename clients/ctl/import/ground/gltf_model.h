#pragma once

// Loading a glTF 2.0 file with tinygltf, and reading its accessors. The library checks no index and
// no length, so that is done here.

#include <string>
#include <string_view>
#include <vector>

#include "import/refusal.h"
#include "tiny_gltf.h"

namespace throng::maps {

// Only the geometry: textures and animations are neither opened nor checked. `path` is where the
// bytes are from, which is where buffers are looked for.
tinygltf::Model LoadGltf(std::string_view bytes, const std::string& path);

// `what` is such as "mesh".
template <typename T>
const T& ItemOf(const std::vector<T>& list, int index, const char* what) {
  if (index >= 0 && index < std::ssize(list)) return list[index];
  Refuse("it refers to %s %d, but has %d of those; %s", what, index, list.size(), kSaveAgain);
}

// All of an accessor's numbers in a row. Each of its elements must have `width` of them.
std::vector<double> NumbersOf(const tinygltf::Model& model, int accessor_index, size_t width);

}  // namespace throng::maps
