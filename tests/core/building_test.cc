#include <cmath>
#include <numbers>

#include "support/testing.h"

namespace throng::testing {
namespace {

constexpr ObstacleId kSite = 1000;

Polygon Rectangle(Vec2 low, Vec2 high) { return {{low, {high.x, low.y}, high, {low.x, high.y}}}; }

Polygon Round(int corners, float radius) {
  Polygon polygon;
  for (int i = 0; i < corners; ++i) {
    const double angle = 2 * std::numbers::pi * i / corners;
    polygon.points.push_back({static_cast<float>(radius * std::cos(angle)),
                              static_cast<float>(radius * std::sin(angle))});
  }
  return polygon;
}

absl::Status Try(const Scene& scene, Obstacle site, const SiteRules& rules = {}) {
  site.id = kSite;
  Simulation simulation = scene.Build();
  absl::Status status = simulation.Build(std::move(site), rules);
  EXPECT_EQ(simulation.FindObstacle(kSite) != nullptr, status.ok());
  return status;
}

auto IsBlockedBy(const std::string& what) {
  return FailsWith(Code::kFailedPrecondition, what + " is in the way");
}

TEST(Building, AgreesWithAGridOfCellsAtAnyScaleAndAngle) {
  Random random(1);
  int built = 0;
  int refused = 0;
  for (const float scale : {0.01F, 1.0F, 32.0F}) {
    for (const Vec2 axis : {Vec2{1, 0}, random.Direction()}) {
      Simulation simulation = Scene().Build();
      std::vector<std::vector<bool>> taken(24, std::vector<bool>(24));
      for (ObstacleId id = 1; id <= 250; ++id) {
        const size_t left = random.Below(20);
        const size_t top = random.Below(20);
        const size_t right = left + 1 + random.Below(4);
        const size_t bottom = top + 1 + random.Below(4);
        const auto at = [&](size_t x, size_t y) {
          return (axis * static_cast<float>(x + 100) + Left(axis) * static_cast<float>(y)) * scale;
        };
        Polygon site{{at(left, top), at(right, top), at(right, bottom), at(left, bottom)}};
        if (random.Chance(0.5F)) std::ranges::reverse(site.points);
        bool is_free = true;
        for (size_t x = left; x < right; ++x) {
          for (size_t y = top; y < bottom; ++y) is_free &= !taken[x][y];
        }
        ASSERT_EQ(simulation.Build({.id = id, .shape = site}).ok(), is_free) << id;
        ++(is_free ? built : refused);
        for (size_t x = left; x < right && is_free; ++x)
          std::fill(taken[x].begin() + std::ptrdiff_t(top),
                    taken[x].begin() + std::ptrdiff_t(bottom), true);
      }
    }
  }
  EXPECT_GT(built, 300);
  EXPECT_GT(refused, 300);
}

TEST(Building, IsRefusedOnInsideAndRoundAnotherButNotInItsHole) {
  const Scene house = Scene().Add(Obstacle{.shape = Rectangle({0, 0}, {4, 4})});
  for (const Polygon& site :
       {Rectangle({0, 0}, {4, 4}), Rectangle({1, 1}, {2, 2}), Rectangle({-1, -1}, {5, 5})}) {
    EXPECT_THAT(Try(house, {.shape = site}), IsBlockedBy("obstacle 1"));
  }
  EXPECT_THAT(Try(house, {.shape = Circle{{2, 2}, 1}}), IsBlockedBy("obstacle 1"));
  Polygon moat = Rectangle({-1, -1}, {5, 5});
  moat.holes = {Rectangle({0, 0}, {4, 4}).points};
  EXPECT_OK(Try(house, {.shape = moat}));
  EXPECT_OK(Try(Scene().Add(Obstacle{.shape = moat}), {.shape = Rectangle({0, 0}, {4, 4})}));
}

TEST(Building, MayTouchButNotCrossOrEnter) {
  const Scene scene = Scene()
                          .Add(Obstacle{.shape = Rectangle({0, 0}, {4, 4})})
                          .AddWall({10, 0}, {10, 4})
                          .AddPillar({20, 0}, 1);
  EXPECT_OK(Try(scene, {.shape = Circle{{5, 2}, 1}}));
  EXPECT_THAT(Try(scene, {.shape = Circle{{4.9F, 2}, 1}}), IsBlockedBy("obstacle 1"));
  EXPECT_OK(Try(scene, {.shape = Circle{{4.9F, 2}, 1}}, {.tolerance = 0.2F}));
  EXPECT_OK(Try(scene, {.shape = Segment{{4, 2}, {10, 2}}}));
  EXPECT_OK(Try(scene, {.shape = Segment{{4, -1}, {4, 5}}}));
  EXPECT_THAT(Try(scene, {.shape = Segment{{0, 0}, {4, 4}}}), IsBlockedBy("obstacle 1"));
  EXPECT_THAT(Try(scene, {.shape = Segment{{5, 2}, {11, 2}}}), IsBlockedBy("obstacle 2"));
  EXPECT_OK(Try(scene, {.shape = Rectangle({21, -1}, {23, 1})}));
  EXPECT_THAT(Try(scene, {.shape = Rectangle({15, -5}, {25, 5})}), IsBlockedBy("obstacle 3"));
}

TEST(Building, IsRefusedOutsideTheBoundsOfAMap) {
  Polygon bounds = Rectangle({0, 0}, {9, 9});
  bounds.inverted = true;
  const Scene scene = Scene().Add(Obstacle{.shape = bounds});
  EXPECT_OK(Try(scene, {.shape = Rectangle({0, 0}, {2, 2})}));
  EXPECT_THAT(Try(scene, {.shape = Rectangle({9, 0}, {11, 2})}), IsBlockedBy("obstacle 1"));
}

TEST(Building, SeesTheAgentsAsEarlierCommandsLeftThem) {
  Simulation simulation = Scene().Add(Idler(1, 1)).Add(Idler(9, 9)).Build();
  const Obstacle site{.id = kSite, .shape = Rectangle({0, 0}, {4, 4})};
  EXPECT_THAT(simulation.Build(site), IsBlockedBy("agent 1"));
  ASSERT_OK(simulation.Despawn(1));
  ASSERT_OK(simulation.Teleport(2, {4.3F, 2}));
  EXPECT_THAT(simulation.Build(site), IsBlockedBy("agent 2"));
  ASSERT_OK(simulation.Teleport(2, {4 + kRadius, 2}));
  EXPECT_OK(simulation.Build(site));
  EXPECT_THAT(simulation.Build(site), FailsWith(Code::kAlreadyExists, "id is 1000"));
}

TEST(Building, CountsOnlyTheLayersThatItIsTold) {
  const Scene scene = Scene()
                          .Add(Agent{.position = {1, 1}, .layer = 4, .collision_mask = 0})
                          .Add(Obstacle{.shape = Circle{{3, 3}, 0.5F}, .layer = 2});
  const Obstacle site{.shape = Rectangle({0, 0}, {4, 4})};
  EXPECT_THAT(Try(scene, site), IsBlockedBy("obstacle 1"));
  EXPECT_OK(Try(scene, site, {.obstacle_layers = 1}));
  EXPECT_THAT(Try(scene, site, {.obstacle_layers = 1, .agent_layers = 4}), IsBlockedBy("agent 1"));
}

TEST(Building, NeedsGroundUnderItAndMindsOnlyItsOwnFloor) {
  const Scene scene = Storeys().Add(Agent{.position = {-9, -9}, .z = 4});
  const Polygon corner = Rectangle({-10, -10}, {-8, -8});
  EXPECT_OK(Try(scene, {.shape = corner, .z = 0}));
  EXPECT_THAT(Try(scene, {.shape = corner, .z = 4}), IsBlockedBy("agent 1"));
  EXPECT_THAT(Try(scene, {.shape = corner}), IsBlockedBy("agent 1"));
  for (const Polygon& site : {Rectangle({-11, 0}, {-9, 2}), Rectangle({-40, 0}, {-38, 2})})
    EXPECT_THAT(Try(scene, {.shape = site, .z = 0}), IsBlockedBy("the edge of the ground"));
}

TEST(Building, MayStandAgainstTheWallThatTheGroundStopsShortOf) {
  Scene scene = Scene().AddFloor({0.5F, 0.5F}, {9.5F, 9.5F}, 0, 0);
  scene.ground.inset = 0.5F;
  EXPECT_OK(Try(scene, {.shape = Rectangle({0, 0}, {3, 3})}));
  EXPECT_THAT(Try(scene, {.shape = Rectangle({-0.2F, 0}, {3, 3})}),
              IsBlockedBy("the edge of the ground"));
}

TEST(Building, RefusesWhatWouldTakeTooLongToCheck) {
  const auto invalid = [](const char* text) { return FailsWith(Code::kInvalidArgument, text); };
  EXPECT_THAT(Try({}, {.shape = Round(257, 9)}), invalid("has 257 edges"));
  EXPECT_THAT(Try({}, {.shape = Polygon{.points = Round(3, 9).points, .inverted = true}}),
              invalid("inverted"));
  EXPECT_THAT(Try({}, {.shape = Round(3, 9)}, {.tolerance = -1}), invalid("tolerance is -1"));
  EXPECT_OK(Try({}, {.shape = Round(256, 9)}));
  EXPECT_THAT(Try(Scene().Add(Obstacle{.shape = Round(5000, 8)}), {.shape = Round(256, 9)}),
              FailsWith(Code::kResourceExhausted, "too much near it"));
}

}  // namespace
}  // namespace throng::testing
