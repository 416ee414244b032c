#include <algorithm>
#include <cmath>
#include <map>

#include "model/outline.h"
#include "support/journeys.h"
#include "support/motion_report.h"
#include "support/path_oracle.h"
#include "support/testing.h"

namespace throng::testing {
namespace {

Obstacle AnyObstacle(Random& random, float scale) {
  const Vec2 center = random.Within(18 * scale);
  const auto nearby = [&](float extent) { return center + random.Within(extent * scale); };
  const float radius = scale * random.OneOf({0.0F, 0.0F, 0.3F});
  switch (random.Below(6)) {
    case 0:
      return {.shape = Circle{center, scale * random.Between(0.2F, 4)}};
    case 1:
      return {.shape = Polyline{{nearby(7), nearby(7), nearby(7)}, radius}};
    case 2:
      return {.shape = Polygon{{nearby(5), nearby(5), nearby(5)}}};
    default:
      return {.shape = Segment{nearby(10), nearby(10), radius}};
  }
}

class RandomMaps : public ::testing::TestWithParam<int> {
 protected:
  RandomMaps() {
    for (int i = 0; i < 12 + GetParam() % 5 * 5; ++i) scene_.Add(AnyObstacle(random_, scale_));
  }

  Random random_{static_cast<uint64_t>(GetParam())};
  const float scale_ = random_.OneOf({0.05F, 1.0F, 100.0F});
  Scene scene_;
};

TEST_P(RandomMaps, EveryAgentArrivesByANearlyShortestPathOrIsWalledOff) {
  const float radius = scale_ * random_.Between(0.2F, 0.7F);
  // A gap between these two sizes may count as open or closed.
  const PathOracle tight(scene_.obstacles, 0.97 * radius);
  const PathOracle loose(scene_.obstacles, 1.1 * radius);
  const auto any_place = [&] {
    for (;;) {
      const Vec2 place = random_.Within(20 * scale_);
      const auto inside = [&](const Obstacle& o) {
        return o.shape.index() == 3 && internal::Encloses(std::get<Polygon>(o.shape).points, place);
      };
      if (loose.Fits(place) &&
          std::none_of(scene_.obstacles.begin(), scene_.obstacles.end(), inside))
        return place;
    }
  };
  // They collide with the obstacles alone.
  for (int i = 0; i < 30; ++i) {
    scene_.Add(Agent{.position = any_place(),
                     .radius = radius,
                     .intent = To(any_place(), kSpeed * scale_),
                     .layer = 2,
                     .collision_mask = 1});
  }
  Simulation simulation = scene_.Build();
  Journeys run(simulation, 120);
  for (const Agent& agent : scene_.agents) {
    SCOPED_TRACE(agent.id);
    const Vec2 goal = std::get<Destination>(agent.intent).position;
    const auto told = [&](EventKind kind) {
      return std::count(run.events[kind].begin(), run.events[kind].end(), agent.id);
    };
    const Path path = run.last.FindPath({agent.position, goal, radius}).value();
    for (size_t i = 1; i < path.points.size(); ++i)
      ASSERT_TRUE(tight.IsClear(path.points[i - 1], path.points[i]));
    ASSERT_EQ(told(EventKind::kArrived) + told(EventKind::kUnreachable), 1);
    ASSERT_EQ(path.reached, told(EventKind::kArrived) == 1);
    EXPECT_THAT(PositionOf(run.last, agent.id), IsNear(path.points.back(), 1.5 * radius));
    const double shortest = loose.Shortest(agent.position, goal);
    if (!path.reached) {
      EXPECT_EQ(shortest, INFINITY);
      continue;
    }
    EXPECT_LE(run.lengths[agent.id], 1.1 * shortest);
    EXPECT_LE(path.length, 1.1 * shortest);
  }
}

TEST_P(RandomMaps, AnyHistoryOfChangesGivesTheRoutesOfTheFinalMap) {
  const bool has_ground = GetParam() % 4 == 0;
  if (has_ground) scene_.ground = Storeys(20 * scale_).ground;
  const auto any_place = [&] {
    return Place{random_.Within(20 * scale_), random_.OneOf({0.0F, 4.0F})};
  };
  Simulation changed = scene_.Build();
  for (int round = 0; round < 30; ++round) {
    SCOPED_TRACE(round);
    const uint64_t id = 1 + random_.Below(40);
    Obstacle obstacle = AnyObstacle(random_, scale_);
    obstacle.id = id;
    const Vec2 corner = random_.Within(20 * scale_);
    const absl::Status status = [&] {
      switch (random_.Below(8)) {
        case 0:
          return changed.RemoveObstacle(id);
        case 1:
          return changed.PutArea({1 + id % 3, Rectangle(corner, corner + Vec2{5, 9} * scale_),
                                  random_.OneOf({0.5F, 3.0F})});
        case 2:
          return changed.PutLink({1 + id % 3, any_place(), any_place(), 1});
        case 3:
          return id % 2 == 0 ? changed.RemoveArea(1 + id % 3) : changed.RemoveLink(1 + id % 3);
        default:
          return changed.PutObstacle(obstacle);
      }
    }();
    ASSERT_TRUE(status.ok() || absl::IsNotFound(status)) << status;

    const State state = Advance(changed);
    Scene final_map;
    final_map.ground = scene_.ground;
    for (const auto& put : *state.obstacles()) final_map.obstacles.push_back(*put);
    for (const auto& area : state.areas()) final_map.areas.push_back(*area);
    final_map.links.assign(state.links().begin(), state.links().end());
    const State loaded = final_map.Build().state();
    for (int trip = 0; trip < 8; ++trip) {
      const Place from = any_place();
      const Place to = any_place();
      const PathRequest request{.start = from.position,
                                .goal = to.position,
                                .radius = scale_ * random_.Between(0.2F, 0.7F),
                                .start_z = from.z,
                                .goal_z = to.z};
      const Path path = state.FindPath(request).value();
      ASSERT_EQ(path.points, loaded.FindPath(request)->points);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomMaps, ::testing::Range(0, 50));

Scene Cup() {
  return Scene()
      .AddWall({0, -10}, {0, 10})
      .AddWall({0, 10}, {-15, 10})
      .AddWall({0, -10}, {-15, -10});
}

Scene& AddArmy(Scene& scene, Vec2 corner, int columns, int rows, Vec2 goal) {
  Random random(1);
  for (const Vec2 position : Block(corner, columns, rows, 1.2F, random, 0.1F))
    scene.Add(Sent(position, goal));
  return scene;
}

TEST(Navigation, AnArmyLeavesADeadEndAndComesToRest) {
  Scene scene = Cup();
  const MotionReport report = Judge(AddArmy(scene, {-13, -7}, 10, 12, {30, 0}), 70, nullptr);
  EXPECT_EQ(report.arrivals, 120);
  EXPECT_LT(report.overlap, 0.15);
  EXPECT_LT(report.final_speed, 0.01);
}

TEST(Navigation, AnArmyUsesTheWholeWidthOfAGap) {
  Scene scene = Scene().AddWall({0, -90}, {0, 20}).AddWall({0, 30}, {0, 90});
  Simulation simulation = AddArmy(scene, {-40, -12}, 20, 20, {40, 0}).Build();
  std::map<AgentId, float> crossed_at;
  Journeys run(simulation, 120, [&](const State& state) {
    for (size_t i = 0; i < state.active_count(); ++i) {
      if (state.active(i).position().x < 0)
        crossed_at[state.active(i).id()] = state.active(i).position().y;
    }
  });
  EXPECT_THAT(run.events[EventKind::kArrived], SizeIs(400));
  for (const float from : {20.0F, 22.5F, 25.0F, 27.5F}) {
    EXPECT_GT(std::count_if(crossed_at.begin(), crossed_at.end(),
                            [&](auto at) { return at.second >= from && at.second < from + 2.5F; }),
              40)
        << from;
  }
}

TEST(Navigation, OuterLanesFlowThroughSBends) {
  Scene scene;
  for (const float x : {0.0F, 10.0F, 20.0F, 30.0F})
    scene.AddWall({x, -60}, {x, 3}).AddWall({x + 5, 60}, {x + 5, -3});
  Simulation simulation = AddArmy(scene, {-20, -5}, 10, 8, {50, 0}).Build();
  Journeys run(simulation, 100);
  EXPECT_THAT(run.events[EventKind::kArrived], SizeIs(80));
}

TEST(Navigation, APillarInAnOuterLaneHoldsNoArmyUp) {
  for (const float x : {6.0F, 9.0F, 12.0F}) {
    Scene scene = Scene().AddBox({-80, 0}, {0, 50}).AddBox({x - 3, 8}, {x, 11});
    scene.AddBox({3, 60}, {80, 64});
    Simulation simulation = AddArmy(scene, {-50, -22}, 20, 15, {20, 85}).Build();
    Journeys run(simulation, 260 / kSpeed);
    EXPECT_THAT(run.events[EventKind::kArrived], SizeIs(300)) << x;
  }
}

TEST(Navigation, APackThatReachesRoundCornersStillArrivesWhole) {
  Scene scene = Scene().AddBox({2, -3}, {6, 3}).AddBox({-6, -3}, {-2, 3}).AddBox({-3, 5}, {3, 8});
  const MotionReport report = Judge(AddArmy(scene, {-50, -12}, 20, 20, {0, 0}), 70, nullptr);
  EXPECT_EQ(report.arrivals, 400);
  EXPECT_LT(report.final_speed, 0.05);
}

TEST(Navigation, EachSizeAndMaskTakesItsOwnWay) {
  Scene scene =
      Scene().AddWall({0, -40}, {0, -0.8F}).AddWall({0, 0.8F}, {0, 12}).AddWall({0, 18}, {0, 40});
  scene.Add(Sent({-6, 3}, {6, 3}))
      .Add(Sent({-12, 0}, {12, 0}, 1.5F))
      .Add(With(Sent({-6, -20}, {6, -20}), &Agent::collision_mask, 2));
  Simulation simulation = scene.Build();
  Journeys run(simulation, 40);
  EXPECT_THAT(run.events[EventKind::kArrived], SizeIs(3));
  EXPECT_NEAR(run.lengths[1], 13.2, 0.6);
  EXPECT_NEAR(run.lengths[2], 36.7, 1.8);
  EXPECT_NEAR(run.lengths[3], 12, 0.02);
}

TEST(Navigation, GoesStraightWhenTheGoalIsInSight) {
  Simulation simulation = Cup().Add(Sent({5, -7}, {21, 13})).Build();
  EXPECT_NEAR(Journeys(simulation, 30).lengths[1], std::hypot(16, 20), 0.02);
}

TEST(Navigation, RoutesFollowTheWallsAsTheyComeAndGo) {
  Simulation simulation = Scene()
                              .AddWall({0, -12}, {0, -2})
                              .AddWall({0, 2}, {0, 14})
                              .Add(Sent({-10, 0}, {10, 0}))
                              .Build();
  Advance(simulation, 30);
  ASSERT_OK(simulation.PutObstacle({9, Segment{{0, -2}, {0, 2}}}));
  EXPECT_LT(VelocityOf(Advance(simulation, 15), 1).y, -1);
  ASSERT_OK(simulation.RemoveObstacle(9));
  EXPECT_LT(Journeys(simulation, 30).lengths[1], 18);
}

TEST(Navigation, AGoalThatIsWalledOffIsReportedOnceAndReachedWhenItOpens) {
  Scene scene = Scene().AddBox({0, 0}, {10, 10});
  Simulation simulation =
      AddArmy(scene, {-20, 0}, 1, 1, {8, 5}).Add(Sent({3, 3}, {30, 40})).Build();
  Journeys closed(simulation, 40);
  EXPECT_THAT(closed.events,
              ElementsAre(::testing::Pair(EventKind::kUnreachable, ElementsAre(1, 2))));
  EXPECT_THAT(PositionOf(closed.last, 1), IsAt(10.4F, 5, 0.1));
  EXPECT_THAT(PositionOf(closed.last, 2), IsAt(9.6F, 9.6F, 0.1));
  EXPECT_EQ(closed.last.Find(1)->status(), AgentStatus::kUnreachable);

  ASSERT_OK(simulation.PutObstacle({9, Circle{{-50, 0}, 1}}));
  EXPECT_THAT(Journeys(simulation, 40).events, IsEmpty());
  ASSERT_OK(simulation.RemoveObstacle(1));
  EXPECT_THAT(Journeys(simulation, 60).events,
              ElementsAre(::testing::Pair(EventKind::kArrived, ElementsAre(1, 2))));
}

TEST(Navigation, AGoalAgainstAWallCountsAsReached) {
  Simulation simulation =
      Cup().Add(Sent({-5, 0}, {0.1F, 0})).Add(Sent({-5, 5}, {-0.1F, 5})).Build();
  EXPECT_THAT(Journeys(simulation, 40).events,
              ElementsAre(::testing::Pair(EventKind::kArrived, SizeIs(2))));
}

TEST(Navigation, TakesWaypointsInOrderAndStartsAgainAfterATeleport) {
  Destination destination = To({5, 0});
  destination.waypoints = {{-5, 15}, {-3, 0}};
  Simulation simulation = Cup().Add(Agent{.position = {5, 5}, .intent = destination}).Build();
  float nearest = INFINITY;
  const Journeys watched(simulation, 60, [&](const State& state) {
    nearest = std::min(nearest, Length(PositionOf(state, 1) - Vec2{-3, 0}));
  });
  EXPECT_LT(nearest, 1);
  ASSERT_OK(simulation.Teleport(1, {-2, 0}));
  EXPECT_THAT(PositionOf(Journeys(simulation, 60).last, 1), IsAt(5, 0, 0.1));
}

// Each with a goal of its own, a budget for a few of them a tick, and memory for fewer.
Scene Starved() {
  Scene scene = City(500);
  Random random(1);
  for (Agent& agent : scene.agents) {
    agent.intent = To(scene.agents[random.Below(scene.agents.size())].position, 8);
    agent.layer = 2;
    agent.collision_mask = 1;
  }
  scene.limits.route_work = 5000;
  scene.limits.max_route_bytes = 60'000;
  return scene;
}

TEST(Navigation, AllArriveOnATinyBudgetWhileAWallChangesEveryTick) {
  Simulation simulation = Starved().Build();
  const State first = Advance(simulation);
  EXPECT_GT(first.awaiting_routes(), 200);
  Journeys run(simulation, 120, [&](const State& state) {
    EXPECT_OK(
        simulation.PutObstacle({9999, Circle{{-20, static_cast<float>(state.tick() % 7)}, 1}}));
  });
  // One is sent to where it stands.
  const auto at_once = std::ranges::count(first.events(), EventKind::kArrived, &Event::kind);
  EXPECT_THAT(run.events[EventKind::kArrived], SizeIs(run.last.agent_count() - at_once));
}

TEST(Navigation, ASnapshotInTheMiddleOfRouteBuildingContinuesExactly) {
  Simulation steady = Starved().Build({.threads = 2});
  Simulation restored = Starved().Build();
  Random random(1);
  for (int tick = 0; tick < 200; ++tick) {
    restored = Simulation::Restore(restored.state().Snapshot(), {.threads = 1}).value();
    Obstacle obstacle = AnyObstacle(random, 1);
    obstacle.id = 1 + random.Below(60);
    for (Simulation* simulation : {&steady, &restored}) {
      if (tick % 9 != 0) break;
      ASSERT_OK(simulation->PutObstacle(obstacle));
    }
    ASSERT_EQ(Advance(steady).Hash(), Advance(restored).Hash()) << tick;
  }
}

TEST(Paths, FollowTheObstaclesOfTheirOwnStateAndStopAtTheirLimit) {
  Simulation simulation = Cup().Build();
  const Space before = simulation.state().space();
  const PathRequest out{{-1, 0}, {1, 0}, kRadius};
  EXPECT_GT(before.FindPath(out)->length, 40);
  ASSERT_OK(simulation.RemoveObstacle(2));
  EXPECT_NEAR(simulation.state().FindPath(out)->length, 21.7, 0.5);
  EXPECT_GT(before.FindPath(out)->length, 40);
  EXPECT_THAT(before.FindPath(out, 10), FailsWith(Code::kResourceExhausted, "10 steps"));
  EXPECT_THAT(before.FindPath({.radius = 0}), FailsWith(Code::kInvalidArgument, "radius is 0"));
}

}  // namespace
}  // namespace throng::testing
