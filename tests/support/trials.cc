#include "support/trials.h"

#include <numeric>

#include "support/chaos.h"
#include "support/dungeon.h"
#include "support/motion_scenes.h"

namespace throng::testing {
namespace {

Trial Meddled(std::string_view name, Chaos chaos, int ticks) {
  return {name, ticks, chaos.scene(),
          [chaos](Simulation& simulation, int /*tick*/) mutable { chaos.Meddle(simulation); }};
}

// Long enough for agents to queue, wedge, rest and be displaced.
Trial Queue() {
  Scene scene = Door(6, 1.2F, 1);
  for (Agent& agent : scene.agents) std::get<Destination>(agent.intent).position = {7, 3};
  return {"queue", 1000, scene, [](Simulation& /*simulation*/, int /*tick*/) {}};
}

// Traffic in a maze of rooms, with agents of several sizes.
Trial Rush() {
  return {"rush", 600, Dungeon(44).scene, [](Simulation& /*simulation*/, int /*tick*/) {}};
}

// Formations cross a city whose other agents sleep, and one is sent into a building.
Trial Parade() {
  Scene scene = City(3000);
  for (Agent& agent : scene.agents) agent.desired_velocity = {};
  const auto command = [](Simulation& simulation, int tick) {
    if (tick % 30 != 10) return;
    const int group = tick / 30;
    std::vector<AgentId> ids(6);
    std::iota(ids.begin(), ids.end(), 1 + 6 * group);
    const Vec2 goal = group == 1 ? Vec2{25, 25} : Vec2{20, 30};
    const Formation formation{.shape = static_cast<Formation::Shape>(group % 4)};
    const std::vector<Vec2> offsets = simulation.Arrange(ids, goal, formation).value();
    for (size_t i = 0; i < ids.size(); ++i) {
      const Destination place{.position = goal, .speed = 8, .navigate = true, .offset = offsets[i]};
      simulation.Update(ids[i], {.intent = place}).IgnoreError();
    }
  };
  return {"parade", 120, scene, command};
}

}  // namespace

std::vector<Trial> Trials() {
  return {Meddled("chaos", Chaos(1, 4500), 24),
          Meddled("centimetres", Chaos(2, 600, 100), 120),
          Queue(),
          Parade(),
          Meddled("links", Chaos(3, 400).WithLevel(false), 90),
          Meddled("storeys", Chaos(4, 400).WithLevel(true), 90),
          Rush(),
          Meddled("units", Chaos(5, 500).WithUnits(), 120),
          Meddled("units on storeys", Chaos(6, 300).WithLevel(true).WithUnits(), 90)};
}

void Play(Trial& trial, const Options& options,
          const std::function<void(Simulation&, int tick)>& after_step) {
  Simulation simulation = trial.scene.Build(options);
  for (int tick = 1; tick <= trial.ticks; ++tick) {
    trial.command(simulation, tick);
    simulation.Step(kTimeStep).IgnoreError();
    after_step(simulation, tick);
  }
}

}  // namespace throng::testing
