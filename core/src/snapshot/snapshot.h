#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "throng/state.h"
#include "world/editor.h"
#include "world/world_state.h"

namespace throng::internal {

// docs/formats.md has the layout. The world must be settled.
std::string WriteSnapshot(const WorldState& world, const GiveWay& give_way);

// Hashes the same sections, less the few that cannot affect a later tick.
uint64_t HashWorld(const WorldState& world, const GiveWay& give_way);

// Fills an empty world. Memory follows the size of `bytes`, whatever they claim.
absl::Status ReadSnapshot(std::string_view bytes, const std::optional<Limits>& ceiling,
                          WorldState& world, Editor& editor);

}  // namespace throng::internal
