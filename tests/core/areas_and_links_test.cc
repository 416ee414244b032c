#include <cmath>

#include "support/journeys.h"

namespace throng::testing {
namespace {

Scene Swamp(float half_length) {
  Scene scene;
  scene.areas = {{1, Rectangle({-3, -half_length}, {3, half_length}), 4, 0.5F}};
  return scene;
}

double SecondsInSwamp(Simulation& simulation, float half_length) {
  int ticks = 0;
  Journeys run(simulation, 40, [&](const State& state) {
    const Vec2 at = PositionOf(state, 1);
    ticks += std::abs(at.x) < 2.9F && std::abs(at.y) < half_length - 0.1F;
  });
  EXPECT_THAT(run.events[EventKind::kArrived], ElementsAre(1));
  return ticks * kTimeStep;
}

TEST(Areas, AreCrossedOnlyWhereThatIsCheaper) {
  Simulation small = Swamp(5).Add(Sent({-10, 0}, {10, 0})).Build();
  EXPECT_LT(SecondsInSwamp(small, 5), 0.2);
  Simulation large = Swamp(60).Add(Sent({-10, 0}, {10, 0})).Build();
  EXPECT_NEAR(SecondsInSwamp(large, 60), 5.8, 0.5);
}

TEST(Areas, ApplyToTheirLayersAlone) {
  Scene scene = Swamp(5).Add(With(Sent({-10, 0}, {10, 0}), &Agent::layer, 2));
  scene.areas[0].layers = 1;
  Simulation simulation = scene.Build();
  EXPECT_NEAR(SecondsInSwamp(simulation, 5), 2.9, 0.1);
}

TEST(Areas, ARoadIsWorthADetour) {
  Scene scene;
  scene.areas = {{1, Rectangle({-20, 4}, {20, 6}), 0.25F}};
  const Path path = scene.Build().state().FindPath({{-20, 0}, {20, 0}, kRadius}).value();
  EXPECT_GE(std::ranges::max(path.points, {}, &Vec2::y).y, 4);
}

TEST(Areas, SlowASteeredAgentAndLeaveItsDesiredVelocity) {
  Simulation simulation = Swamp(5).Add(Walker({-2, 0}, {2, 0})).Build();
  const State state = Advance(simulation, 30);
  EXPECT_THAT(PositionOf(state, 1), IsAt(-1, 0, 0.01));
  EXPECT_THAT(state.Find(1)->agent().desired_velocity, IsAt(2, 0));
  ASSERT_OK(simulation.RemoveArea(1));
  EXPECT_THAT(VelocityOf(Advance(simulation), 1), IsAt(2, 0));
}

TEST(Areas, OneThatIsPutOnARouteIsWalkedRound) {
  Simulation simulation = Scene().Add(Sent({-12, 0}, {10, 0})).Build();
  Advance(simulation, 10);
  ASSERT_OK(simulation.PutArea(Swamp(5).areas[0]));
  EXPECT_LT(SecondsInSwamp(simulation, 5), 0.2);
}

TEST(Areas, ACostOfNothingIsRefused) {
  Area area = Swamp(5).areas[0];
  area.cost = 0;
  EXPECT_THAT(Scene().Build().PutArea(area), FailsWith(Code::kInvalidArgument, "cost is 0"));
}

Scene Moat() {
  Scene scene = Scene().AddBox({-12, -12}, {12, 12});
  scene.Add(Obstacle{.shape = Rectangle({-1, -12}, {1, 12})});
  scene.links = {{7, {{-2, 5}}, {{2, 5}}, 1}};
  return scene;
}

State UntilOnLink(Simulation& simulation) {
  State state = Advance(simulation);
  while (state.events().empty() && state.tick() < 1000) state = Advance(simulation);
  EXPECT_THAT(EventsOf(state), ElementsAre(Event{EventKind::kLinkEnter, 1, 7}));
  return state;
}

TEST(Links, LeadOneWayUnlessTheyLeadBoth) {
  for (const bool two_way : {false, true}) {
    Scene scene = Moat().Add(Sent({-9, 0}, {8, 0})).Add(Sent({9, -8}, {-9, -8}));
    scene.links[0].two_way = two_way;
    Simulation simulation = scene.Build();
    Journeys run(simulation, 40);
    EXPECT_THAT(run.events[EventKind::kArrived], SizeIs(two_way ? 2 : 1));
    EXPECT_THAT(run.events[EventKind::kUnreachable], SizeIs(two_way ? 0 : 1));
    EXPECT_EQ(run.events[EventKind::kLinkEnter], run.events[EventKind::kArrived]);
    EXPECT_EQ(run.events[EventKind::kLinkExit], run.events[EventKind::kArrived]);
  }
}

TEST(Links, TakeTheirTimeEvenIfTheyAreRemovedMeanwhile) {
  Simulation simulation = Moat().Add(Sent({-9, 0}, {8, 0})).Build();
  UntilOnLink(simulation);
  ASSERT_OK(simulation.RemoveLink(7));
  EXPECT_THAT(EventsOf(Advance(simulation, 28)), IsEmpty());
  const State landed = Advance(simulation);
  EXPECT_THAT(EventsOf(landed), ElementsAre(Event{EventKind::kLinkExit, 1, 7}));
  EXPECT_THAT(PositionOf(landed, 1), IsAt(2, 5, 0.01));
  EXPECT_THAT(Journeys(simulation, 20).events[EventKind::kArrived], ElementsAre(1));
}

TEST(Links, EveryEnterGetsOneExit) {
  const std::function<absl::Status(Simulation&)> interruptions[] = {
      [](Simulation& s) { return s.Despawn(1); },
      [](Simulation& s) {
        return s.Teleport(1, {8, 8});
      },
      [](Simulation& s) { return s.Update(1, {.active = false}); },
      [](Simulation& s) { return s.Steer(1, {}); }};
  for (const auto& interrupt : interruptions) {
    Simulation simulation = Moat().Add(Sent({-9, 0}, {8, 0})).Build();
    UntilOnLink(simulation);
    ASSERT_OK(interrupt(simulation));
    simulation = Simulation::Restore(simulation.state().Snapshot()).value();
    int exits = 0;
    for (int tick = 0; tick < 90; ++tick)
      exits += std::ranges::count(Advance(simulation).events(), Event{EventKind::kLinkExit, 1, 7});
    EXPECT_EQ(exits, 1);
  }
}

TEST(Links, OneThatIsGoneIsNotTakenAndANewOneIs) {
  Simulation simulation = Moat().Add(Sent({-9, 0}, {8, 0})).Build();
  Advance(simulation, 10);
  ASSERT_OK(simulation.RemoveLink(7));
  EXPECT_THAT(Journeys(simulation, 20).events,
              ElementsAre(::testing::Pair(EventKind::kUnreachable, ElementsAre(1))));
  ASSERT_OK(simulation.PutLink({8, {{-2, -9}}, {{2, -9}}, 0}));
  EXPECT_THAT(Journeys(simulation, 30).events[EventKind::kArrived], ElementsAre(1));
}

TEST(Links, OneThatEndsInAWallGetsAWarning) {
  Simulation simulation = Moat().Build();
  EXPECT_EQ(simulation.WarningFor(Moat().links[0]), std::nullopt);
  EXPECT_THAT(simulation.WarningFor(Link{8, {{-2, 0}}, {{0, 0}}}).value_or(""),
              HasSubstr("the end of link 8, at (0, 0), is inside an obstacle"));
}

}  // namespace
}  // namespace throng::testing
