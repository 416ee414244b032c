#include "support/motion_report.h"

#include <algorithm>
#include <vector>

namespace throng::testing {
namespace {

double DeepestOverlap(const Scene& scene, const std::vector<Vec2>& positions,
                      std::vector<size_t>& by_x) {
  // They stay nearly in order from tick to tick.
  for (size_t i = 1; i < by_x.size(); ++i) {
    for (size_t j = i; j > 0 && positions[by_x[j]].x < positions[by_x[j - 1]].x; --j)
      std::swap(by_x[j], by_x[j - 1]);
  }
  float largest = 0;
  for (const Agent& agent : scene.agents) largest = std::max(largest, agent.radius);
  float least = 1;
  for (size_t i = 0; i < by_x.size(); ++i) {
    for (size_t j = i + 1; j < by_x.size(); ++j) {
      const Vec2 offset = positions[by_x[j]] - positions[by_x[i]];
      if (offset.x > 2 * largest) break;
      const float radii = scene.agents[by_x[i]].radius + scene.agents[by_x[j]].radius;
      if (Dot(offset, offset) < least * least * radii * radii) least = Length(offset) / radii;
    }
  }
  return 1 - least;
}

}  // namespace

bool NearDestination(const Agent& agent, Vec2 position) {
  const auto* destination = std::get_if<Destination>(&agent.intent);
  return destination == nullptr || Length(destination->position - position) <= 3 * agent.radius;
}

MotionReport Judge(const Scene& scene, double seconds, const MotionGoal& goal, int tick_rate) {
  const size_t count = scene.agents.size();
  std::vector<Vec2> positions;
  std::vector<size_t> by_x;
  for (const Agent& agent : scene.agents) {
    by_x.push_back(positions.size());
    positions.push_back(agent.position);
  }
  std::vector<Vec2> last_steps(count);
  std::vector<bool> done(count);
  MotionReport report{.unfinished = static_cast<int>(count)};
  Simulation simulation = scene.Build();
  const int ticks = static_cast<int>(seconds * tick_rate);
  int tick = 0;
  while (tick < ticks && report.unfinished > 0) {
    ++tick;
    simulation.Step(1 / static_cast<float>(tick_rate)).IgnoreError();
    const State state = simulation.state();
    for (const Event& event : state.events()) report.arrivals += event.kind == EventKind::kArrived;
    for (size_t row = 0; row < state.active_count(); ++row) {
      const AgentView agent = state.active(row);
      const size_t i = agent.id() - 1;
      const Vec2 step = agent.position() - std::exchange(positions[i], agent.position());
      const float length = Length(step);
      const Vec2 visible = length > 0.02F * agent.radius() ? step : Vec2{};
      report.reversals += Dot(visible, std::exchange(last_steps[i], visible)) < 0;
      if (tick > ticks - 2 * tick_rate)
        report.final_speed += length / 2 / static_cast<double>(count);
      if (!goal || done[i] || !goal(scene.agents[i], positions[i])) continue;
      done[i] = true;
      --report.unfinished;
    }
    report.final_overlap = DeepestOverlap(scene, positions, by_x);
    report.overlap = std::max(report.overlap, report.final_overlap);
  }
  const double elapsed = static_cast<double>(tick) / tick_rate;
  if (report.unfinished == 0) report.finished = elapsed;
  report.reversals /= static_cast<double>(count) * elapsed / 60;
  for (const Vec2 position : positions)
    report.extent = std::max<double>(report.extent, Length(position));
  return report;
}

}  // namespace throng::testing
