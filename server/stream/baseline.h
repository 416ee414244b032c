#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "stream/view_spec.h"
#include "throng/state.h"
#include "world/timeline.h"

namespace throng::server {

// What a client knows after a frame. A frame is the difference between two baselines, so rounding
// cannot add up, and any number of ticks may lie between them. It holds no State.
struct Baseline {
  // A vector or a number in whole multiples of its precision.
  template <size_t kDimensions>
  using Steps = std::array<int64_t, kDimensions>;

  // What was in `previous`, if there is one, may stay in the margin.
  static absl::StatusOr<Baseline> Take(const ViewSpec& spec, const Timeline& timeline,
                                       const Baseline* previous, uint32_t max_agents);

  uint64_t tick = 0;
  Format format;
  Region region;  // Of the view, without its margin.
  Audience audience;
  ObstacleList obstacles;  // Those in view.
  // If those are clipped: to what, and how they were before.
  std::optional<Region> window;
  ObstacleList whole_obstacles;

  // These have an element for each agent.
  std::vector<AgentId> ids;       // Rising.
  std::vector<uint32_t> indexes;  // For State::active at this tick.
  // For delta frames: each of kVectorColumns and kScalarColumns, and a digest of the rest. Empty if
  // not in the view.
  std::array<std::vector<Steps<2>>, kVectorColumns.size()> vectors;
  std::array<std::vector<Steps<1>>, kScalarColumns.size()> scalars;
  std::vector<uint64_t> digests;

  SeenContacts contacts;
};

}  // namespace throng::server
