#pragma once

#include <string_view>

// Each takes any bytes, and aborts if a promise is broken.
namespace throng::fuzz {

// A scenario file, loaded and played.
void scenario(std::string_view bytes);

// The inside of a snapshot, which gets its checksums here. A first byte that is odd makes the rest
// a SavedWorld, and one that is even the state alone.
void snapshot(std::string_view bytes);

// A Scenario in binary, whose script entries go to a small world as batches and queries, with a
// step after each.
void commands(std::string_view bytes);

// A Detour tile set, imported.
void detour(std::string_view bytes);

}  // namespace throng::fuzz
