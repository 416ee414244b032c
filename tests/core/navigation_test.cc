#include <algorithm>
#include <cmath>
#include <map>

#include "model/outline.h"
#include "nav/corner_graph.h"
#include "support/motion_report.h"
#include "support/path_oracle.h"
#include "support/testing.h"

namespace throng::testing {
namespace {

Destination To(Vec2 position, float speed = kSpeed) {
  return {.position = position, .speed = speed, .navigate = true};
}
Agent Sent(Vec2 from, Vec2 to, float radius = kRadius) {
  return {.position = from, .radius = radius, .intent = To(to)};
}

// What each agent did until all had come to rest, or time ran out.
struct Journeys {
  Journeys(Simulation& simulation, double seconds,
           const std::function<void(const State&)>& watch = {})
      : last(simulation.state()) {
    for (int still = 0; ticks < seconds / kTimeStep && still < 30; ++ticks) {
      const State before = std::exchange(last, Advance(simulation));
      if (watch) watch(last);
      ++still;
      for (size_t i = 0; i < last.active_count(); ++i) {
        const AgentView agent = last.active(i);
        lengths[agent.id()] += Length(agent.position() - PositionOf(before, agent.id()));
        if (agent.agent().desired_velocity != Vec2{}) still = 0;
      }
      for (const Event& event : last.events()) events[event.kind].push_back(event.agent);
    }
  }

  State last;
  int ticks = 0;
  std::map<AgentId, double> lengths;
  std::map<EventKind, std::vector<AgentId>> events;
};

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

TEST_P(RandomMaps, ARepairedGraphIsTheOneThatWouldBeBuiltAfresh) {
  using namespace internal;
  const auto serially = [](size_t count, auto job) {
    for (uint32_t i = 0; i < count; ++i) job(i);
  };
  const auto links = [](const CornerGraph& graph) {
    std::vector<std::tuple<float, float, float, uint32_t>> all;
    for (uint32_t i = 0; i < graph.size(); ++i) {
      for (const auto link : graph.LinksOf(i))
        all.emplace_back(graph[i].position.x, graph[i].position.y, graph[i].room, link.to);
    }
    return all;
  };
  const AgentType type{0.1F * scale_, 1, kAllLayers};
  auto map = std::make_shared<const ObstacleSet>();
  CornerGraph repaired(map, type);
  for (int round = 0; round < 50; ++round) {
    repaired.Build(SIZE_MAX, serially);
    CornerGraph fresh(map, type);
    fresh.Build(SIZE_MAX, serially);
    ASSERT_EQ(links(repaired), links(fresh)) << round;

    Obstacle obstacle = AnyObstacle(random_, scale_);
    obstacle.id = 1 + random_.Below(40);
    const ObstacleChanges changes = {
        {obstacle.id, random_.Chance(0.8F) ? std::make_shared<const Obstacle>(obstacle) : nullptr}};
    const MapChange change(*map, changes);
    map = std::make_shared<const ObstacleSet>(*map, changes);
    repaired.Update(map, change);
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomMaps, ::testing::Range(0, 20));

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
  EXPECT_GT(Advance(simulation).awaiting_routes(), 200);
  Journeys run(simulation, 120, [&](const State& state) {
    EXPECT_OK(
        simulation.PutObstacle({9999, Circle{{-20, static_cast<float>(state.tick() % 7)}, 1}}));
  });
  EXPECT_THAT(run.events[EventKind::kArrived], SizeIs(run.last.agent_count()));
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
