#pragma once

#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "agents/agent_table.h"
#include "agents/grid.h"
#include "world/map_changes.h"

namespace throng::internal {

struct StepContext;

// Finds the agents that a step can skip, by dirty regions. If nothing near an agent changed in the
// last step, and nothing near it wants to move, this step would compute the same for it as that
// one. So unlike a physics engine's sleeping, this changes no result, and is no part of the state.
class Sleep {
 public:
  // Rows sleep and wake in groups of this many, which no vector spans.
  static constexpr uint32_t kGroup = 16;

  // What commands have changed since the last step.
  struct Edits {
    std::span<const Vec2> positions;  // Of the agents that were changed or removed.
    std::span<const MapChange> map;
    bool everywhere;  // Nobody may sleep in this step.
  };

  // Call once the grid is up to date.
  void Update(const StepContext& step, const AgentTable& agents, const Grid& grid, Edits edits);

  // As of the last Update, to the nearest group.
  size_t count() const { return count_; }
  // Whether nothing at all has changed in the last step or since, so that this one is a repeat.
  bool is_total() const { return count_ > 0 && dirty_.empty() && last_dirty_.empty(); }

  // Call once the rows are in a new order. All are then awake until the next Update.
  void WakeAll() { awake_.clear(); }

  // Calls one of the two on each of the runs that make up `rows`, which starts a group.
  void Split(RowRange rows, absl::FunctionRef<void(RowRange)> awake,
             absl::FunctionRef<void(RowRange)> asleep) const;

 private:
  // All else that an agent's step depends on.
  struct Conditions {
    Settings settings;
    GridLayout layout;
    float seconds = 0;

    friend bool operator==(const Conditions&, const Conditions&) = default;
  };

  bool UpdateConditions(const Conditions& now, const Grid& grid);
  bool FindDirtyBoxes(const StepContext& step, const AgentTable& agents, const Grid& grid,
                      bool checking);
  void WakeAround(const Grid& grid, const Box& box);

  Conditions conditions_;
  std::vector<std::pair<int, float>> tiers_;  // A number and the largest radius of each.
  // These bound the agents that may change in this step, and those that may have in the last.
  std::vector<Box> dirty_;
  std::vector<Box> last_dirty_;
  size_t count_ = 0;
  bool dirty_is_complete_ = false;
  // If not, those at rest need not check again whether their ways have cleared.
  bool changed_since_check_ = true;
  std::vector<uint8_t> awake_;  // For each group. Empty if all are.
};

}  // namespace throng::internal
