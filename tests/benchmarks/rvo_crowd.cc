#include "benchmarks/rvo_crowd.h"

#if THRONG_HAS_RVO

#include <RVO.h>

#include <vector>

extern "C" void omp_set_num_threads(int);  // Linters lack the header.

namespace throng::testing {
namespace {

constexpr float kAgentHorizon = 1;
constexpr float kWallHorizon = 0.5F;

RVO::Vector2 Theirs(Vec2 v) { return {v.x, v.y}; }

}  // namespace

RvoCrowd::RvoCrowd(const Scene& scene, int threads)
    : simulator_(std::make_shared<RVO::RVOSimulator>()), threads_(threads) {
  for (const Agent& agent : scene.agents) {
    const size_t index = simulator_->addAgent(
        Theirs(agent.position), scene.settings.neighbor_distance.value_or(0),
        scene.settings.maximum_neighbors, kAgentHorizon, kWallHorizon, agent.radius, kSpeed);
    simulator_->setAgentPrefVelocity(index, Theirs(agent.desired_velocity));
  }
  // The walls of a building become one polygon, which has half the edges that they would apart.
  std::vector<RVO::Vector2> outline;
  for (const Obstacle& obstacle : scene.obstacles) {
    const auto& wall = std::get<Segment>(obstacle.shape);
    outline.push_back(Theirs(wall.a));
    if (Theirs(wall.b) != outline.front()) continue;
    simulator_->addObstacle(outline);
    outline.clear();
  }
  simulator_->processObstacles();
}

void RvoCrowd::Step(float seconds) {
  omp_set_num_threads(threads_);
  simulator_->setTimeStep(seconds);
  simulator_->doStep();
}

double RvoCrowd::MeanSpeed() const {
  double sum = 0;
  for (size_t i = 0; i < simulator_->getNumAgents(); ++i)
    sum += RVO::abs(simulator_->getAgentVelocity(i));
  return sum / static_cast<double>(simulator_->getNumAgents());
}

}  // namespace throng::testing

#endif
