#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

namespace throng::internal {

// Starts loading a list into the cache. A reader of a state comes to it cold, and asking for
// several lists before reading any lets their misses overlap.
template <typename T>
void Prefetch(std::span<const T> list) {
  constexpr size_t kLineBytes = 64;
  // The processor follows a longer list by itself, and its first cache could not hold one.
  constexpr size_t kMostBytes = 16 << 10;
  const std::span bytes = std::as_bytes(list);
  for (size_t at = 0; at < std::min(bytes.size(), kMostBytes); at += kLineBytes)
    __builtin_prefetch(&bytes[at]);
  // GCC drops the call of a function that only prefetches.
  asm volatile("");
}

}  // namespace throng::internal
