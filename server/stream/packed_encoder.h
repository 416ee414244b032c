#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "absl/container/fixed_array.h"
#include "stream/baseline.h"
#include "stream/chunk_writer.h"

namespace throng::server {

// For each agent of a baseline, its place in the baseline before.
using Origins = std::vector<uint32_t>;
inline constexpr uint32_t kNewAgent = UINT32_MAX;

// What a reader of packed frames holds for each agent of its baseline: see v1::Steps.
struct Trend {
  struct Timing {
    uint64_t updated;  // The tick of the last frame that did not defer it.
    uint64_t span;
  };

  struct Number {
    int64_t value;  // It is behind the baseline's while the agent is deferred.
    int64_t last;
  };

  // Its elements are not initialised.
  Trend(size_t agents, size_t axes) : timings(agents), numbers(agents * axes) {}

  absl::FixedArray<Timing, 0> timings;
  bool current = true;  // No agent is deferred.
  // The view's stepped columns in a row. Each has the numbers of one agent after another.
  absl::FixedArray<Number, 0> numbers;
};

// Writes the steps of `to`, within what `out` has left of the view's budget. `known` may be null if
// every agent is new. Those that were `teleported`, in rising order, are never deferred.
std::shared_ptr<const Trend> WritePackedSteps(const ViewSpec& spec, const State& state,
                                              const Trend* known, const Baseline& to,
                                              const Origins& origins,
                                              std::span<const AgentId> teleported,
                                              ChunkWriter& out);

}  // namespace throng::server
