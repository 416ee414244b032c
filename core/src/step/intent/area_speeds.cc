#include "step/intent/area_speeds.h"

namespace throng::internal {

void FindSpeedScales(const StepContext& step, const Map& map, const AgentTable& agents,
                     Column<float>& scales) {
  if (!map.areas->any_speed()) return scales.Drop();
  float* out = scales.Overwrite(agents.size());
  const float reach = map.obstacles->reach();
  step.ForEachBatch(
      agents.size(),
      [&](RowRange rows) {
        for (Row row = rows.begin; row < rows.end; ++row) {
          const Area* area = map.areas->At(agents.PlaceOf(row), agents.filters[row].layer, reach);
          out[row] = area != nullptr ? area->speed_scale : 1;
        }
      },
      [&](RowRange rows) { std::fill(out + rows.begin, out + rows.end, 1.0F); });
}

ScaledSteering::ScaledSteering(const StepContext& step, const Column<float>& scales,
                               AgentTable& agents)
    : agents_(agents) {
  if (scales.empty()) return;
  unscaled_ = agents.steering;
  const Rewrite steering(agents.steering, agents.size());
  step.ForEachBatch(agents.size(), [&](RowRange rows) {
    steering.Keep(rows.begin, rows.end);
    for (Row row = rows.begin; row < rows.end; ++row) {
      if (agents.has_goals() && agents.goals[row].Is(IntentKind::kDestination, IntentKind::kFollow))
        continue;
      Vec2& velocity = steering.after[row].desired_velocity;
      velocity = velocity * scales[row];
    }
  });
}

ScaledSteering::~ScaledSteering() {
  if (unscaled_) agents_.steering = *unscaled_;
}

}  // namespace throng::internal
