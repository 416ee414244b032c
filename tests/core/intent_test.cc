#include "support/motion_scenes.h"
#include "support/testing.h"

namespace throng::testing {
namespace {

// Steps, and returns all the events on the way.
std::vector<Event> EventsOver(int ticks, Simulation& simulation) {
  std::vector<Event> events;
  for (int i = 0; i < ticks; ++i) {
    for (const Event& event : EventsOf(Advance(simulation))) events.push_back(event);
  }
  return events;
}

Event Arrived(AgentId id) { return {EventKind::kArrived, id}; }
Event Stuck(AgentId id) { return {EventKind::kStuck, id}; }

AgentStatus StatusOf(Simulation& simulation, AgentId id) {
  return simulation.state().Find(id)->status();
}

Agent Follower(Vec2 position, AgentId leader, float distance = 0) {
  return {.position = position, .intent = Follow{leader, 3, distance}};
}

TEST(Destination, IsReachedWithoutOvershootAtAnySpeedAndTickRate) {
  for (const float speed : {0.5F, 2.0F, 30.0F, 5000.0F}) {
    for (const int rate : {5, 30, 240}) {
      for (const bool immediate : {false, true}) {
        Simulation simulation =
            Scene()
                .Add(With(Traveller({}, {5.3F, 0}, speed), &Agent::immediate_velocity, immediate))
                .Build();
        int arrivals = 0;
        for (int tick = 0; tick < 13 * rate; ++tick) {
          ASSERT_OK(simulation.Step(1.0F / rate));
          ASSERT_LE(PositionOf(simulation.state(), 1).x, 5.301) << speed << " at " << rate;
          arrivals += static_cast<int>(simulation.state().events().size());
        }
        EXPECT_THAT(PositionOf(simulation.state(), 1), IsAt(5.3F, 0, 0.01));
        EXPECT_EQ(VelocityOf(simulation.state(), 1), Vec2{});
        EXPECT_EQ(arrivals, 1) << speed << " at " << rate;
      }
    }
  }
}

TEST(Destination, StatusGoesFromIdleThroughMovingToArrived) {
  Simulation simulation = Scene().Add(Idler(0)).Build();
  EXPECT_EQ(StatusOf(simulation, 1), AgentStatus::kIdle);
  for (const float x : {2.0F, -1.0F}) {
    ASSERT_OK(simulation.Update(1, {.intent = Destination{{x, 0}, 2}}));
    EXPECT_EQ(StatusOf(simulation, 1), AgentStatus::kMoving);
    EXPECT_THAT(EventsOver(90, simulation), ElementsAre(Arrived(1)));
    EXPECT_EQ(StatusOf(simulation, 1), AgentStatus::kArrived);
  }
}

TEST(Destination, WaypointsAreVisitedInOrderAndAPatrolNeverEnds) {
  for (const bool patrol : {false, true}) {
    const std::vector<Vec2> corners = {{6, 0}, {6, 6}, {0, 6}};
    Simulation simulation =
        Scene()
            .Add(Agent{.intent = Destination{corners[2], 4, {corners[0], corners[1]}, patrol}})
            .Build();
    size_t visits = 0;
    size_t events = 0;
    for (int tick = 0; tick < 450; ++tick) {
      const State state = Advance(simulation);
      visits += Length(PositionOf(state, 1) - corners[visits % 3]) < 1;
      events += state.events().size();
    }
    EXPECT_TRUE(patrol ? visits >= 8 : visits == 3) << visits;
    EXPECT_EQ(events, patrol ? 0 : 1);
  }
}

TEST(Destination, AWaypointInsideAPillarDoesNotHoldItForEver) {
  const Scene scene =
      Scene().Add(Agent{.intent = Destination{{12, 0}, 2, {{6, 0}}}}).AddPillar({6, 0}, 1.5F);
  EXPECT_THAT(PositionOf(After(900, scene), 1), IsAt(12, 0, 0.11));
}

TEST(Destination, OneThatIsPushedOffWalksBackWithoutArrivingAgain) {
  Simulation simulation = Scene()
                              .Add(Traveller({}, {}))
                              .Add(Agent{.position = {-4, 0.3F},
                                         .radius = 1.5F,
                                         .desired_velocity = {3, 0},
                                         .avoidance_priority = 1})
                              .Build();
  EXPECT_THAT(EventsOver(40, simulation), ElementsAre(Arrived(1)));
  EXPECT_GT(Length(PositionOf(simulation.state(), 1)), 1);
  EXPECT_THAT(EventsOver(120, simulation), IsEmpty());
  EXPECT_THAT(PositionOf(simulation.state(), 1), IsAt(0, 0, 0.11));
  ASSERT_OK(simulation.Teleport(1, {0, 4}));
  EXPECT_THAT(PositionOf(Advance(simulation, 90), 1), IsAt(0, 0, 0.11));
}

TEST(Destination, OneThatIsTakenOrAgainstAWallIsStillReached) {
  const Scene occupied = Scene()
                             .Add(Traveller({}, {5, 0}))
                             .Add(Agent{.position = {5, 0}, .radius = 2, .avoidance_priority = 1});
  for (const Scene& scene :
       {occupied, Scene().Add(Traveller({}, {5, 0})).AddWall({5.1F, -9}, {5.1F, 9})}) {
    Simulation simulation = scene.Build();
    EXPECT_THAT(EventsOver(300, simulation), ElementsAre(Arrived(1)));
    EXPECT_EQ(VelocityOf(simulation.state(), 1), Vec2{});
  }
}

TEST(Destination, AWalledInAgentSaysSoAndKeepsTrying) {
  Simulation simulation =
      Scene()
          .Add(Traveller({}, {9, 0}))
          .Add(Obstacle{.shape = Polyline{{{2, 2}, {-2, 2}, {-2, -2}, {2, -2}, {2, 2}}}})
          .Build();
  EXPECT_THAT(EventsOver(600, simulation), ElementsAre(Stuck(1)));
  EXPECT_EQ(StatusOf(simulation, 1), AgentStatus::kStuck);
  ASSERT_OK(simulation.RemoveObstacle(1));
  EXPECT_THAT(EventsOver(200, simulation), ElementsAre(Arrived(1)));
}

TEST(Destination, RepeatingItChangesNothing) {
  const Scene scene = Rally(49, 1);
  Simulation simulation = scene.Build();
  for (int tick = 0; tick < 600; ++tick) {
    for (const Agent& agent : scene.agents)
      ASSERT_OK(simulation.Update(agent.id, {.intent = agent.intent}));
    Advance(simulation);
  }
  EXPECT_EQ(simulation.state().Hash(), After(600, scene).Hash());
}

TEST(Destination, ArrivalDoesNotSpreadThroughAWall) {
  Scene scene = Scene().Add(Traveller({3, 0}, {0.5F, 0})).AddBox({0, -20}, {9, 20});
  for (const float y : {-2.0F, -1.0F, 0.0F, 1.0F, 2.0F}) scene.Add(Traveller({-4, y}, {0.5F, 0}));
  Simulation simulation = scene.Build();
  for (const Event& event : EventsOver(600, simulation))
    EXPECT_TRUE(event.kind == EventKind::kStuck || event == Arrived(1));
}

TEST(Destination, OneThatArrivedFarOffClosesInWhenTheWayClears) {
  Simulation simulation = Scene()
                              .Add(Traveller({-20, 0}, {}))
                              .Add(Agent{.radius = 10, .avoidance_priority = 1})
                              .Build();
  EXPECT_THAT(EventsOver(600, simulation), ElementsAre(Arrived(1)));
  ASSERT_OK(simulation.Despawn(2));
  EXPECT_THAT(EventsOver(300, simulation), IsEmpty());
  EXPECT_THAT(PositionOf(simulation.state(), 1), IsAt(0, 0, 0.11));
}

TEST(Destination, AVerySlowAgentIsNotStuck) {
  Simulation simulation = Scene().Add(Traveller({}, {9, 0}, 0.01F)).Build();
  EXPECT_THAT(EventsOver(600, simulation), IsEmpty());
}

TEST(Intent, SettingOneDropsTheOthersAndAZeroVelocityStops) {
  Simulation simulation = Scene().Add(Traveller({}, {50, 0})).Add(Idler(0, 30)).Build();
  Advance(simulation, 10);
  ASSERT_OK(simulation.Update(1, {.mass = 2}));
  EXPECT_EQ(simulation.state().agent(0).intent, Intent(Destination{{50, 0}, 2}));
  ASSERT_OK(simulation.Update(1, {.intent = Follow{2, 1}}));
  EXPECT_GT(VelocityOf(Advance(simulation, 20), 1).y, 0.9);
  ASSERT_OK(simulation.Steer(1, {}));
  EXPECT_EQ(VelocityOf(Advance(simulation, 60), 1), Vec2{});
  EXPECT_EQ(simulation.state().agent(0).intent, Intent{});
}

TEST(Intent, SurvivesDeactivationAndThousandsOfOtherOrders) {
  const Destination route{{6, 0}, 2, {{3, 3}}};
  Simulation simulation = Scene()
                              .Add(Agent{.intent = route})
                              .Add(Agent{.position = {0, -5}, .intent = route})
                              .Add(Idler(0, 30))
                              .Build();
  ASSERT_OK(simulation.Update(2, {.active = false}));
  for (int tick = 0; tick < 200; ++tick) {
    for (int i = 0; i < 50; ++i)
      ASSERT_OK(
          simulation.Update(3, {.intent = Destination{{static_cast<float>(i), 30}, 1, {{}}}}));
    Advance(simulation);
  }
  EXPECT_THAT(PositionOf(simulation.state(), 1), IsAt(6, 0, 0.11));
  EXPECT_EQ(simulation.state().agent(1).intent, Intent(route));
}

TEST(Intent, BadOnesAreRefusedByName) {
  Simulation simulation = Scene().Add(Idler(0)).Build();
  const std::pair<Intent, const char*> cases[] = {
      {Destination{}, "destination.speed is 0"},
      {Destination{{1e9F, 0}, 1}, "destination.position"},
      {Destination{{}, 1, {{0, 1e9F}}}, "destination.waypoints"},
      {Destination{{}, 1, std::vector<Vec2>(257)}, "destination.waypoints has 257"},
      {Destination{{}, 1, {}, true}, "a patrol needs one"},
      {Follow{1, 1}, "follow.agent is 1"},
      {Follow{2, 1, -1}, "follow.distance is -1"},
      {InFlock{0}, "flock is 0"}};
  for (const auto& [intent, message] : cases)
    EXPECT_THAT(simulation.Update(1, {.intent = intent}),
                FailsWith(Code::kInvalidArgument, message));
  EXPECT_THAT(simulation.Update(1, {.intent = InFlock{4}}),
              FailsWith(Code::kNotFound, "flock is 4"));
}

TEST(Follow, KeepsItsDistanceAtTheLeadersPaceAndRestsWhenItStops) {
  Simulation simulation = Scene().Add(Walker({}, {1, 0})).Add(Follower({-9, 4}, 1, 2)).Build();
  EXPECT_THAT(EventsOver(450, simulation), IsEmpty());
  EXPECT_NEAR(Distance(simulation.state(), 1, 2), 2, 0.05);
  EXPECT_THAT(VelocityOf(simulation.state(), 2), IsAt(1, 0, 0.05));
  ASSERT_OK(simulation.Steer(1, {}));
  EXPECT_EQ(VelocityOf(Advance(simulation, 90), 2), Vec2{});
  EXPECT_EQ(StatusOf(simulation, 2), AgentStatus::kArrived);
  ASSERT_OK(simulation.Steer(1, {0, 1}));
  EXPECT_NEAR(Distance(Advance(simulation, 300), 1, 2), 2, 0.05);
}

TEST(Follow, ALeaderThatIsFasterIsNotACauseForStuck) {
  Simulation simulation = Scene().Add(Walker({}, {9, 0})).Add(Follower({-2, 0}, 1)).Build();
  EXPECT_THAT(EventsOver(300, simulation), IsEmpty());
}

TEST(Follow, WaitsForAnInactiveLeaderAndReportsOneThatHasGone) {
  Simulation simulation =
      Scene().Add(Agent{.position = {30, 0}, .active = false}).Add(Follower({}, 1)).Build();
  EXPECT_EQ(PositionOf(Advance(simulation, 10), 2), Vec2{});
  EXPECT_EQ(StatusOf(simulation, 2), AgentStatus::kIdle);
  ASSERT_OK(simulation.Update(1, {.active = true}));
  EXPECT_GT(PositionOf(Advance(simulation, 10), 2).x, 0.5);
  ASSERT_OK(simulation.Despawn(1));
  EXPECT_THAT(EventsOver(90, simulation), ElementsAre(Event{EventKind::kLeaderLost, 2, 1}));
  EXPECT_EQ(VelocityOf(simulation.state(), 2), Vec2{});
  EXPECT_EQ(simulation.state().agent(0).intent, Intent{});
}

TEST(Follow, ACrowdPacksRoundAStandingLeaderAndRests) {
  Random random(1);
  Scene scene = Scene().Add(Agent{.avoidance_priority = 1});
  for (const Vec2 point : Block({5, -4}, 7, 7, 1.4F, random, 0.2F)) scene.Add(Follower(point, 1));
  const State state = After(900, scene);
  for (AgentId id = 2; id <= 50; ++id) {
    EXPECT_EQ(VelocityOf(state, id), Vec2{});
    EXPECT_LT(Distance(state, 1, id), 7);
  }
}

}  // namespace
}  // namespace throng::testing
