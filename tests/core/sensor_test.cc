#include <set>

#include "support/chaos.h"
#include "support/recording.h"

namespace throng::testing {
namespace {

using Pairs = std::set<std::pair<AgentId, AgentId>>;

Pairs SensedByBruteForce(const State& state) {
  Pairs pairs;
  for (size_t i = 0; i < state.active_count(); ++i) {
    const Agent owner = state.active(i).agent();
    for (size_t j = 0; j < state.active_count() && owner.sensor.radius > 0; ++j) {
      const AgentView other = state.active(j);
      const Vec2 offset = other.position() - owner.position;
      const float reach = other.radius() + owner.sensor.radius;
      if (i != j && Dot(offset, offset) <= reach * reach &&
          OnLayers(other.layer(), owner.sensor.layers))
        pairs.emplace(owner.id, other.id());
    }
  }
  return pairs;
}

void TakeIn(const State& state, Pairs& told) {
  for (const auto [kind, agent, other] : state.events()) {
    if (kind == EventKind::kSensorEnter) {
      ASSERT_TRUE(told.emplace(agent, other).second);
    }
    if (kind == EventKind::kSensorExit) {
      ASSERT_EQ(told.erase({agent, other}), 1);
    }
  }
}

TEST(Sensors, AgreeWithBruteForceThroughAnyCommands) {
  for (uint64_t seed = 1; seed <= 3; ++seed) {
    Chaos chaos = Chaos(seed, 400).WithUnits();
    Recording run(chaos.scene());
    Pairs told;
    run.Run(2, [&](const State& /*before*/, const State& state) {
      TakeIn(state, told);
      ASSERT_EQ(told, SensedByBruteForce(state)) << state.tick();
      chaos.Meddle(run.simulation);
    });
    EXPECT_GT(run.Count(EventKind::kSensorExit), 1000);
  }
}

TEST(Sensors, SenseOnlyTheirOwnFloor) {
  Scene scene = Storeys();
  Recording run(scene.Add(Agent{.sensor = {5}}).Add(Idler(2)).Add(Agent{.z = 4}));
  run.Run(1);
  EXPECT_THAT(run.events, ElementsAre(Event{EventKind::kSensorEnter, 1, 2}));
}

TEST(Sensors, InAPileAreRationedAndStillReportEveryExit) {
  Scene scene;
  scene.limits.max_contact_pairs = 1000;
  for (int i = 0; i < 500; ++i) scene.Add(Agent{.collision_mask = 0, .sensor = {1}});
  scene.Add(Agent{.position = {50, 0}, .sensor = {2}}).Add(Idler(51));
  Recording run(scene);
  Pairs told;
  const auto take_in = [&](const State& /*before*/, const State& state) { TakeIn(state, told); };
  run.Run(0.1F, take_in);
  EXPECT_TRUE(run.state.piled_up());
  EXPECT_THAT(told, AllOf(SizeIs(500 * 32 + 1), Contains(std::pair(501, 502))));

  for (AgentId id = 1; id <= 500; ++id)
    ASSERT_OK(run.simulation.Teleport(id, {0, 10 * static_cast<float>(id)}));
  run.Run(0.1F, take_in);
  EXPECT_THAT(told, ElementsAre(std::pair(501, 502)));
}

}  // namespace
}  // namespace throng::testing
