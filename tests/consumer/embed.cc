#include <cstdio>

#include "throng/simulation.h"

int main() {
  constexpr int kAgents = 100;
  throng::Simulation crowd = throng::Simulation::Create().value();
  absl::Status status;
  for (throng::AgentId id = 1; id <= kAgents; ++id) {
    status.Update(crowd.Spawn({.id = id,
                               .position = {0, static_cast<float>(id)},
                               .radius = 0.4F,
                               .desired_velocity = {2, 0}}));
  }
  for (int tick = 0; tick < 60; ++tick) status.Update(crowd.Step(1.0F / 30));
  const float x = crowd.state().Find(1)->position().x;
  std::printf("agent 1 of %d walked to %.2f\n", kAgents, x);
  return status.ok() && x > 3 ? 0 : 1;
}
