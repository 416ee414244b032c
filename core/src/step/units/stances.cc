#include "step/units/stances.h"

#include "base/hash.h"

namespace throng::internal {
namespace {

// The rarer cases come last, and overrule the others without a branch.
Stance StanceOf(const AgentTable& agents, Row row, const Motion& motion, bool is_stopped) {
  const bool wants_to_stand = is_stopped | (KeyOf(agents.steering[row].desired_velocity) == 0);
  const bool has_stood =
      (KeyOf(motion.velocity) == 0) &
      (KeyOf(agents.bodies[row].position) == KeyOf(agents.moved_positions[agents.ReportOf(row)]));
  Stance stance = has_stood ? Stance::kStanding : Stance::kJostled;
  stance = wants_to_stand ? stance : Stance::kMoving;
  if (agents.has_goals()) {
    const Goal& goal = agents.goals[row];
    stance = (goal.IsInRange() & goal.Is(Activity::kResting)) ? Stance::kInRange : stance;
  }
  stance = agents.IsDisplaced(row) ? Stance::kDisplaced : stance;
  return agents.Holds(row) ? Stance::kHolding : stance;
}

}  // namespace

void TakeStances(const StepContext& step, const Column<float>& speed_scales, AgentTable& agents) {
  const Rewrite motions(agents.motions, agents.size());
  step.ForEachBatch(agents.size(), [&](RowRange rows) {
    for (Row row = rows.begin; row < rows.end; ++row) {
      Motion motion = motions.before[row];
      const Stance stance =
          StanceOf(agents, row, motion, !speed_scales.empty() && speed_scales[row] == 0);
      motion.traits = (motion.traits & ~(Motion::kTeam | Motion::kStance)) |
                      agents.TeamOf(row) << Motion::kTeamShift |
                      static_cast<uint32_t>(stance) << Motion::kStanceShift;
      motions.after[row] = motion;
    }
  });
}

}  // namespace throng::internal
