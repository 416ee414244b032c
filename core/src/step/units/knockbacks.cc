#include "step/units/knockbacks.h"

#include <atomic>

#include "base/parallel_edit.h"
#include "base/vectors.h"
#include "step/solve/direct_sweep.h"

namespace throng::internal {
namespace {

// Of what is left, for this step. Rounding must not leave a sliver for one more.
float ShareOf(const Knockback& knockback, float seconds) {
  constexpr float kRounding = 1.001F;
  return knockback.seconds <= seconds * kRounding ? 1 : seconds / knockback.seconds;
}

}  // namespace

void ImposeVelocities(const StepContext& step, const Grid& grid, const Column<float>& speed_scales,
                      const AgentTable& agents, SteeredVelocities& velocities) {
  const size_t displaced =
      std::ranges::count(agents.knockbacks.span(), 1U, &Knockback::is_under_way);
  std::optional<DirectSweep> sweep;
  if (displaced > 0) sweep.emplace(step, agents, grid, velocities, displaced);
  float* const x = velocities.x.Edit();
  float* const y = velocities.y.Edit();
  step.ForEachBatch(agents.size(), [&](RowRange rows) {
    for (Row row = rows.begin; row < rows.end; ++row) {
      if (speed_scales[row] != 0) continue;
      Vec2 velocity;
      if (agents.IsDisplaced(row)) {
        const Knockback& knockback = agents.knockbacks[row];
        const Vec2 move = ClampLength(knockback.offset * ShareOf(knockback, step.seconds),
                                      kMaxSpeed * step.seconds);
        velocity = sweep->Constrain(row, move, /*slides=*/1, velocity) / step.seconds;
      }
      x[row] = velocity.x;
      y[row] = velocity.y;
    }
  });
}

void AdvanceKnockbacks(const StepContext& step, AgentTable& agents) {
  Knockback* const knockbacks = EditInParallel(step.workers, agents.knockbacks);
  Motion* const motions = agents.motions.Edit();
  Goal* const goals = agents.goals.Edit();
  std::atomic<bool> any_left = false;
  step.ForEachBatch(agents.size(), [&](RowRange rows) {
    for (Row row = rows.begin; row < rows.end; ++row) {
      Knockback& knockback = knockbacks[row];
      if (knockback.is_under_way == 0) continue;
      motions[row].traits |= Motion::kChanged;
      if (const float share = ShareOf(knockback, step.seconds); share < 1) {
        knockback.offset = knockback.offset - knockback.offset * share;
        knockback.seconds -= step.seconds;
        any_left.store(true, std::memory_order_relaxed);
        continue;
      }
      knockback = {};
      motions[row].velocity = {};
      if (agents.has_goals() && goals[row].Is(Fact::kNavigates) && !agents.IsOnLink(row))
        goals[row].state.Apply(transition::kDropPath);
    }
  });
  if (!any_left) agents.knockbacks.Drop();
}

}  // namespace throng::internal
