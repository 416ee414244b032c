// Sleep must change no result. A simulation that keeps diagnostics never sleeps, so it is the
// reference.

#include "step/engine.h"
#include "support/chaos.h"
#include "support/testing.h"

namespace throng::testing {
namespace {

// The share of the agents that a step after `ticks` would leave alone.
double AsleepAfter(int ticks, const Scene& scene) {
  using namespace internal;
  Engine engine({.threads = 1}, SimdTarget::Named("").value());
  engine.world().settings = scene.settings;
  for (const Agent& agent : scene.agents) EXPECT_OK(engine.editor().Spawn(agent));
  for (int tick = 0; tick < ticks; ++tick) engine.Step(kTimeStep);
  return static_cast<double>(engine.sleepers()) / static_cast<double>(scene.agents.size());
}

TEST(Sleep, TakesInThoseFarFromAnyoneWhoMoves) {
  EXPECT_EQ(AsleepAfter(10, Plaza(10'000)), 0);
  const double asleep = AsleepAfter(10, Camp(10'000));
  EXPECT_GT(asleep, 0.7);
  EXPECT_LT(asleep, 0.9);
}

TEST(Sleep, ComesToAnArmyThatHasPackedRoundItsDestination) {
  Scene scene = Plaza(400);
  for (Agent& agent : scene.agents) agent.intent = Destination{{17, 17}, kSpeed};
  EXPECT_EQ(AsleepAfter(1800, scene), 1);
}

// Between the commands, all of it falls asleep.
TEST(Sleep, OfAWholeArmyChangesNoResult) {
  Scene scene = Plaza(120);
  for (Agent& agent : scene.agents) {
    agent.intent = Destination{{9, 9}, 6};
    agent.contact_event_mask = 1;
  }
  scene.Add(Agent{.position = {60, 0}, .heading = 0, .sensor = {30}}).Add(Idler(85));
  Simulation sleepy = scene.Build({.threads = 1});
  Simulation wakeful = scene.Build({.threads = 1, .diagnostics = true});
  for (int tick = 0; tick < 2400; ++tick) {
    for (Simulation* simulation : {&sleepy, &wakeful}) {
      for (AgentId id = 1; tick == 1201 && id <= 60; ++id) ASSERT_OK(simulation->Despawn(id));
      if (tick == 2200) simulation->Despawn(122).IgnoreError();
      if (tick == 2300) simulation->Face(121, {.direction = {0, 1}}).IgnoreError();
    }
    ASSERT_EQ(Advance(sleepy).Hash(), Advance(wakeful).Hash()) << "tick " << tick;
  }
}

class Sleepers : public ::testing::TestWithParam<int> {};

// Every kind of agent stands still in a long field, with a few under way, while commands come.
TEST_P(Sleepers, EndUpWhereTheyWouldAwake) {
  const int seed = GetParam();
  Chaos chaos(seed, 1500);
  Scene scene = chaos.scene();
  Random random(seed);
  scene.settings.solver_iterations = 1 + seed % 4;
  scene.settings.maximum_candidate_checks = seed % 2 == 0 ? 12 : 512;
  for (Agent& agent : scene.agents) {
    // Huddles, so that a push is handed on.
    const AgentId huddle = agent.id / 10;
    agent.position = Vec2{0, 6 * static_cast<float>(huddle) - 450} + random.Within(1.6F);
    agent.radius = std::min(agent.radius, 1.5F);
    if (agent.id % 300 == 0) continue;
    agent.desired_velocity = {};
    agent.intent = seed % 3 == 0 ? Destination{agent.position, kSpeed} : Intent{};
  }
  Simulation sleepy = scene.Build({.threads = 1});
  Simulation wakeful = scene.Build({.threads = 1, .diagnostics = true});
  Chaos same_chaos = chaos;
  for (int tick = 0; tick < 400; ++tick) {
    if (tick > 100 && tick % 40 == 0) {
      chaos.Meddle(sleepy);
      same_chaos.Meddle(wakeful);
    }
    const AgentId id = 1 + random.Below(scene.agents.size());
    const Vec2 place = scene.agents[random.Below(scene.agents.size())].position;
    for (Simulation* simulation : {&sleepy, &wakeful}) {
      if (tick % 8 == 1) simulation->Despawn(id).IgnoreError();
      if (tick % 8 == 3) simulation->Teleport(id, place).IgnoreError();
      if (tick % 8 == 5) simulation->Update(id, {.avoidance_priority = 3}).IgnoreError();
      if (tick % 8 == 7)
        simulation->Update(id, {.velocity = Vec2{2000, 0}, .avoidance_priority = 9}).IgnoreError();
    }
    ASSERT_EQ(Advance(sleepy).Hash(), Advance(wakeful).Hash()) << "tick " << tick;
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, Sleepers, ::testing::Range(1, 9));

}  // namespace
}  // namespace throng::testing
