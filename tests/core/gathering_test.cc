// Where groups come to rest.

#include <numeric>

#include "support/motion_scenes.h"
#include "support/testing.h"

namespace throng::testing {
namespace {

Vec2 CenterOf(const State& state) {
  Vec2 sum;
  for (size_t i = 0; i < state.active_count(); ++i) sum = sum + state.active(i).position();
  return sum / static_cast<float>(state.active_count());
}

void ExpectAtRest(Simulation& simulation) {
  const State before = simulation.state();
  const State after = Advance(simulation, 30);
  for (size_t i = 0; i < before.active_count(); ++i) {
    const AgentView agent = before.active(i);
    EXPECT_THAT(PositionOf(after, agent.id()), IsNear(agent.position(), 0.01)) << agent.id();
  }
}

TEST(Gathering, ThoseWhoComeOneByOneStandRoundThePoint) {
  Simulation simulation = Scene().Build();
  Random random(1);
  for (AgentId id = 1; id <= 50; ++id) {
    ASSERT_OK(simulation.Spawn({.id = id,
                                .position = Vec2{-9, 0} + random.Within(0.1F),
                                .radius = kRadius,
                                .intent = Destination{{}, kSpeed}}));
    Advance(simulation, 30);
  }
  EXPECT_THAT(CenterOf(Advance(simulation, 30 * 18)), IsAt(0, 0, 0.8));
  ExpectAtRest(simulation);
}

TEST(Gathering, FollowersSurroundTheirLeader) {
  Scene scene;
  scene.Add(Agent{.radius = 1.5F, .avoidance_priority = 1});
  Random random(1);
  for (const Vec2 place : Block({-12, -1.8F}, 4, 3, 1.2F, random, 0.15F))
    scene.Add(Agent{.position = place, .intent = Follow{1, 3}});
  const State state = After(30 * 25, scene);
  int beside = 0;
  for (AgentId id = 2; id <= 13; ++id) beside += Distance(state, 1, id) < 2.7F;
  EXPECT_GE(beside, 10);
}

// As from a held mouse button, whose pointer trembles.
TEST(Gathering, RepeatedOrdersCostNoTimeAndLeaveNoSpin) {
  for (const bool navigates : {false, true}) {
    const auto ticks_to_get_there = [&](float tremble, int period) {
      Scene scene;
      Random random(2);
      for (const Vec2 place : Block({-40, -4}, 7, 7, 1.2F, random, 0.1F))
        scene.Add(Idler(place.x, place.y));
      Simulation simulation = scene.Build();
      std::vector<AgentId> ids(scene.agents.size());
      std::iota(ids.begin(), ids.end(), 1);
      int ticks = 0;
      for (int tick = 0; tick < 30 * 20; ++tick) {
        const Destination order{
            .position = random.Within(tremble), .speed = 4, .navigate = navigates};
        if (tick % period == 0) {
          EXPECT_OK(simulation.Send(ids, order));
        }
        ticks += Length(CenterOf(Advance(simulation))) > 2;
      }
      // While the orders still come, the pack does not turn.
      const State state = simulation.state();
      float spin = 0;
      for (const AgentId id : ids)
        spin += Cross(Normalized(PositionOf(state, id)), VelocityOf(state, id));
      EXPECT_LT(std::abs(spin) / static_cast<float>(ids.size()), 0.1F)
          << tremble << " " << navigates;
      Advance(simulation, 30 * 3);
      ExpectAtRest(simulation);
      return ticks;
    };
    const int once = ticks_to_get_there(0, 1'000'000);
    EXPECT_EQ(ticks_to_get_there(0, 3), once);
    EXPECT_LE(ticks_to_get_there(0.05F, 3), once * 1.05) << navigates;
  }
}

TEST(Gathering, AFormationSpacesEachByItsOwnSize) {
  using Shape = Formation::Shape;
  Scene scene;
  Random random(1);
  for (const Vec2 place : Block({-60, -10}, 6, 5, 4, random, 0.3F))
    scene.Add(Agent{.position = place, .radius = scene.agents.size() % 15 == 7 ? 1.5F : kRadius});
  std::vector<AgentId> ids(scene.agents.size());
  std::iota(ids.begin(), ids.end(), 1);
  for (const bool has_rock : {false, true}) {
    if (has_rock) scene.AddPillar({1, 1}, 2);
    for (const Shape shape : {Shape::kLine, Shape::kBox, Shape::kWedge}) {
      const std::vector<Vec2> places = scene.Build().Arrange(ids, {}, {shape}).value();
      for (size_t i = 0; i < ids.size(); ++i) {
        float nearest = INFINITY;
        for (size_t j = 0; j < ids.size(); ++j) {
          const float radii = scene.agents[i].radius + scene.agents[j].radius;
          if (j != i) nearest = std::min(nearest, Length(places[i] - places[j]) / radii);
        }
        EXPECT_GT(nearest, 1.45F) << i;
        EXPECT_LT(nearest, has_rock ? 4 : 2) << i;
      }
    }
  }
}

TEST(Gathering, AFarStrangerDoesNotChangeHowAStackSpreads) {
  Scene scene;
  scene.Add(Idler(0)).Add(Idler(0)).Add(Idler(0));
  const State alone = After(60, scene);
  const State watched = After(60, scene.Add(Idler(0, -5000)));
  for (const AgentId id : {1, 2, 3}) EXPECT_EQ(PositionOf(alone, id), PositionOf(watched, id));
}

}  // namespace
}  // namespace throng::testing
