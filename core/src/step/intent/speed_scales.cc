#include "step/intent/speed_scales.h"

#include "base/vectors.h"

namespace throng::internal {

namespace {

// Of the speed that it is given, by its top speed.
float ShareAllowed(const AgentTable& agents, Row row) {
  const bool has_order =
      agents.has_goals() && agents.goals[row].Is(IntentKind::kDestination, IntentKind::kFollow);
  const float given =
      has_order ? agents.goals[row].speed : Length(agents.steering[row].desired_velocity);
  const float most = agents.privileges[row].max_speed;
  return given > most ? most / given : 1;
}

}  // namespace

void FindSpeedScales(const StepContext& step, const Map& map, const PopulationStats& stats,
                     const AgentTable& agents, Column<float>& scales) {
  const bool any_area = map.areas->any_speed();
  if (!any_area && !stats.any_slowed() && agents.knockbacks.empty()) return scales.Drop();
  float* out = scales.Overwrite(agents.size());
  const float reach = map.obstacles->reach();
  const auto own_scales = [&](RowRange rows) {
    for (Row row = rows.begin; row < rows.end; ++row) {
      float scale = agents.locomotions.empty() ? 1 : agents.locomotions[row].speed_scale;
      if (!agents.privileges.empty()) scale *= ShareAllowed(agents, row);
      out[row] = agents.Holds(row) || agents.IsDisplaced(row) ? 0 : scale;
    }
  };
  const auto with_areas = [&](RowRange rows) {
    own_scales(rows);
    for (Row row = rows.begin; any_area && row < rows.end; ++row) {
      const Area* area = map.areas->At(agents.PlaceOf(row), agents.filters[row].layer, reach);
      if (area != nullptr) out[row] *= area->speed_scale;
    }
  };
  step.ForEachBatch(agents.size(), with_areas, own_scales);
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
      if (scales[row] != 1) velocity = ClampLength(velocity * scales[row], kMaxSpeed);
    }
  });
}

ScaledSteering::~ScaledSteering() {
  if (unscaled_) agents_.steering = *unscaled_;
}

}  // namespace throng::internal
