#include <numbers>

#include "support/recording.h"

namespace throng::testing {
namespace {

constexpr float kHalfTurn = std::numbers::pi_v<float>;

Agent Tank(Vec2 position, float heading, Vec2 goal) {
  return {.position = position,
          .radius = 0.9F,
          .intent = Destination{.position = goal, .speed = 3, .navigate = true},
          .heading = heading,
          .turn_rate = 1.5F,
          .max_acceleration = 3};
}

float TurnBetween(float a, float b) { return std::abs(std::remainder(a - b, 2 * kHalfTurn)); }
Vec2 FrontOf(const AgentView& agent) {
  return {std::cos(agent.heading()), std::sin(agent.heading())};
}

class VehiclesAtRate : public ::testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(Ticks, VehiclesAtRate, ::testing::Values(10, 30, 60));

TEST_P(VehiclesAtRate, OneKeepsToItsLimitsAndStopsOnItsPlace) {
  const auto rate = static_cast<float>(GetParam());
  Recording run(Scene().Add(Tank({}, kHalfTurn, {12, 0})).AddBox({5, -3}, {7, 3}), GetParam());
  run.Run(15, [&](const State& before, const State& after) {
    const AgentView was = *before.Find(1);
    const AgentView is = *after.Find(1);
    ASSERT_LE(TurnBetween(is.heading(), was.heading()) * rate, 1.501F);
    ASSERT_LE((Length(is.velocity()) - Length(was.velocity())) * rate, 3.001F);
    ASSERT_LE(std::abs(Cross(FrontOf(is), is.position() - was.position())) * rate, 0.15F);
  });
  EXPECT_THAT(run.events, ElementsAre(Event{EventKind::kArrived, 1}));
  EXPECT_THAT(run[1].position(), IsAt(12, 0, 0.25));
}

TEST_P(VehiclesAtRate, TwoColumnsTakeTurnsInATunnelOfOneLane) {
  Scene scene;
  scene.AddBox({-5, 1.3F}, {5, 30}).AddBox({-5, -30}, {5, -1.3F});
  for (const float y : {-2.5F, 0.0F, 2.5F})
    scene.Add(Tank({-10, y}, 0, {18, y})).Add(Tank({10, y}, kHalfTurn, {-18, y}));
  Recording run(scene, GetParam());
  run.Run(70);
  EXPECT_EQ(run.Count(EventKind::kArrived), 6);
}

TEST(Vehicles, BackUpToAPlaceJustBehindThem) {
  Recording run(Scene().Add(Tank({}, 0, {-2, 0})));
  run.Run(4);
  EXPECT_THAT(run[1].position(), IsAt(-2, 0, 0.1));
  EXPECT_LT(TurnBetween(run[1].heading(), 0), 0.01F);
}

TEST(Vehicles, AreNotStuckWhileTheyTurn) {
  Recording run(Scene().Add(With(Tank({}, kHalfTurn, {9, 0}), &Agent::turn_rate, 0.3F)));
  run.Run(25);
  EXPECT_THAT(run.events, ElementsAre(Event{EventKind::kArrived, 1}));
}

TEST(Vehicles, WithOnlyAnAccelerationBrakeInTime) {
  Recording run(Scene().Add(Agent{.intent = Destination{{20, 0}, 6}, .max_acceleration = 2}));
  run.Run(10, [](const State& before, const State& after) {
    ASSERT_LE(Length(VelocityOf(after, 1) - VelocityOf(before, 1)), 2.001F * kTimeStep);
    ASSERT_LT(PositionOf(after, 1).x, 20.1F);
  });
  EXPECT_EQ(run[1].status(), AgentStatus::kArrived);
}

TEST(Headings, FollowTheMotionSmoothlyStayAtRestAndChangeNoResult) {
  const Scene scene = Scene().Add(Agent{.intent = Destination{{3, 3}, 2, {{3, 0}}}});
  Recording run(scene);
  run.simulation.TrackHeadings();
  run.Run(6, [](const State& before, const State& after) {
    ASSERT_LT(TurnBetween(before.Find(1)->heading(), after.Find(1)->heading()), 0.2F);
  });
  EXPECT_NEAR(run[1].heading(), 1.35F, 0.1F);
  Recording untracked(scene);
  untracked.Run(6);
  EXPECT_EQ(run.state.Hash(), untracked.state.Hash());
}

TEST(Headings, TurnToAFacingAtRestOrAlsoOnTheWay) {
  for (const bool while_moving : {false, true}) {
    Recording run(
        Scene().Add(Agent{.intent = Destination{{4, 0}, 2}, .heading = 0}).Add(Idler(4, 50)));
    ASSERT_OK(run.simulation.Face(1, {.agent = 2, .while_moving = while_moving}));
    run.Run(1);
    EXPECT_NEAR(run[1].heading(), while_moving ? kHalfTurn / 2 : 0, 0.1F);
    run.Run(3);
    EXPECT_NEAR(run[1].heading(), kHalfTurn / 2, 0.01F);
  }
}

TEST(Headings, OfAVehicleTurnToAFacingAtItsRate) {
  Recording run(Scene().Add(Agent{.turn_rate = 1}));
  ASSERT_OK(run.simulation.Face(1, {.direction = {0, -5}}));
  run.Run(1);
  EXPECT_NEAR(run[1].heading(), -1, 1e-4);
  run.Run(1);
  EXPECT_NEAR(run[1].heading(), -kHalfTurn / 2, 1e-6);
}

}  // namespace
}  // namespace throng::testing
