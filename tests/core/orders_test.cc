// Orders as players give them: in a hurry, again and again, and to places that move.

#include <cmath>
#include <numeric>

#include "support/journeys.h"

namespace throng::testing {
namespace {

Scene Building() { return Scene().Add(Obstacle{.shape = Rectangle({-5, -8}, {5, 8})}); }

TEST(Orders, GetTheirRouteInTheTickThatTheyAreGiven) {
  Scene scene = Building();
  for (const float radius : {0.3F, 0.45F, 0.7F, 1.0F, 1.4F})
    scene.Add(With(Sent({-9, 1}, {9, 1}, radius), &Agent::collision_mask, 1)).agents.back().layer =
        2;
  const State state = After(1, scene);
  for (const Agent& agent : scene.agents) {
    EXPECT_GE(state.Find(agent.id)->route().points.size(), 4);
    EXPECT_GT(VelocityOf(state, agent.id).y, VelocityOf(state, agent.id).x);
  }
}

TEST(Orders, AreServedOldestFirstAndThoseWhoWaitStandStill) {
  Scene scene = City(2000);
  const std::vector<Agent> streets = std::exchange(scene.agents, {});
  scene.limits.route_work = 1000;
  Simulation simulation = scene.Build();
  // Newcomers have lower ids, and come faster than they can be served.
  std::map<AgentId, uint64_t> waiting_since;
  AgentId next = streets.size();
  size_t served = 0;
  for (uint64_t tick = 0; tick < 20; ++tick) {
    for (int i = 0; i < 60; ++i, --next) {
      Agent agent = Sent(streets[next - 1].position, streets[streets.size() - next].position);
      agent.id = next;
      agent.layer = 2;
      agent.collision_mask = 1;
      ASSERT_OK(simulation.Spawn(agent));
      waiting_since[next] = tick;
    }
    const State state = Advance(simulation);
    uint64_t oldest_left = tick;
    uint64_t newest_served = 0;
    served += std::erase_if(waiting_since, [&](const auto& entry) {
      const AgentView agent = *state.Find(entry.first);
      const Path route = agent.route();
      // A straight line needs no search, and so need not wait for one.
      if (route.points.size() > 2) newest_served = std::max(newest_served, entry.second);
      if (!route.points.empty()) return true;
      oldest_left = std::min(oldest_left, entry.second);
      EXPECT_EQ(agent.velocity(), Vec2{});
      return false;
    });
    EXPECT_LE(newest_served, oldest_left) << tick;
    EXPECT_EQ(state.awaiting_routes(), waiting_since.size());
  }
  EXPECT_GT(served, 20);
  EXPECT_GT(waiting_since.size(), 100);
}

TEST(Orders, AGoalThatMovesEveryTickIsReached) {
  Simulation simulation = Building().Add(Idler(-9)).Build();
  Vec2 quarry;
  for (int tick = 0; tick < 30 * 17; ++tick) {
    quarry = {9, 1.5F * std::sin(static_cast<float>(tick) / 23)};
    ASSERT_OK(simulation.Update(1, {.intent = To(quarry)}));
    Advance(simulation);
  }
  EXPECT_THAT(PositionOf(simulation.state(), 1), IsNear(quarry, 2.5));
}

TEST(Orders, ANearOrderLeavesTheStuckTimerRunning) {
  // Another agent, too heavy to push, fills the only door.
  Scene scene = Scene().AddWall({0, -20}, {0, -0.6F}).AddWall({0, 0.6F}, {0, 20});
  scene.Add(Idler(-3)).Add(Agent{.radius = 0.55F, .mass = kMaxMass, .avoidance_weight = 0});
  Simulation simulation = scene.Build();
  int stuck = 0;
  for (int tick = 0; tick < 30 * 8; ++tick) {
    ASSERT_OK(simulation.Update(1, {.intent = To({8, 0.01F * static_cast<float>(tick % 5)})}));
    stuck += std::ranges::count(Advance(simulation).events(), Event{EventKind::kStuck, 1});
  }
  EXPECT_GE(stuck, 1);
}

TEST(Orders, AGoalInsideABuildingLeadsToItsNearSide) {
  for (const Vec2 side : {Vec2{1, 0}, {0, 1}, {-1, 0}, {0, -1}}) {
    Simulation simulation = Scene()
                                .Add(Obstacle{.shape = Rectangle({-4, -4}, {4, 4})})
                                .Add(Sent(side * 15, {0.5F, 0}))
                                .Build();
    Journeys run(simulation, 20);
    EXPECT_THAT(PositionOf(run.last, 1), IsNear(side * (4 + kRadius), 0.5));
    EXPECT_THAT(run.events[EventKind::kUnreachable], ElementsAre(1));
  }
}

TEST(Orders, SightAndRoutesAgreeAboutAGapAsWideAsTheAgent) {
  for (const float width : {0.98F, 0.995F, 1.0F, 1.005F, 1.02F}) {
    SCOPED_TRACE(width);
    const float half = width * kRadius;
    const State state = Scene()
                            .AddBox({-9, -9}, {9, 9})
                            .AddWall({0, -9}, {0, -half})
                            .AddWall({0, half}, {0, 9})
                            .Build()
                            .state();
    const bool straight = state.FindPath({{-5, 0}, {5, 0}, kRadius})->reached;
    EXPECT_EQ(straight, width >= 1);
    EXPECT_EQ(state.FindPath({{-5, 4}, {5, 6}, kRadius})->reached, straight);
  }
}

TEST(Orders, AFollowerThatNavigatesFindsItsLeaderBehindAWall) {
  for (const float seconds : {kTimeStep, 0.1F}) {
    Scene scene = Scene().AddWall({0, -12}, {0, -1}).AddWall({0, 1}, {0, 30});
    scene.Add(Sent({-2, 8}, {2, 10}));
    scene.Add(Agent{.position = {-2, 10}, .intent = Follow{1, 2.4F, 2, true}});
    Simulation simulation = scene.Build();
    for (int64_t left = std::lround(20 / seconds); left > 0; --left)
      ASSERT_OK(simulation.Step(seconds));
    const State state = simulation.state();
    EXPECT_GT(PositionOf(state, 2).x, 0);
    EXPECT_LT(Distance(state, 1, 2), 2.5);
    EXPECT_EQ(state.Find(2)->status(), AgentStatus::kArrived);
  }
}

TEST(Orders, SendingManyIsTheSameAsUpdatingEach) {
  const Scene scene = City(300);
  Simulation sent = scene.Build();
  Simulation updated = scene.Build();
  std::vector<AgentId> ids(200);
  std::iota(ids.begin(), ids.end(), 150);
  for (const Vec2 goal : {Vec2{1, 1}, {1, 1}, {1.5F, 1}, {20, 20}}) {
    std::vector<size_t> missing;
    for (size_t i = 0; i < ids.size(); ++i) {
      if (!updated.Update(ids[i], {.intent = To(goal)}).ok()) missing.push_back(i);
    }
    ASSERT_THAT(missing, ::testing::Not(IsEmpty()));
    EXPECT_EQ(sent.Send(ids, To(goal)).value(), missing);
    EXPECT_EQ(Advance(sent, 5).Hash(), Advance(updated, 5).Hash());
  }
  const float speeds[] = {1};
  EXPECT_THAT(sent.Send(ids, To({}), speeds), FailsWith(Code::kInvalidArgument, "1 speeds"));
}

TEST(Places, TheNearestFreeOneSuitsTheRadius) {
  const State state = Building().Build().state();
  for (const float radius : {0.3F, 2.0F}) {
    EXPECT_THAT(state.NearestFreePlace({{{4, 1}}, radius})->place->position,
                IsAt(5 + radius, 1, 0.1));
  }
  EXPECT_THAT(state.NearestFreePlace({{{9, 1}}, kRadius})->place->position, IsAt(9, 1));
}

TEST(Places, RandomOnesAreReachableAndSpreadEvenly) {
  const State state = Scene().AddBox({0, 0}, {10, 10}).Build().state();
  int left = 0;
  for (uint64_t seed = 0; seed < 400; ++seed) {
    const Vec2 place = state.RandomPlace({{{1, 1}}, kRadius}, 100, seed)->place.value().position;
    EXPECT_LE(std::max(std::abs(place.x - 5), std::abs(place.y - 5)), 5 - kRadius + 0.01);
    EXPECT_EQ(place, state.RandomPlace({{{1, 1}}, kRadius}, 100, seed)->place->position);
    left += place.x < 5;
  }
  EXPECT_NEAR(left, 200, 40);
}

}  // namespace
}  // namespace throng::testing
