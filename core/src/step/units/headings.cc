#include "step/units/headings.h"

#include "base/angle.h"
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
  if (!agents.gazes.empty() && (!is_moving || agents.gazes[row].while_moving != 0)) {
    const Gaze& gaze = agents.gazes[row];
    if (!std::isnan(gaze.angle)) return gaze.angle;
    const std::optional<Row> other =
        gaze.agent != 0 ? inputs.RowOf(gaze.agent, agents) : std::nullopt;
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
  if (!agents.gazes.empty()) agents.Enable(Feature::kDrives);
  if (!shows_all && agents.drives.empty()) return;
  const bool is_first = agents.shown_headings.empty();
  if (shows_all) agents.Enable(Feature::kShownHeadings);
  Drive* const drives = agents.drives.empty() ? nullptr : agents.drives.Edit();
  float* const shown = agents.shown_headings.Edit();
  const float share = ApproachShare(kResponse * step.seconds);

  step.ForEachBatch(agents.size(), [&](RowRange rows) {
    for (Row row = rows.begin; row < rows.end; ++row) {
      const Drive drive = drives != nullptr ? drives[row] : Drive{};
      const bool keeps_own =
          drive.has_heading() || (!agents.gazes.empty() && agents.gazes[row].is_set());
      if ((!keeps_own && !shows_all) || drive.turn_rate != kNoLimit || drive.speed_scale == 0)
        continue;
      // Being shoved or knocked back does not turn it.
      const Vec2 velocity = agents.motions[row].velocity;
      const bool is_moving = agents.steering[row].desired_velocity != Vec2{} &&
                             velocity != Vec2{} && inputs.ScaleOf(row) != 0;
      std::optional<float> wanted = AngleToFace(inputs, agents, row, is_moving);
      if (!wanted && is_moving) wanted = AngleOf(velocity);
      if (!wanted) continue;
      float& heading = keeps_own ? drives[row].heading : shown[row];
      heading = !keeps_own && is_first ? *wanted : Turned(heading, *wanted, share);
    }
  });
}

}  // namespace throng::internal
