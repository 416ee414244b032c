// What keeps the time and the memory that a world takes in proportion to what it holds.

#include <array>
#include <cmath>
#include <numbers>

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
