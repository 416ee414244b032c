#pragma once

#include <optional>

#include "absl/functional/function_ref.h"
#include "storage/world_file.h"

namespace throng::server {

struct Playback {
  WorldInstance world;
  uint64_t hashes_checked = 0;
};

// Rebuilds a world from a checkpoint and the batches after it, and shows each state to `observe`.
// It goes up to the head, or stops just before `until`, which must be of a later tick. If `from` is
// of this simulation version, the first recorded hash that differs is ABORTED, with its tick.
absl::StatusOr<Playback> Play(const WorldFile& file, const Mark& from,
                              const std::optional<Mark>& until, const Environment& environment,
                              absl::FunctionRef<absl::Status(const State&)> observe);

}  // namespace throng::server
