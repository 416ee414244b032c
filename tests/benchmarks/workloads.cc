// Times what a game adds to the plaza: a steady stream of commands, and an army that has arrived.

#include "timed_run.h"

namespace throng::testing {
namespace {

constexpr AgentId kAgents = 100'000;
constexpr int kSteers = 300;
constexpr int kSpawns = 10;
constexpr int kTicksInTurn = 16;
constexpr int kTurns = 10;

bool Measure() {
  const Scene plaza = Plaza(kAgents);
  Scene arrived = plaza;
  for (Agent& agent : arrived.agents) agent.intent = Destination{agent.position, kSpeed};
  Run plain(plaza);
  Run commanded(plaza);
  Run army(arrived);
  for (int tick = 0; tick < 2 * kTicksInTurn; ++tick) army.Tick();

  Random random(1);
  AgentId oldest = 1;
  const auto commands = [&] {
    Simulation& simulation = commanded.simulation;
    for (int i = 0; i < kSteers; ++i)
      simulation.Steer(oldest + random.Below(kAgents), random.Direction() * kSpeed).IgnoreError();
    for (int i = 0; i < kSpawns; ++i, ++oldest) {
      Agent agent = plaza.agents[random.Below(kAgents)];
      agent.id = oldest + kAgents;
      simulation.Despawn(oldest).IgnoreError();
      simulation.Spawn(agent).IgnoreError();
    }
  };

  std::vector<double> plain_times;
  std::vector<double> commanded_times;
  std::vector<double> worst_at_rest;
  for (int turn = 0; turn < kTurns; ++turn) {
    for (int tick = 0; tick < kTicksInTurn; ++tick) plain_times.push_back(plain.Tick());
    for (int tick = 0; tick < kTicksInTurn; ++tick)
      commanded_times.push_back(commanded.Tick(commands));
    double& worst = worst_at_rest.emplace_back();
    for (int tick = 0; tick < kTicksInTurn; ++tick) worst = std::max(worst, army.Tick());
  }
  const double base = Median(plain_times);
  const bool met = Check("with 300 steers, 10 spawns and 10 despawns a tick / plaza",
                         Median(commanded_times) / base, 1.05);
  return Check("an arrived army's worst tick in 16 / plaza", Median(worst_at_rest) / base, 0.1) &&
         met;
}

}  // namespace
}  // namespace throng::testing

int main() { return throng::testing::Measure() ? 0 : 1; }
