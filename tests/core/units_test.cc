// Teams, holding, speed scales, knockbacks, appended orders, wandering and the game's own data.

#include "support/recording.h"

namespace throng::testing {
namespace {

using enum EventKind;

constexpr AgentId kFirst[] = {1};

// Agents 1 to 4 fill a gate, and twelve are sent through it. There is another 12 further north.
Scene Gate(Agent guard, uint32_t team, bool has_second_gate) {
  Scene scene;
  for (const float y : {-1.2F, -0.4F, 0.4F, 1.2F}) scene.Add(With(guard, &Agent::position, {0, y}));
  Random random(1);
  for (const Vec2 point : Block({-12, -1.8F}, 3, 4, 1.2F, random)) {
    scene.Add(Agent{.position = point,
                    .intent = Destination{.position = {14, 0}, .speed = 3, .navigate = true},
                    .team = team});
  }
  scene.Add(Obstacle{.shape = Polygon{{{-20, -10}, {20, -10}, {20, 16}, {-20, 16}}, {}, true}});
  return scene.AddBox({-2, -10}, {2, -1.6F})
      .AddBox({-2, 1.6F}, {2, has_second_gate ? 11.0F : 16.0F});
}

TEST(Teams, ALineStopsEnemiesAndLetsFriendsThrough) {
  for (const uint32_t team : {1, 2}) {
    Recording run(Gate({.team = 1}, team, false));
    run.Run(30);
    EXPECT_EQ(run.Count(kArrived), team == 1 ? 12 : 0);
    if (team == 2) {
      EXPECT_THAT(run[2].position(), IsAt(0, -0.4F));
    }
  }
}

TEST(Teams, NeitherMassNorPriorityShovesAnEnemyThatStands) {
  Recording run(Scene()
                    .Add(Agent{.team = 1})
                    .Add(Agent{.position = {-3, 0},
                               .desired_velocity = {4, 0},
                               .mass = 100,
                               .avoidance_priority = 5,
                               .avoidance_weight = 0,
                               .team = 2}));
  run.Run(3);
  EXPECT_EQ(run[1].position(), Vec2{});
}

TEST(Hold, RoutesGoRoundAClosedGate) {
  Recording run(Gate({.hold = true}, 0, true));
  run.Run(25);
  EXPECT_EQ(run.Count(kArrived), 12);
  EXPECT_EQ(run[2].position(), (Vec2{0, -0.4F}));
}

TEST(Hold, TheOnlyGateIsTakenOnceItOpens) {
  Recording run(Gate({.hold = true}, 0, false));
  run.Run(10);
  EXPECT_EQ(run.Count(kUnreachable), 12);
  for (AgentId id = 1; id <= 4; ++id) ASSERT_OK(run.simulation.Update(id, {.hold = false}));
  run.Run(25);
  EXPECT_EQ(run.Count(kArrived), 12);
}

TEST(Hold, AndAStunStopAnAgentAtOnceAndKeepItsOrder) {
  const AgentUpdate stops[] = {{.hold = true}, {.speed_scale = 0}};
  for (const AgentUpdate& stop : stops) {
    Recording run(Scene().Add(Agent{.intent = Destination{{8, 0}, 2, {{4, 0}}, false, true}}));
    run.Run(3);
    const Vec2 place = run[1].position();
    ASSERT_OK(run.simulation.Update(1, stop));
    run.Run(6);
    EXPECT_EQ(run[1].position(), place);
    ASSERT_OK(run.simulation.Update(1, {.hold = false, .speed_scale = 1}));
    run.Run(2);
    EXPECT_THAT(run.events, ElementsAre(Event{kArrived, 1}));
  }
}

TEST(SpeedScale, OfZeroEndsBeingStuck) {
  Recording run(Scene().Add(Agent{.intent = Destination{{9, 0}, 2}}).AddBox({-1, -1}, {1, 1}));
  run.Run(8);
  ASSERT_EQ(run[1].status(), AgentStatus::kStuck);
  ASSERT_OK(run.simulation.Update(1, {.speed_scale = 0}));
  run.Run(1);
  EXPECT_EQ(run[1].status(), AgentStatus::kMoving);
}

TEST(SpeedScale, MultipliesASteeredVelocityWithoutChangingIt) {
  Recording run(Scene().Add(With(Walker({}, {2, 0}), &Agent::speed_scale, 0.25F)));
  run.Run(1);
  EXPECT_THAT(run[1].position(), IsAt(0.5F, 0));
  EXPECT_EQ(run[1].agent().desired_velocity, (Vec2{2, 0}));
}

TEST(MaxSpeed, CapsInputsAndOrdersBeforeTheScale) {
  Recording run(Scene()
                    .Add(Walker({}, {9, 0}))
                    .Add(Agent{.position = {0, 5}, .intent = Destination{{99, 5}, 9}}));
  for (const AgentId id : {1, 2})
    ASSERT_OK(run.simulation.Update(id, {.speed_scale = 1.5F, .max_speed = 2}));
  run.Run(2);
  EXPECT_THAT(run[1].velocity(), IsAt(3, 0));
  EXPECT_THAT(run[2].velocity(), IsAt(3, 0));
}

TEST(Displace, GoesItsDistanceAtAnyRateAndStopsAtWallsAndHolders) {
  for (const int rate : {5, 10, 60}) {
    Scene scene;
    scene.Add(Agent{.hold = true}).Add(Idler(0, 5)).Add(Idler(0, 10)).AddWall({2, 4}, {2, 6});
    Recording run(scene.Add(Agent{.position = {2, 10}, .hold = true}), rate);
    for (AgentId id = 1; id <= 3; ++id) ASSERT_OK(run.simulation.Displace(id, {{4, 0}, 0.25F}));
    run.Run(2);
    EXPECT_THAT(run[1].position(), IsAt(4, 0));
    EXPECT_THAT(run[2].position(), IsAt(1.6F, 5, 0.01));
    EXPECT_THAT(run[3].position(), IsAt(1.24F, 10, 0.01));
  }
}

TEST(Displace, LeavesTheOrderToGoOnFromWhereItEnds) {
  Scene scene;
  scene.Add(Agent{.intent = Destination{.position = {9, 0}, .speed = 3, .navigate = true}});
  Recording run(scene.AddWall({4, 1}, {4, 12}).AddWall({4, 1}, {1, 1}));
  run.Run(0.1F);
  ASSERT_OK(run.simulation.Displace(1, {{0, 5}, 4}));
  run.Run(11);
  EXPECT_THAT(run.events, ElementsAre(Event{kArrived, 1}));
}

TEST(Append, WalksEachPlaceInTurnAndReportsThemIfAsked) {
  for (const bool navigate : {false, true}) {
    Recording run(Scene().Add(Idler(0)));
    for (const Vec2 place : {Vec2{6, 0}, {6, 6}, {0, 6}}) {
      const Destination next{
          .position = place, .speed = 3, .navigate = navigate, .report_waypoints = true};
      ASSERT_OK(run.simulation.Append(kFirst, next));
      run.Run(1);
    }
    run.Run(4);
    EXPECT_THAT(run.events,
                ElementsAre(Event{kWaypoint, 1, 0}, Event{kWaypoint, 1, 1}, Event{kArrived, 1}));
  }
}

TEST(Append, ForgetsPassedWaypointsAndSkipsAnAgentWithTooManyAhead) {
  Recording run(Scene().Add(Idler(0)));
  const auto append = [&](size_t i) {
    return run.simulation.Append(kFirst, {{2 * static_cast<float>(i + 1), 0}, 4}).value();
  };
  for (size_t i = 0; i <= kMaxWaypoints; ++i) ASSERT_THAT(append(i), IsEmpty());
  EXPECT_THAT(append(300), ElementsAre(0));
  run.Run(2);
  EXPECT_THAT(append(300), IsEmpty());
  run.Run(0.1F);
  EXPECT_EQ(std::get<Destination>(run[1].agent().intent).position.x, 602);
  EXPECT_GT(std::get<Destination>(run[1].agent().intent).waypoints[0].x, 2);
}

TEST(Append, KeepsTheFloorOfEachPlace) {
  Recording run(Storeys().Add(Idler(0)));
  ASSERT_OK(
      run.simulation.Append(kFirst, {.position = {0, 2}, .speed = 9, .navigate = true, .z = 4}));
  ASSERT_OK(
      run.simulation.Append(kFirst, {.position = {0, 0}, .speed = 9, .navigate = true, .z = 0}));
  float highest = 0;
  run.Run(25, [&](const State&, const State& state) {
    highest = std::max(highest, state.Find(1)->z());
  });
  EXPECT_NEAR(highest, 4, 1e-3);
  EXPECT_THAT(run.events, ElementsAre(Event{kArrived, 1}));
}

TEST(Wander, RoamsWhatItCanReachOfItsCircleInSilence) {
  for (const int rate : {10, 30}) {
    Scene scene;
    // The way round this wall's south end is outside the circle, and the pen has no gate.
    scene.AddWall({0, -20}, {0, 4});
    scene.Add(Obstacle{.shape = Polyline{{{3, -8}, {7, -8}, {7, -4}, {3, -4}, {3, -8}}}});
    Random random(1);
    for (const Vec2 point : Block({3, 0}, 3, 3, 1.2F, random))
      scene.Add(Agent{.position = point, .intent = Wander{{}, 10, 2, 1}});
    Recording run(scene, rate);
    std::vector<float> west(9);
    run.Run(90, [&](const State& /*before*/, const State& state) {
      for (AgentId id = 1; id <= 9; ++id) {
        ASSERT_LT(Length(PositionOf(state, id)), 11);
        west[id - 1] = std::min(west[id - 1], PositionOf(state, id).x);
      }
    });
    EXPECT_THAT(west, Each(::testing::Lt(-1)));
    EXPECT_THAT(run.events, IsEmpty());
  }
}

TEST(Data, OutlastsCompactionAndSnapshots) {
  Simulation simulation = Scene().Add(Agent{.kind = 7, .data = "orc"}).Add(Idler(5)).Build();
  const State first = simulation.state();
  for (int i = 0; i < 3000; ++i)
    ASSERT_OK(simulation.Update(2, {.data = std::string(kMaxDataBytes, static_cast<char>(i))}));
  const State restored = Simulation::Restore(simulation.state().Snapshot())->state();
  EXPECT_EQ(restored.Find(1)->data(), "orc");
  EXPECT_EQ(restored.Find(1)->kind(), 7);
  EXPECT_EQ(restored.Find(2)->data(), std::string(kMaxDataBytes, static_cast<char>(2999 % 256)));
  EXPECT_EQ(first.Find(2)->data(), "");
}

TEST(UnitFields, AreRefusedByName) {
  Simulation simulation = Scene().Add(Idler(0)).Build();
  const std::pair<AgentUpdate, const char*> updates[] = {
      {{.team = 64}, "team"},
      {{.speed_scale = -1}, "speed_scale"},
      {{.heading = INFINITY}, "heading"},
      {{.turn_rate = 0}, "turn_rate"},
      {{.max_acceleration = NAN}, "max_acceleration"},
      {{.sensor = Sensor{-1}}, "sensor.radius"},
      {{.data = std::string(kMaxDataBytes + 1, 'x')}, "data"},
      {{.intent = Wander{.speed = 1}}, "wander.radius"}};
  for (const auto& [update, field] : updates)
    EXPECT_THAT(simulation.Update(1, update), FailsWith(Code::kInvalidArgument, field));
  EXPECT_THAT(simulation.Displace(1, {{1, 0}, -1}), FailsWith(Code::kInvalidArgument, "seconds"));
}

}  // namespace
}  // namespace throng::testing
