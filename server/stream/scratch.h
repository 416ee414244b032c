#pragma once

#include "absl/container/fixed_array.h"

namespace throng::server {

// Uninitialised working memory for one frame. That of a player's view fits on the stack, which is
// in the cache, and that of a large view is not kept afterwards.
template <typename T>
using Scratch = absl::FixedArray<T, 1024>;

}  // namespace throng::server
