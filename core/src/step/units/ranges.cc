#include "step/units/ranges.h"

#include "step/intent/target.h"

namespace throng::internal {
namespace {

// In radii beyond its range: within the first a pursuer comes into range, since it cannot always
// quite touch, and beyond the second it goes out.
constexpr float kRounding = 0.01F;
constexpr float kSkin = 0.05F;
// How often two that stand still look whether an obstacle has been put between them.
constexpr float kSightSeconds = 0.15F;

}  // namespace

void JudgeRanges(const StepContext& step, const IntentInputs& inputs, AgentTable& agents,
                 EventBuffers& events) {
  Goal* const goals = agents.goals.Edit();
  const uint32_t period = step.PeriodOf(kSightSeconds);

  const auto is_in_range = [&](Row row, const Target& target, bool was) {
    const Body& body = agents.bodies[row];
    const Target::Bearing bearing = target.From(body.position);
    if (bearing.gap > target.range() + body.radius * (was ? kSkin : kRounding) ||
        agents.IsOnLink(row)) {
      return false;
    }
    const bool is_due = step.IsDue(agents.keys[row].id, period);
    const bool both_stand = agents.motions[row].velocity == Vec2{} && target.velocity() == Vec2{};
    return (was && both_stand && !is_due) || target.IsSeenFrom(agents.PlaceOf(row), bearing);
  };
  const auto is_leashed = [&](Row row) {
    if (!agents.stations[row].Has(Station::kHasTerms)) return false;
    const IntentPool::Terms& terms = inputs.intents.TermsOf(agents.progresses[row].order);
    return terms.leash && Length(agents.bodies[row].position - terms.leash_anchor) > *terms.leash;
  };

  step.workers.ForEachBlock(BlockCount(agents.size()), [&](uint32_t block) {
    const RowRange rows = RowsOfBlock(block, agents.size());
    for (Row row = rows.begin; row < rows.end; ++row) {
      Goal& goal = goals[row];
      if (!goal.Is(Fact::kPursues)) continue;
      if (row + Target::kAhead < rows.end) Target::Prefetch(agents, row + Target::kAhead);
      Quarry quarry = agents.quarries[row];
      const auto report = [&](EventKind kind) {
        events[block].push_back({kind, agents.keys[row].id, quarry.id});
      };
      const std::optional<Target> target =
          Target::Of(inputs, agents, row, agents.progresses[row].order, quarry);
      const bool ends = !target || is_leashed(row);
      if (ends) report(target ? EventKind::kLeashed : EventKind::kTargetLost);
      const bool was = goal.IsInRange();
      if (was == (!ends && is_in_range(row, *target, was))) continue;
      goal.state.Apply(was ? transition::kGoOutOfRange : transition::kComeInRange);
      report(was ? EventKind::kOutOfRange : EventKind::kInRange);
    }
  });
}

}  // namespace throng::internal
