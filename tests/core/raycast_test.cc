#include <algorithm>
#include <cmath>
#include <map>

#include "model/outline.h"
#include "support/chaos.h"
#include "support/testing.h"

namespace throng::testing {
namespace {

std::vector<Hit> Cast(const State& state, const Ray& ray, size_t room = 1000) {
  std::vector<Hit> hits(room);
  hits.resize(state.Raycast(ray, hits).value().hit_count);
  return hits;
}

MATCHER_P2(Hits, id, distance, "") {
  return arg.agent == AgentId(id) && std::abs(arg.distance - distance) < 1e-4;
}
MATCHER_P2(HitsObstacle, id, distance, "") {
  return arg.obstacle == ObstacleId(id) && std::abs(arg.distance - distance) < 1e-4;
}

constexpr Ray kEast{.direction = {5, 0}, .distance = 20};

State Range() {
  return After(0, Scene()
                      .Add(Agent{.position = {8, 0}, .radius = 1, .layer = 2, .collision_mask = 1})
                      .Add(Agent{.position = {3, 0}, .radius = 0.5F})
                      .Add(Agent{.position = {12, 1}, .radius = 0.5F})
                      .Add(Agent{.position = {1, 0}, .active = false})
                      .AddWall({5, -2}, {5, 2}));
}

TEST(Raycast, GivesActiveAgentsByDistanceWithPointAndNormal) {
  const std::vector<Hit> hits = Cast(Range(), kEast);
  ASSERT_THAT(hits, ElementsAre(Hits(2, 2.5), Hits(1, 7)));
  EXPECT_THAT(hits[0].point, IsAt(2.5F, 0));
  EXPECT_THAT(hits[0].normal, IsAt(-1, 0));
}

TEST(Raycast, SweepsACircle) {
  EXPECT_THAT(Cast(Range(), {.direction = {1, 0}, .distance = 20, .radius = 0.6F}),
              ElementsAre(Hits(2, 1.9), Hits(1, 6.4), Hits(3, 12 - std::sqrt(0.21))));
}

TEST(Raycast, IsZeroAwayFromWhatItStartsOnAndBreaksTiesById) {
  const State state = After(0, Scene()
                                   .Add(Agent{.id = 9, .position = {-0.1F, 0}})
                                   .Add(Agent{.id = 4, .position = {0.2F, 0}}));
  EXPECT_THAT(Cast(state, {.direction = {0, 1}}), ElementsAre(Hits(4, 0), Hits(9, 0)));
}

TEST(Raycast, NeedsBothMasksAndSkipsTheIgnored) {
  EXPECT_THAT(Cast(Range(), {.direction = {1, 0}, .distance = 20, .collision_mask = 2}),
              ElementsAre(Hits(1, 7)));
  EXPECT_THAT(Cast(Range(), {.direction = {1, 0}, .distance = 20, .layer = 2}),
              ElementsAre(Hits(2, 2.5)));
  const AgentId shooter[] = {2};
  EXPECT_THAT(Cast(Range(), {.direction = {1, 0}, .distance = 20, .ignore = shooter}),
              ElementsAre(Hits(1, 7)));
}

TEST(Raycast, AWallIsOneMoreHitAndDoesNotEndTheList) {
  const std::vector<Hit> hits =
      Cast(Range(), {.direction = {1, 0}, .distance = 20, .include_obstacles = true});
  ASSERT_THAT(hits, ElementsAre(Hits(2, 2.5), HitsObstacle(1, 5), Hits(1, 7)));
  EXPECT_THAT(hits[1].normal, IsAt(-1, 0));
}

TEST(Raycast, HitsAPolygonOnceAndAtOnceFromInside) {
  const State state =
      After(0, Scene().Add(Obstacle{.shape = Polygon{{{2, 0}, {4, -2}, {6, 0}, {4, 2}}}}));
  EXPECT_THAT(Cast(state, {.direction = {1, 0}, .distance = 9, .include_obstacles = true}),
              ElementsAre(HitsObstacle(1, 2)));
  EXPECT_THAT(Cast(state, {.origin = {4, 0}, .direction = {1, 0}, .include_obstacles = true}),
              ElementsAre(HitsObstacle(1, 0)));
}

TEST(Raycast, SaysWhenItsListWasCut) {
  Hit hits[2];
  EXPECT_FALSE(Range().Raycast(kEast, hits)->truncated);
  EXPECT_TRUE(Range().Raycast(kEast, std::span(hits, 1))->truncated);
  EXPECT_TRUE(Range().Raycast(kEast, {})->truncated);
}

TEST(Raycast, CrossesTheWholeWorld) {
  const State state =
      After(0, Scene().Add(Agent{.position = {9e6F, 9e6F}, .radius = 2}).Add(Idler(0)));
  EXPECT_THAT(
      Cast(state, {.origin = {-9e6F, -9e6F}, .direction = {1e-30F, 1e-30F}, .distance = 3e7F}),
      SizeIs(2));
}

TEST(Raycast, BadRaysAreRefusedByName) {
  EXPECT_THAT(Range().Raycast({}, {}), FailsWith(Code::kInvalidArgument, "direction is (0, 0)"));
  EXPECT_THAT(Range().Raycast({.direction = {1, 0}, .distance = -1}, {}),
              FailsWith(Code::kInvalidArgument, "distance is -1"));
  EXPECT_THAT(Range().Raycast({.direction = {1, 0}, .radius = -1}, {}),
              FailsWith(Code::kInvalidArgument, "radius is -1"));
}

// Finds the first touch by search alone: the gap to a capsule is convex along a line.
std::optional<double> FirstTouch(const Ray& ray, const Segment& capsule) {
  const double norm = std::hypot(double{ray.direction.x}, double{ray.direction.y});
  const auto gap = [&](double t) {
    const double x = ray.origin.x + ray.direction.x / norm * t - capsule.a.x;
    const double y = ray.origin.y + ray.direction.y / norm * t - capsule.a.y;
    const double dx = double{capsule.b.x} - capsule.a.x;
    const double dy = double{capsule.b.y} - capsule.a.y;
    const double s = std::clamp((x * dx + y * dy) / std::max(dx * dx + dy * dy, 1e-30), 0.0, 1.0);
    return std::sqrt((x - s * dx) * (x - s * dx) + (y - s * dy) * (y - s * dy)) - capsule.radius -
           ray.radius - 1e-9;
  };
  double low = 0;
  double high = ray.distance;
  for (int i = 0; i < 70; ++i) {
    const double third = (high - low) / 3;
    gap(low + third) < gap(high - third) ? high -= third : low += third;
  }
  if (gap(high) > 0) return std::nullopt;
  low = 0;
  for (int i = 0; i < 40; ++i) (gap((low + high) / 2) > 0 ? low : high) = (low + high) / 2;
  return high;
}

// By agent id, or by minus the obstacle's.
std::map<int64_t, double> BruteForce(const State& state, const Ray& ray) {
  std::map<int64_t, double> hits;
  const auto consider = [&](int64_t key, uint32_t layer, uint32_t mask,
                            std::optional<double> distance) {
    if (!distance || (ray.collision_mask & layer) == 0 || (mask & ray.layer) == 0) return;
    double& best = hits.try_emplace(key, *distance).first->second;
    best = std::min(best, *distance);
  };
  for (size_t i = 0; i < state.active_count(); ++i) {
    const Agent a = state.active(i).agent();
    consider(static_cast<int64_t>(a.id), a.layer, a.collision_mask,
             FirstTouch(ray, {a.position, a.position, a.radius}));
  }
  for (const auto& o : *state.obstacles()) {
    const int64_t key = -static_cast<int64_t>(o->id);
    internal::ForEachEdge(*o, [&](const Segment& edge) {
      consider(key, o->layer, o->collides_with, FirstTouch(ray, edge));
    });
    if (internal::Contains(*o, ray.origin)) consider(key, o->layer, o->collides_with, 0);
  }
  return hits;
}

class RaycastProperty : public ::testing::TestWithParam<int> {};

TEST_P(RaycastProperty, MatchesBruteForce) {
  Random random(GetParam());
  Chaos chaos(GetParam(), 600);
  Simulation simulation = chaos.scene().Build();
  size_t total = 0;
  for (int i = 0; i < 40; ++i) {
    Advance(simulation);
    chaos.Meddle(simulation);
    const State state = simulation.state();
    const Ray ray{
        .origin = random.Within(20),
        .direction = random.OneOf<Vec2>({random.Direction(), random.Direction(), {1, 0}, {0, -1}}),
        .distance = random.OneOf({0.5F, 10.0F, 80.0F}),
        .radius = random.OneOf({0.0F, 0.3F, 4.0F}),
        .layer = random.OneOf({1U, 2U}),
        .collision_mask = random.OneOf({1U, 3U}),
        .include_obstacles = true};
    const std::map<int64_t, double> expected = BruteForce(state, ray);
    const std::vector<Hit> hits = Cast(state, ray);
    ASSERT_EQ(hits.size(), expected.size());
    for (const Hit& hit : hits) {
      ASSERT_NEAR(hit.distance, expected.at(static_cast<int64_t>(hit.agent - hit.obstacle)), 1e-3);
    }
    ASSERT_TRUE(std::is_sorted(hits.begin(), hits.end(),
                               [](auto& a, auto& b) { return a.distance < b.distance; }));
    const std::vector<Hit> nearest = Cast(state, ray, 3);
    ASSERT_EQ(nearest.size(), std::min<size_t>(hits.size(), 3));
    for (size_t k = 0; k < nearest.size(); ++k)
      ASSERT_EQ(nearest[k].agent - nearest[k].obstacle, hits[k].agent - hits[k].obstacle);
    total += hits.size();
  }
  EXPECT_GT(total, 100);
}

INSTANTIATE_TEST_SUITE_P(Seeds, RaycastProperty, ::testing::Range(1, 9));

}  // namespace
}  // namespace throng::testing
