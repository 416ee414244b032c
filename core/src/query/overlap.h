#pragma once

#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "throng/query.h"
#include "throng/state.h"
#include "world/world_state.h"

namespace throng::internal {

// The probe must be valid. It gives up soon after its work passes `max_work`.
Found Overlap(const WorldState& world, const Probe& probe, std::span<Hit> hits, size_t max_work);

// A test too slow to make of every agent. It adds what it has done to `work`.
using SlowTest = absl::FunctionRef<bool(Row row, size_t& work)>;
// The same, for the agents that pass. Only those that could be among the nearest are tested.
Found Overlap(const WorldState& world, const Probe& probe, std::span<Hit> hits, size_t max_work,
              SlowTest passes);

// Calls `visit(rows)` on runs that hold at least the agents which touch `region`.
void ForEachRunIn(const Grid& grid, const Region& region, absl::FunctionRef<void(RowRange)> visit);

// See State::AppendAgentsNear.
void AppendAgentsNear(const WorldState& world, const Region& region, float margin, uint32_t layers,
                      std::vector<NearAgent>& found);

// Calls `visit(id)` once or more for each obstacle that touches `region`.
void ForEachObstacleIn(const ObstacleSet& obstacles, const Region& region,
                       absl::FunctionRef<void(ObstacleId)> visit);

// The same test, for one of them.
bool Touches(const ObstacleSet& obstacles, const Obstacle& obstacle, const Region& region);

}  // namespace throng::internal
