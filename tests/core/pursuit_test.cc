#include <map>
#include <numbers>

#include "support/chaos.h"
#include "support/recording.h"

namespace throng::testing {
namespace {

using enum EventKind;

// A target of radius 0.875 at the origin, which is agent 1, and attackers to its west.
Scene Siege(int attackers, float radius, const Pursue& order, int seed = 1) {
  Scene scene;
  scene.Add(Agent{.position = {0, order.agent != 0 ? 0.0F : 50.0F}, .radius = 0.875F, .team = 2});
  Random random(seed);
  for (const Vec2 point : Block({-20, -3}, attackers / 8, 8, 0.9F, random, 0.05F))
    scene.Add(Agent{.position = point, .radius = radius, .intent = order, .team = 1});
  return scene;
}

size_t InRange(const Recording& run) { return run.Count(kInRange) - run.Count(kOutOfRange); }

Scene Duel(const Pursue& order) {
  return Scene().Add(Agent{.position = {6, 0}}).Add(Agent{.intent = order});
}

class PursuitAtRate : public ::testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(Ticks, PursuitAtRate, ::testing::Values(10, 30, 60));

TEST_P(PursuitAtRate, MeleeFillsTheRingAndTheRestWaitForAPlace) {
  Recording run(Siege(24, 0.3F, {.agent = 1, .speed = 4, .range = 0.1F}), GetParam());
  run.Run(12);
  EXPECT_GE(InRange(run), 11);
  EXPECT_THAT(run[1].position(), IsAt(0, 0));
  EXPECT_EQ(run.Count(kStuck), 0);

  const size_t ring = InRange(run);
  size_t waiting = 0;
  for (AgentId id = 2; id <= 25; ++id) {
    waiting += run[id].status() == AgentStatus::kWaiting;
    if (run[id].status() == AgentStatus::kArrived) {
      ASSERT_OK(run.simulation.Despawn(id));
    }
  }
  EXPECT_GE(waiting, 22 - ring);
  run.Run(6);
  EXPECT_GE(InRange(run), std::min<size_t>(10, 24 - ring));
}

TEST_P(PursuitAtRate, EveryArcherStandsInRangeAndKeepsItsDistance) {
  // In about one of four, an archer is left pressing on two comrades, and must give that up.
  for (int seed = 1; seed <= 12; ++seed) {
    Recording run(Siege(48, 0.375F, {.agent = 1, .speed = 4, .range = 5}, seed), GetParam());
    run.Run(15);
    EXPECT_EQ(InRange(run), 48);
    EXPECT_LE(run.Count(kOutOfRange), 4);
    for (AgentId id = 2; id <= 49; ++id) {
      EXPECT_EQ(run[id].velocity(), Vec2{});
      EXPECT_GT(Length(run[id].position()), 3.75F);
    }
  }
}

TEST_P(PursuitAtRate, ABuildingIsAttackedFromAllSides) {
  const Pursue order{.obstacle = 1, .speed = 4, .range = 0.1F, .navigate = true};
  const Obstacle house{.shape = Polygon{{{-2, -1.5F}, {2, -1.5F}, {2, 1.5F}, {-2, 1.5F}}}};
  Recording run(Siege(40, 0.3F, order).Add(house), GetParam());
  run.Run(20);
  EXPECT_GE(InRange(run), 22);
  EXPECT_EQ(run.Count(kUnreachable), 0);
  ASSERT_OK(run.simulation.RemoveObstacle(1));
  run.Run(1);
  EXPECT_EQ(run.Count(kTargetLost), 40);
  EXPECT_EQ(InRange(run), 0);
}

TEST_P(PursuitAtRate, TheFasterCatchesTheSlowerAndStaysInRange) {
  Scene scene = Duel({.agent = 1, .speed = 4, .range = 0.15F});
  scene.agents[0].desired_velocity = {1.5F, 1.5F};
  Recording run(scene, GetParam());
  run.Run(10);
  EXPECT_THAT(run.events, ElementsAre(Event{kInRange, 2, 1}));
}

TEST(Pursuit, MeleeGetsThroughARingOfItsOwnArchers) {
  Scene scene = Scene().Add(Agent{.team = 2});
  for (int i = 0; i < 36; ++i) {
    const float angle = static_cast<float>(i) * std::numbers::pi_v<float> / 18;
    scene.Add(Agent{.position = Vec2{std::cos(angle), std::sin(angle)} * 5,
                    .intent = Pursue{.agent = 1, .speed = 3, .range = 5},
                    .team = 1});
  }
  Recording run(
      scene.Add(Agent{.position = {9, 0}, .intent = Pursue{.agent = 1, .speed = 4}, .team = 1}));
  run.Run(8);
  EXPECT_EQ(run.Count(kInRange), 37);
  EXPECT_EQ(run.Count(kOutOfRange), 0);
}

TEST(Pursuit, RangeEndsAtAWallButNotAtOneThatItMayShootOver) {
  for (const bool shoots_over : {false, true}) {
    Pursue order{.agent = 1, .speed = 4, .range = 3, .navigate = true};
    if (shoots_over) order.blocked_by = 2;
    Recording run(Duel(order).AddWall({5, -4}, {5, 4}));
    run.Run(6);
    EXPECT_THAT(run.events, ElementsAre(Event{kInRange, 2, 1}));
    EXPECT_EQ(std::abs(run[2].position().y) < 0.1F, shoots_over);
  }
}

TEST(Pursuit, AWalledInTargetIsUnreachable) {
  Scene scene = Duel({.agent = 1, .speed = 4, .range = 3, .navigate = true});
  Recording run(
      scene.Add(Obstacle{.shape = Polyline{{{5, -1}, {7, -1}, {7, 1}, {5, 1}, {5, -1}}}}));
  run.Run(8);
  EXPECT_THAT(run.events, ElementsAre(Event{kUnreachable, 2}));
  ASSERT_OK(run.simulation.RemoveObstacle(1));
  run.Run(1);
  EXPECT_EQ(InRange(run), 1);
}

TEST(Pursuit, ATargetOnAnotherFloorIsReachedByTheRamp) {
  Scene scene = Storeys();
  scene.Add(Agent{.z = 4});
  Recording run(
      scene.Add(Agent{.intent = Pursue{.agent = 1, .speed = 8, .range = 2, .navigate = true}}));
  run.Run(1);
  EXPECT_THAT(run.events, IsEmpty());
  run.Run(14);
  EXPECT_THAT(run.events, ElementsAre(Event{kInRange, 2, 1}));
  EXPECT_NEAR(run[2].z(), 4, 1e-3);
}

TEST(Pursuit, ALostTargetIsReportedAndTheAgentGoesOn) {
  Recording run(Duel({.agent = 1, .speed = 4, .afterwards = Destination{{0, 5}, 4}}));
  run.Run(3);
  const AgentId ids[] = {2};
  ASSERT_OK(run.simulation.Append(ids, {{0, 9}, 4}));
  ASSERT_OK(run.simulation.Despawn(1));
  run.Run(5);
  EXPECT_THAT(run.events, ElementsAre(Event{kInRange, 2, 1}, Event{kOutOfRange, 2, 1},
                                      Event{kTargetLost, 2, 1}, Event{kArrived, 2}));
  EXPECT_THAT(run[2].position(), IsAt(0, 9, 0.1));
}

TEST(Pursuit, ALeashedAgentWalksBackToWhereItFirstSetOff) {
  Recording run(Duel({.agent = 1, .speed = 4, .leash = 4}).Add(Idler(9, 3)));
  run.Run(0.5F);
  ASSERT_OK(run.simulation.Update(2, {.intent = Pursue{.agent = 3, .speed = 4, .leash = 4}}));
  run.Run(4);
  EXPECT_THAT(run.events, ElementsAre(Event{kLeashed, 2, 3}, Event{kArrived, 2}));
  EXPECT_THAT(run[2].position(), IsAt(0, 0, 0.1));
}

TEST(Pursuit, AChangeOfSpeedReportsNothing) {
  Recording run(Duel({.agent = 1, .speed = 4}));
  run.Run(3);
  const AgentId ids[] = {1, 2, 3};
  EXPECT_THAT(run.simulation.SendAfter(ids, {.agent = 1, .speed = 2}).value(), ElementsAre(0, 2));
  run.Run(1);
  EXPECT_THAT(run.events, ElementsAre(Event{kInRange, 2, 1}));
}

TEST(Pursuit, InAndOutOfRangeAlternateThroughAnyCommands) {
  Chaos chaos = Chaos(7, 300).WithUnits();
  Recording run(chaos.scene());
  std::map<AgentId, AgentId> told;
  run.Run(12, [&](const State& /*before*/, const State& state) {
    for (const auto [kind, agent, other] : state.events()) {
      if (kind == kInRange) {
        ASSERT_TRUE(told.emplace(agent, other).second) << agent;
      }
      if (kind == kOutOfRange) {
        ASSERT_EQ(told.extract(agent).mapped(), other);
      }
    }
    for (const auto& [id, target] : told) {
      const Agent agent = state.Find(id).value().agent();
      const Pursue& pursue = std::get<Pursue>(agent.intent);
      ASSERT_EQ(pursue.agent, target);
      if (target == 0) continue;
      ASSERT_LE(Distance(state, id, target) - state.Find(target)->radius(),
                pursue.range + 1.06F * agent.radius);
    }
    chaos.Meddle(run.simulation);
  });
  EXPECT_GT(run.Count(kOutOfRange), 50);
}

TEST(Pursuit, BadOrdersAreRefusedByField) {
  Simulation simulation = Scene().Add(Idler(0)).Build();
  const std::pair<Pursue, const char*> orders[] = {
      {{.speed = 1}, "either an agent or an obstacle"},
      {{.agent = 1, .speed = 1}, "pursue.agent"},
      {{.agent = 2}, "pursue.speed"},
      {{.agent = 2, .speed = 1, .range = -1}, "pursue.range"},
      {{.agent = 2, .speed = 1, .leash = NAN}, "pursue.leash"},
      {{.agent = 2, .speed = 1, .afterwards = Destination{}}, "pursue.afterwards"}};
  for (const auto& [order, field] : orders)
    EXPECT_THAT(simulation.Update(1, {.intent = order}), FailsWith(Code::kInvalidArgument, field));
}

}  // namespace
}  // namespace throng::testing
