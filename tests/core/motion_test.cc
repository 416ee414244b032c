// Small versions of the ways in which crowds go wrong, with default settings.

#include <tuple>

#include "support/motion_report.h"
#include "support/motion_scenes.h"
#include "support/testing.h"

namespace throng::testing {
namespace {

// A seed, and a unit of length.
class Motion : public ::testing::TestWithParam<std::tuple<int, float>> {
 protected:
  static int seed() { return std::get<0>(GetParam()); }
  static float scale() { return std::get<1>(GetParam()); }

  static MotionReport ExpectClean(const Scene& scene, double seconds,
                                  const MotionGoal& goal = NearDestination, double overlap = 0.12,
                                  int tick_rate = 30) {
    const MotionReport report = Judge(Scaled(scene, scale()), seconds, goal, tick_rate);
    EXPECT_TRUE(goal == nullptr || report.unfinished == 0)
        << report.unfinished << " did not finish";
    EXPECT_LE(report.overlap, overlap);
    EXPECT_LE(report.reversals, 2);
    return report;
  }

  static Scene Idlers(Agent walker) {
    Random random(seed());
    walker.position.y = random.Between(-0.3F, 0.3F);
    Scene scene = Scene().Add(walker);
    for (const Vec2 point : Block({-2.7F, -2.7F}, 7, 7, 0.9F, random))
      scene.Add(Traveller(point, point));
    return scene;
  }
};

TEST_P(Motion, AnArmyAtOnePointPacksArrivesAndRests) {
  const MotionReport report = ExpectClean(Rally(250, seed()), 50, nullptr);
  EXPECT_EQ(report.arrivals, 250);
  EXPECT_LE(report.final_speed, 1e-3 * scale());
  EXPECT_LE(report.final_overlap, 0.06);
  EXPECT_LE(report.extent, 9.5 * scale());
}

TEST_P(Motion, AnExactlyHeadOnPairPassesWithoutTouching) {
  const Vec2 start = Random(seed()).Direction() * 5;
  ExpectClean(Scene().Add(Traveller(start, -start)).Add(Traveller(-start, start)), 6,
              NearDestination, 0.01);
}

TEST_P(Motion, ASymmetricRingDoesNotLockInTheMiddle) { ExpectClean(Ring(80 + seed(), 16), 26); }

TEST_P(Motion, OpposingCrowdsPassInANarrowCorridor) { ExpectClean(Corridor(12, 4, seed()), 45); }

TEST_P(Motion, CrowdsCrossAtAnyTickRate) {
  for (const int rate : {10, 30, 120})
    ExpectClean(Crossing(7, seed()), 30, NearDestination, 0.12, rate);
}

TEST_P(Motion, ADoorDoesNotClog) {
  const auto through = [](const Agent& /*agent*/, Vec2 position) { return position.x > 0; };
  ExpectClean(Door(9, 2.4F, seed()), 24, through);
  ExpectClean(Door(6, 1.2F, seed()), 35, through);
}

TEST_P(Motion, TwoWhoWedgeEachOtherInADoorComeFree) {
  const auto through = [](const Agent& /*agent*/, Vec2 position) { return position.x > 0; };
  // About one in five of these wedges.
  for (int i = 0; i < 10; ++i) ExpectClean(Door(6, 1.2F, 10 * seed() + i), 70, through);
}

TEST_P(Motion, ACrowdFindsItsWayThroughPillars) { ExpectClean(Forest(8, seed()), 34); }

TEST_P(Motion, ACrushNeitherCollapsesNorShivers) {
  ExpectClean(Crush(14, seed()), 15, nullptr, 0.25);
}

TEST_P(Motion, IdleFriendsStepAsideAndReturn) {
  const Scene scene =
      Scaled(Idlers(With(Traveller({-8, 0}, {8, 0}), &Agent::avoidance_priority, 1)), scale());
  EXPECT_LE(Judge(scene, 12).finished, 12);
  const State state = After(900, scene);
  for (const Agent& idler : std::span(scene.agents).subspan(1)) {
    EXPECT_THAT(PositionOf(state, idler.id), IsNear(idler.position, scale()));
  }
}

TEST_P(Motion, IdleEqualsWhoFillACorridorLetOneThrough) {
  ExpectClean(Idlers(Traveller({-8, 0}, {8, 0}))
                  .AddWall({-20, 3.15F}, {20, 3.15F})
                  .AddWall({-20, -3.15F}, {20, -3.15F}),
              30);
}

TEST_P(Motion, AGiantWadesThroughASwarm) {
  Random random(seed());
  Scene scene = Scene().Add(Agent{
      .position = {-14, 0}, .radius = 5, .intent = Destination{{30, 0}, kSpeed}, .mass = 400});
  for (const Vec2 point : Block({-6, -4}, 20, 14, 0.62F, random, 0.03F))
    scene.Add(Agent{.position = point, .radius = 0.25F});
  Simulation simulation = Scaled(scene, scale()).Build();
  for (int tick = 0; tick < 23 * 30; ++tick) {
    const State state = Advance(simulation);
    for (AgentId id = 2; id <= state.agent_count(); ++id)
      ASSERT_GT(Distance(state, 1, id), 4.8 * scale());
  }
  EXPECT_GT(PositionOf(simulation.state(), 1).x, 29 * scale());
}

TEST_P(Motion, ALineOfHigherPriorityHolds) {
  Random random(seed());
  Scene scene;
  for (const float y : {-1.6F, -0.8F, 0.0F, 0.8F, 1.6F})
    scene.Add(With(Idler(0, y), &Agent::avoidance_priority, 1));
  for (const Vec2 point : Block({-16, -1.5F}, 14, 4, 1, random, 0.05F))
    scene.Add(Agent{.position = point, .desired_velocity = {3, 0}});
  scene = Scaled(scene.AddWall({-30, 2}, {30, 2}).AddWall({-30, -2}, {30, -2}), scale());
  const State state = After(600, scene);
  for (const Agent& agent : scene.agents) {
    if (agent.avoidance_priority > 0) {
      EXPECT_THAT(PositionOf(state, agent.id), IsNear(agent.position, 0.01 * scale()));
    } else {
      EXPECT_LT(PositionOf(state, agent.id).x, 0);
    }
  }
}

TEST_P(Motion, AWallEndAndABigRockAreRounded) {
  const float y = Random(seed()).Between(-2, -0.5F);
  ExpectClean(Scene().Add(Traveller({-3, y}, {3, y})).AddWall({0, -10}, {0, 0}), 10);
  ExpectClean(Scene().Add(Traveller({-10, 0}, {3.6F, 0})).AddPillar({}, 3), 15);
}

INSTANTIATE_TEST_SUITE_P(SeedsAndScales, Motion,
                         ::testing::Values(std::tuple(1, 1.0F), std::tuple(2, 100.0F),
                                           std::tuple(3, 0.03F)));

}  // namespace
}  // namespace throng::testing
