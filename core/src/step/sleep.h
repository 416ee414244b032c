#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/functional/function_ref.h"
#include "state/world.h"

namespace throng::internal {

struct Tick;

// Finds the agents that a step can leave alone. If nothing near an agent changed in the last step,
// and nothing near it wants to, this step would work out for it just what that one did. So sleep
// changes no result, and is no part of the state.
class Sleep {
 public:
  // Rows sleep and wake in groups of this many, which no vector spans.
  static constexpr uint32_t kGroup = 16;

  // Call once the grid is up to date. `edits` are where commands have changed or removed agents.
  void Update(const Tick& tick, std::span<const Vec2> edits, bool more_edits);

  // As of the last Update, to the nearest group.
  size_t count() const { return count_; }

  // Call once the rows are in a new order. All are then awake until the next Update.
  void End() { awake_.clear(); }

  // Calls one of the two on each of the runs that make up `rows`, which starts a group.
  void Split(RowRange rows, absl::FunctionRef<void(RowRange)> awake,
             absl::FunctionRef<void(RowRange)> asleep) const;

 private:
  // All else that an agent's step depends on.
  struct Conditions {
    Settings settings;
    GridLayout layout;
    std::shared_ptr<const ObstacleSet> obstacles;
    float seconds = 0;

    friend bool operator==(const Conditions&, const Conditions&) = default;
  };

  bool UpdateConditions(const Tick& tick);
  bool FindUnrest(const Tick& tick);
  void WakeAround(const Grid& grid, const Box& box);

  Conditions conditions_;
  std::vector<std::pair<int, float>> tiers_;  // A number and the largest radius of each.
  // Round the agents that may change in this step, and that may have in the last.
  std::vector<Box> unrest_;
  std::vector<Box> last_unrest_;
  size_t count_ = 0;
  bool unrest_is_whole_ = false;
  std::vector<uint8_t> awake_;  // For each group. Empty if all are.
};

}  // namespace throng::internal
