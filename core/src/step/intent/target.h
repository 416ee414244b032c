#pragma once

#include <optional>

#include "step/intent/intent_inputs.h"

namespace throng::internal {

// What one pursuer is after, an agent or an obstacle, during one phase of a step.
class Target {
 public:
  // How a pursuer at some point stands to it.
  struct Bearing {
    Vec2 normal;  // Unit vector from the nearest point of the target.
    float gap;    // From rim to rim.
  };

  // For the pursuer at `row`. Empty if the target is missing. Notes in `quarry` where it is.
  static std::optional<Target> Of(const IntentInputs& inputs, const AgentTable& agents, Row row,
                                  uint32_t order, Quarry& quarry) {
    Target target(inputs, agents, row, order, quarry.range);
    if (quarry.id == 0) return target.FindObstacle() ? std::optional(target) : std::nullopt;
    target.row_ = quarry.slot < agents.row_of_slot.size() ? agents.row_of_slot[quarry.slot] : row;
    if (target.row_ < agents.size() && agents.keys[target.row_].id == quarry.id &&
        agents.motions[target.row_].slot == quarry.slot) {
      return target;
    }
    const std::optional<Row> found = inputs.RowOf(quarry.id, agents);
    quarry.slot = found ? agents.motions[*found].slot : kNoSlot;
    target.row_ = found.value_or(0);
    return found ? std::optional(target) : std::nullopt;
  }

  // Of would miss the cache for each row of a loop, unless it calls this for so many rows ahead.
  static constexpr Row kAhead = 16;
  static void Prefetch(const AgentTable& agents, Row row) {
    const Slot slot = agents.quarries[row].slot;
    if (slot < agents.row_of_slot.size()) __builtin_prefetch(&agents.row_of_slot[slot]);
  }

  float range() const { return range_; }
  bool is_agent() const { return obstacle_ == nullptr; }
  bool Is(Row row) const { return is_agent() && row == row_; }
  Vec2 velocity() const { return is_agent() ? agents_->motions[row_].velocity : Vec2{}; }

  Bearing From(Vec2 point) const {
    if (!is_agent()) return ToObstacleFrom(point);
    const Body& body = agents_->bodies[row_];
    return Off(point - body.position, body.radius);
  }
  // Whether it is on that floor, with no obstacle between.
  bool IsSeenFrom(Place place, const Bearing& bearing) const;
  // Where a route to it leads: its middle if it has one, or else its nearest point.
  Place GoalFor(Place pursuer) const;

 private:
  Target(const IntentInputs& inputs, const AgentTable& agents, Row pursuer, uint32_t order,
         float range)
      : inputs_(&inputs), agents_(&agents), pursuer_(pursuer), order_(order), range_(range) {}

  Bearing Off(Vec2 offset, float radius) const {
    const float distance = Length(offset);
    return {distance > 0 ? offset / distance : Vec2{1, 0},
            distance - radius - agents_->bodies[pursuer_].radius};
  }
  bool FindObstacle();
  Bearing ToObstacleFrom(Vec2 point) const;

  const IntentInputs* inputs_;
  const AgentTable* agents_;
  Row pursuer_;
  uint32_t order_;
  float range_;
  Row row_ = 0;
  const Obstacle* obstacle_ = nullptr;
};

}  // namespace throng::internal
