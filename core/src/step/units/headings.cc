#include "step/units/headings.h"

#include "base/angle.h"
#include "base/parallel_edit.h"
#include "step/intent/target.h"

namespace throng::internal {
namespace {

// How fast, per second, a heading approaches the wanted one.
constexpr double kResponse = 12;
// In radians. It takes the last of a turn at once, so that frames stop changing.
constexpr float kAligned = 1e-3F;

float Turned(float heading, float wanted, float share) {
  const float turn = Wrapped(wanted - heading);
  return std::isnan(heading) || std::abs(turn) < kAligned ? wanted
                                                          : Wrapped(heading + turn * share);
}

}  // namespace

std::optional<float> AngleToFace(const IntentInputs& inputs, const AgentTable& agents, Row row,
                                 bool is_moving) {
  const Vec2 position = agents.bodies[row].position;
  if (!agents.look_targets.empty() && (!is_moving || agents.look_targets[row].while_moving != 0)) {
    const LookTarget& look_target = agents.look_targets[row];
    if (!std::isnan(look_target.angle)) return look_target.angle;
    const std::optional<Row> other =
        look_target.agent != 0 ? inputs.RowOf(look_target.agent, agents) : std::nullopt;
    if (other && *other != row) return AngleOf(agents.bodies[*other].position - position);
  }
  if (!agents.has_goals() || !agents.goals[row].Is(Fact::kPursues) ||
      (is_moving && !agents.goals[row].IsInRange())) {
    return std::nullopt;
  }
  Quarry quarry = agents.quarries[row];
  const auto target = Target::Of(inputs, agents, row, agents.progresses[row].order, quarry);
  return target ? std::optional(AngleOf(-target->From(position).normal)) : std::nullopt;
}

void TurnHeadings(const StepContext& step, const IntentInputs& inputs, bool shows_all,
                  AgentTable& agents) {
  if (!agents.look_targets.empty()) agents.Enable(Feature::kLocomotion);
  if (!shows_all && agents.locomotions.empty()) return;
  const bool is_first = agents.shown_headings.empty();
  if (shows_all) agents.Enable(Feature::kShownHeadings);
  Locomotion* const locomotions =
      agents.locomotions.empty() ? nullptr : EditInParallel(step.workers, agents.locomotions);
  float* const shown = EditInParallel(step.workers, agents.shown_headings);
  const float share = ApproachShare(kResponse * step.seconds);

  step.ForEachBatch(agents.size(), [&](RowRange rows) {
    for (Row row = rows.begin; row < rows.end; ++row) {
      const Locomotion locomotion = locomotions != nullptr ? locomotions[row] : Locomotion{};
      const bool keeps_own = locomotion.has_heading() ||
                             (!agents.look_targets.empty() && agents.look_targets[row].is_set());
      if ((!keeps_own && !shows_all) || locomotion.turn_rate != kNoLimit ||
          locomotion.speed_scale == 0)
        continue;
      // Being shoved or knocked back does not turn it.
      const Vec2 velocity = agents.motions[row].velocity;
      const bool is_moving = agents.steering[row].desired_velocity != Vec2{} &&
                             velocity != Vec2{} && inputs.ScaleOf(row) != 0;
      std::optional<float> wanted = AngleToFace(inputs, agents, row, is_moving);
      if (!wanted && is_moving) wanted = AngleOf(velocity);
      if (!wanted) continue;
      float& heading = keeps_own ? locomotions[row].heading : shown[row];
      heading = !keeps_own && is_first ? *wanted : Turned(heading, *wanted, share);
    }
  });
}

}  // namespace throng::internal
