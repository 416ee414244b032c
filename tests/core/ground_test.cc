#include <cmath>

#include "support/chaos.h"
#include "support/internals.h"
#include "support/journeys.h"
#include "world/validator.h"

namespace throng::testing {
namespace {

Agent On(float z, Agent agent) { return With(std::move(agent), &Agent::z, z); }

Agent Climber(Vec2 from, float z, Vec2 to, float to_z) {
  Agent agent = On(z, Sent(from, to));
  std::get<Destination>(agent.intent).z = to_z;
  return agent;
}

TEST(Ground, AgentsStandOnTheNearestFloor) {
  Simulation simulation = Storeys()
                              .Add(On(0.7F, Idler(0)))
                              .Add(On(30, Idler(3)))
                              .Add(Agent{.position = {15, -8}})
                              .Build();
  const State state = Advance(simulation);
  EXPECT_FLOAT_EQ(state.Find(1)->z(), 0);
  EXPECT_FLOAT_EQ(state.Find(2)->z(), 4);
  EXPECT_FLOAT_EQ(state.Find(3)->z(), 1);
  EXPECT_EQ(simulation.WarningFor(Place{{}, 0.7F}), std::nullopt);
  EXPECT_THAT(simulation.WarningFor(Place{{}, 30}).value_or(""), HasSubstr("no floor near"));
  ASSERT_OK(simulation.TeleportTo(1, {{1, 1}, 5}));
  EXPECT_FLOAT_EQ(simulation.state().Find(1)->z(), 4);
}

TEST(Ground, ARouteLeadsUpTheRampsToThePlaceOverhead) {
  Simulation simulation = Storeys().Add(Climber({}, 0, {}, 4)).Build();
  float z = 0;
  Journeys run(simulation, 60, [&](const State& state) {
    EXPECT_NEAR(state.Find(1)->z(), z, 0.02);
    z = state.Find(1)->z();
  });
  EXPECT_THAT(run.events, ElementsAre(::testing::Pair(EventKind::kArrived, ElementsAre(1))));
  EXPECT_FLOAT_EQ(z, 4);
  // Round the inner edges of both ramps.
  EXPECT_NEAR(run.lengths[1], 2 * std::hypot(10, 6) + 32 + 2, 1.5);
}

TEST(Ground, ALadderIsTakenWhenItIsQuicker) {
  Scene scene = Storeys().Add(Climber({}, 0, {}, 4));
  scene.links = {{1, {{-5, 0}, 0}, {{-5, 0}, 4}, 4}};
  Simulation simulation = scene.Build();
  Journeys run(simulation, 15);
  EXPECT_THAT(run.events[EventKind::kArrived], ElementsAre(1));
  EXPECT_THAT(run.events[EventKind::kStuck], IsEmpty());
  EXPECT_FLOAT_EQ(run.last.Find(1)->z(), 4);
}

TEST(Ground, AgentsOnDifferentFloorsNeverMeet) {
  Scene scene = Storeys();
  scene.Add(With(Walker({-2, 0}, {2, 0}), &Agent::contact_event_mask, 1));
  scene.Add(On(4, With(Walker({2, 0}, {-2, 0}), &Agent::direct_control, true)));
  Simulation simulation = scene.Build();
  for (int tick = 0; tick < 60; ++tick) EXPECT_THAT(Advance(simulation).events(), IsEmpty());
  EXPECT_THAT(PositionOf(simulation.state(), 1), IsAt(2, 0, 0.001));
  EXPECT_THAT(PositionOf(simulation.state(), 2), IsAt(-2, 0, 0.001));
}

TEST(Ground, FlocksOnDifferentFloorsDoNotSeeEachOther) {
  const auto path_of_first = [](bool with_another) {
    Scene scene = Storeys();
    scene.flocks = {{1, 5, 1, {{"cohesion"}}}};
    scene.Add(With(Walker({}, {1, 0}), &Agent::intent, InFlock{1}));
    if (with_another) scene.Add(On(4, With(Walker({0, 2}, {0, 1}), &Agent::intent, InFlock{1})));
    return PositionOf(After(30, scene), 1);
  };
  EXPECT_EQ(path_of_first(true), path_of_first(false));
}

TEST(Ground, AnObstacleCanStandOnOneFloor) {
  Scene scene = Storeys().AddWall({0, -10}, {0, 10});
  scene.obstacles[0].z = 4;
  const Agent walker = With(Walker({-2, 0}, {2, 0}), &Agent::avoidance_weight, 0);
  const State state = After(60, scene.Add(walker).Add(On(4, walker)));
  EXPECT_NEAR(PositionOf(state, 1).x, 2, 0.001);
  EXPECT_NEAR(PositionOf(state, 2).x, -kRadius, 0.01);
}

TEST(Ground, NobodyIsPressedOffAnEdge) {
  Scene scene = Storeys();
  Random random(1);
  for (const Vec2 position : Block({-9, -9}, 15, 15, 1.2F, random, 0.1F)) {
    scene.Add(On(4, Walker(position, {-random.Between(1, 300), 2})));
    // No mask lets an agent through an edge.
    scene.agents.back().collision_mask = random.OneOf({kAllLayers, 0U});
  }
  Simulation simulation = scene.Build();
  for (int tick = 0; tick < 90; ++tick) {
    const State state = Advance(simulation);
    for (size_t i = 0; i < state.active_count(); ++i) {
      ASSERT_GT(state.active(i).position().x, -10);
      ASSERT_LT(state.active(i).position().y, 10);
      ASSERT_FLOAT_EQ(state.active(i).z(), 4);
    }
  }
}

TEST(Ground, QueriesTellFloorsApart) {
  const State state = Storeys().Add(Idler(3)).Add(On(4, Idler(5))).Build().state();
  Hit hits[4];
  Ray ray{.direction = {1, 0}, .distance = 50, .include_obstacles = true};
  EXPECT_EQ(state.Raycast(ray, hits)->hit_count, 2);
  ray.z = 4;
  ASSERT_EQ(state.Raycast(ray, hits)->hit_count, 2);
  EXPECT_EQ(hits[0].agent, 2);
  EXPECT_EQ(hits[1].obstacle, kGroundEdge);
  EXPECT_FLOAT_EQ(hits[1].distance, 10);
  ASSERT_EQ(state.space().Overlap({.region = Region::Circle({}, 8), .z = 0}, hits)->hit_count, 1);
  EXPECT_EQ(hits[0].agent, 1);
}

TEST(Ground, ARayFollowsItsFloorUpASlope) {
  const State state =
      Scene().AddFloor({0, -5}, {40, 5}, 0, 12).Add(On(9, Idler(30))).Build().state();
  Hit hit;
  EXPECT_EQ(
      state.Raycast({.origin = {1, 0}, .direction = {1, 0}, .distance = 35, .z = 0}, {&hit, 1})
          ->hit_count,
      1);
}

TEST(Ground, BadTrianglesAreCountedAndTheRestIsUsed) {
  Ground ground = Scene().AddFloor({-5, -5}, {5, 5}, 0, 0, 2).ground;
  ground.triangles.push_back(ground.triangles[0]);
  ground.triangles.push_back({0, 1, 1});
  std::swap(ground.triangles[3][0], ground.triangles[3][1]);
  Simulation simulation = Scene().Build();
  EXPECT_THAT(simulation.SetGround(ground).value(),
              ElementsAre(AllOf(HasSubstr("1 degenerate and 1 repeated"), HasSubstr("1 flipped"))));
  EXPECT_THAT(simulation.state().FindPath({{-4, -4}, {4, -3}, kRadius})->points, SizeIs(2));
  EXPECT_THAT(simulation.SetGround(ground), FailsWith(Code::kFailedPrecondition, "already"));
}

class Levels : public ::testing::TestWithParam<int> {};

TEST_P(Levels, StayValidAndRestoreExactlyUnderRandomCommands) {
  Chaos chaos = Chaos(GetParam(), 300).WithLevel(GetParam() % 2 == 0);
  Chaos same_chaos = chaos;
  Simulation steady = chaos.scene().Build({.threads = 2});
  Simulation restored = chaos.scene().Build();
  std::set<AgentId> on_links;
  int trips = 0;
  for (int tick = 0; tick < 120; ++tick) {
    SCOPED_TRACE(tick);
    chaos.Meddle(steady);
    same_chaos.Meddle(restored);
    if (tick % 5 == 0)
      restored = Simulation::Restore(restored.state().Snapshot(), {.threads = 1}).value();
    const State state = Advance(steady);
    ASSERT_OK(internal::CheckInvariants(WorldOf(state)));
    ASSERT_EQ(state.Hash(), Advance(restored).Hash());
    // A tick lists enters before exits, whichever came first.
    std::multiset<AgentId> open(on_links.begin(), on_links.end());
    for (const Event& event : state.events()) {
      if (event.kind == EventKind::kLinkEnter) open.insert(event.agent), ++trips;
      if (event.kind != EventKind::kLinkExit) continue;
      ASSERT_TRUE(open.contains(event.agent));
      open.erase(open.find(event.agent));
    }
    on_links = {open.begin(), open.end()};
    ASSERT_EQ(on_links.size(), open.size());
  }
  EXPECT_GT(trips, 0);
}

INSTANTIATE_TEST_SUITE_P(Seeds, Levels, ::testing::Range(0, 8));

}  // namespace
}  // namespace throng::testing
