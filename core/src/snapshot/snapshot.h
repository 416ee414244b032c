#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "state/editor.h"
#include "state/world.h"
#include "throng/state.h"

namespace throng::internal {

// docs/formats.md has the layout. The world must be settled.
std::string WriteSnapshot(const World& world, const GiveWay& give_way);

// Hashes the same sections, less the few that cannot affect a later tick.
uint64_t HashWorld(const World& world, const GiveWay& give_way);

// Fills an empty world. Memory follows the size of `bytes`, whatever they claim.
absl::Status ReadSnapshot(std::string_view bytes, const std::optional<Limits>& ceiling,
                          World& world, Editor& editor);

}  // namespace throng::internal
