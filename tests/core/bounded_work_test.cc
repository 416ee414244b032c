// What keeps the time and the memory that a world takes in proportion to what it holds.

#include <array>
#include <cmath>
#include <numbers>

#include "model/outline.h"
#include "obstacles/obstacle_set.h"
#include "support/journeys.h"
#include "support/testing.h"

namespace throng::testing {
namespace {

Obstacle Lake(ObstacleId id, Vec2 center, float radius, int points) {
  Polygon lake;
  for (int i = 0; i < points; ++i) {
    const double angle = 2 * std::numbers::pi * i / points;
    lake.points.push_back(center + Vec2{static_cast<float>(radius * std::cos(angle)),
                                        static_cast<float>(radius * std::sin(angle))});
  }
  return {.id = id, .shape = lake};
}

Simulation WithOneAgent() {
  Simulation simulation = Simulation::Create({.threads = 1}).value();
  EXPECT_OK(simulation.Spawn({.id = 1, .radius = 0.5F}));
  return simulation;
}

constexpr std::array<AgentId, 1> kOne = {1};

TEST(BoundedWork, AFormationInALargePolygonFindsItsShoreWithLittleWork) {
  Simulation simulation = WithOneAgent();
  ASSERT_OK(simulation.PutObstacle(Lake(1, {100, 0}, 50, 1000)));
  size_t work = 100'000;
  EXPECT_THAT(simulation.Arrange(kOne, {70, 0}, {}, work).value(),
              ElementsAre(IsAt(-20.5, 0, 0.5)));
  EXPECT_GT(work, 0);
  work = 0;
  EXPECT_THAT(simulation.Arrange(kOne, {70, 0}, {}, work).value(), ElementsAre(IsAt(0, 0)));
}

TEST(BoundedWork, AFormationKnowsOnlyTheObstaclesInItsSight) {
  Simulation simulation = WithOneAgent();
  ASSERT_OK(simulation.PutObstacle(Lake(1, {100, 0}, 5, 20)));
  EXPECT_THAT(simulation.Arrange(kOne, {97, 0}, {.sight_radius = 50}).value(),
              ElementsAre(IsAt(0, 0)));
  EXPECT_THAT(simulation.Arrange(kOne, {97, 0}, {.sight_radius = 120}).value(),
              ElementsAre(IsAt(-2.5, 0, 0.5)));
}

TEST(BoundedWork, APathToTheMiddleOfARoundLakeEndsAtItsShoreWithLittleWork) {
  Simulation simulation = WithOneAgent();
  ASSERT_OK(simulation.PutObstacle(Lake(1, {100, 0}, 60, 10'000)));
  const Path path = simulation.state().FindPath({{0, 0}, {100, 0}, 0.5F}).value();
  EXPECT_THAT(path.points.back(), IsAt(39.5, 0, 0.05));
  EXPECT_LT(path.work, Limits().route_work / 2);
}

TEST(BoundedWork, TheTreesOfALargePolygonKnowItsInsideAsWellAsAllItsEdgesDo) {
  Random random(1);
  for (const bool inverted : {false, true}) {
    auto lake = std::make_shared<Obstacle>(Lake(1, {0, 0}, 50, 600));
    auto& polygon = std::get<Polygon>(lake->shape);
    // Whole numbers, so that many rays pass through corners.
    const auto whole = [](Vec2 point) { return Vec2{std::round(point.x), std::round(point.y)}; };
    for (Vec2& point : polygon.points) point = whole(point * random.Between(0.5F, 1));
    polygon.holes = {std::get<Polygon>(Lake(0, {5, 0}, 10, 40).shape).points};
    polygon.inverted = inverted;
    const auto pond = std::make_shared<Obstacle>(Lake(2, {40, 0}, 30, 9));
    const internal::ObstacleSet obstacles({}, {{1, lake}, {2, pond}});
    const internal::EdgeTree edges(polygon);
    size_t steps = 0;
    constexpr size_t kPoints = 2000;
    for (size_t i = 0; i < kPoints; ++i) {
      const Vec2 point = i % 2 == 0 ? whole(random.Within(55)) : random.Within(55);
      const bool inside = internal::Contains(polygon, point);
      ASSERT_EQ(edges.Contains(point), inside) << i;
      ASSERT_EQ(obstacles.Contains(*lake, point, steps), inside) << i;
    }
    EXPECT_LT(steps / kPoints, polygon.points.size() / 10);
  }
}

TEST(BoundedWork, ATickFinishesOnlyAFewLongSearchesAndTheRestFollow) {
  // Every post of the fence is about as near to a goal in its middle, so each must be tried.
  std::vector<Vec2> fence = std::get<Polygon>(Lake(0, {100, 0}, 60, 4000).shape).points;
  fence.push_back(fence.front());
  Scene scene;
  scene.Add(Obstacle{.shape = Polyline{fence}}).AddWall({-50, -5}, {-50, 5});
  // Two short searches come first, which make the rest look cheap.
  scene.Add(Sent({-55, 0}, {-45, 0})).Add(Sent({-55, 2}, {-45, 2}));
  constexpr int kShutOut = 12;
  for (int i = 0; i < kShutOut; ++i) {
    const auto y = static_cast<float>(i);
    scene.Add(Sent({0, y}, {100, y / 100}));
  }
  Simulation simulation = scene.Build({.threads = 2});
  for (int waiting = kShutOut; waiting >= 0; waiting -= 2) {
    const State state = Advance(simulation);
    EXPECT_EQ(state.awaiting_routes(), waiting);
    EXPECT_EQ(std::ranges::count(state.events(), EventKind::kUnreachable, &Event::kind),
              waiting < kShutOut ? 2 : 0);
  }
}

TEST(BoundedWork, PursuersThatAreSentTogetherShareTheirRouteForAfterwards) {
  Scene scene;
  std::vector<AgentId> army;
  for (int i = 0; i < 1000; ++i) {
    scene.Add(Agent{.position = {static_cast<float>(i), 0}, .radius = 0.4F});
    army.push_back(i + 1);
  }
  Simulation simulation = scene.AddPillar({0, 9}, 1).Build();
  Advance(simulation);
  const size_t before = simulation.memory_bytes();
  const Destination back{.speed = 1, .waypoints = std::vector<Vec2>(kMaxWaypoints)};
  ASSERT_OK(simulation.SendAfter(army, {.obstacle = 1, .speed = 1, .afterwards = back}));
  Advance(simulation);
  EXPECT_LT(simulation.memory_bytes(), before + army.size() * kMaxWaypoints * sizeof(Vec2) / 2);
  EXPECT_EQ(std::get<Pursue>(simulation.state().Find(1000)->agent().intent).afterwards, back);
}

std::vector<std::pair<ObstacleId, float>> Seen(const Space& space) {
  std::array<Hit, 64> hits;
  std::vector<std::pair<ObstacleId, float>> seen;
  const auto note = [&](const Found& found) {
    for (size_t i = 0; i < found.hit_count; ++i)
      seen.emplace_back(hits[i].obstacle, hits[i].distance);
  };
  Ray ray;
  ray.origin = {-500, 3};
  ray.direction = {1, 0};
  ray.distance = 1000;
  ray.include_obstacles = true;
  note(space.Raycast(ray, hits).value());
  Probe probe;
  probe.region = Region::Circle({20, 0}, 15);
  probe.include_obstacles = true;
  note(space.Overlap(probe, hits).value());
  const Path path = space.FindPath({.start = {5, 0}, .goal = {60, 0}, .radius = 0.5F}).value();
  seen.emplace_back(0, path.length);
  return seen;
}

TEST(BoundedWork, PastTicksShareTheObstaclesThatStayedAndStillAnswerAsTheyWere) {
  Simulation simulation = WithOneAgent();
  for (ObstacleId id = 10; id < 110; ++id)
    ASSERT_OK(simulation.PutObstacle(Lake(id, {static_cast<float>(id) * 20, 100}, 4, 8)));
  ASSERT_OK(simulation.PutObstacle(Lake(1, {-100, 0}, 10, 4000)));
  const State first = Advance(simulation);
  const size_t whole = first.BytesBeyond(WithOneAgent().state());
  Space kept = first.space();
  for (int tick = 0; tick < 12; ++tick) {
    const auto x = static_cast<float>(14 + tick);
    ASSERT_OK(simulation.PutObstacle({.id = 2, .shape = Segment{{x, -x}, {x, x}}}));
    ASSERT_OK(tick % 3 == 2 ? simulation.RemoveObstacle(3)
                            : simulation.PutObstacle(Lake(3, {x + 4, 1}, 6, 5)));
    const State state = Advance(simulation);
    const Space space = state.space(kept);
    EXPECT_LT(space.BytesBeyond(kept), whole / 50);
    EXPECT_EQ(Seen(space), Seen(state)) << tick;
    kept = space;
  }
}

TEST(BoundedWork, AFastAgentAmongManyFastOnesStopsShortRatherThanPassThroughAnother) {
  Simulation simulation = Simulation::Create({.threads = 1}).value();
  constexpr AgentId kRows = 2000;
  for (AgentId row = 0; row < kRows; ++row) {
    const float y = 2 * static_cast<float>(row);
    Agent runner{.id = 2 * row + 1, .position = {0, y}, .radius = 0.5F};
    runner.desired_velocity = {90'000, 0};
    runner.direct_control = true;
    ASSERT_OK(simulation.Spawn(runner));
    ASSERT_OK(simulation.Spawn({.id = 2 * row + 2, .position = {400, y}, .radius = 0.5F}));
  }
  const State state = Advance(simulation);
  for (AgentId row = 0; row < kRows; ++row) {
    ASSERT_GT(PositionOf(state, 2 * row + 1).x, 1);
    ASSERT_LT(PositionOf(state, 2 * row + 1).x, PositionOf(state, 2 * row + 2).x);
  }
}

}  // namespace
}  // namespace throng::testing
