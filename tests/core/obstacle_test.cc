#include <algorithm>
#include <cmath>
#include <limits>

#include "support/testing.h"

namespace throng::testing {
namespace {

// Heads straight on, at any speed.
Agent Rammer(Vec2 position, Vec2 velocity) {
  return With(Walker(position, velocity), &Agent::avoidance_weight, 0);
}

Obstacle Rectangle(Vec2 low, Vec2 high) {
  return {.shape = Polygon{{low, {high.x, low.y}, high, {low.x, high.y}}}};
}

float DistanceTo(const Segment& wall, Vec2 point) {
  const Vec2 along = wall.b - wall.a;
  return Length(point - wall.a -
                along * std::clamp(Dot(point - wall.a, along) / Dot(along, along), 0.0F, 1.0F));
}

TEST(Obstacle, EveryShapeStopsAnAgentAtItsSurfaceAtAnySpeed) {
  const std::pair<Obstacle, float> shapes[] = {
      {{.shape = Circle{{6, 0}, 1}}, 4.6F},
      {{.shape = Segment{{5, -9}, {5, 9}}}, 4.6F},
      {{.shape = Segment{{5, -9}, {5, 9}, 0.5F}}, 4.1F},
      {{.shape = Segment{{5, -9}, {5, 9}, -3}}, 4.6F},
      {{.shape = Polyline{{{0, -9}, {5, -9}, {5, 9}}}}, 4.6F},
      {Rectangle({5, -9}, {6, 9}), 4.6F}};
  for (const auto& [obstacle, x] : shapes) {
    for (const float speed : {2.0F, 40.0F, kMaxSpeed}) {
      const State state = After(90, Scene().Add(Rammer({}, {speed, 0})).Add(obstacle));
      EXPECT_THAT(PositionOf(state, 1), IsAt(x, 0, 1e-3))
          << obstacle.shape.index() << " at " << speed;
      EXPECT_EQ(ContactOf(state, 1).obstacle_contact_count, 1);
      EXPECT_NEAR(VelocityOf(state, 1).x, 0, speed * 1e-6);
    }
  }
}

TEST(Obstacle, BlocksOnlyIfBothMasksMatch) {
  const auto passes = [](uint32_t layer, uint32_t collides_with) {
    const Obstacle wall{
        .shape = Segment{{1, -9}, {1, 9}}, .layer = layer, .collides_with = collides_with};
    return PositionOf(
               After(30,
                     Scene().Add(With(Walker({}, {2, 0}), &Agent::collision_mask, 2)).Add(wall)),
               1)
               .x > 1.9F;
  };
  EXPECT_FALSE(passes(2, 1));
  EXPECT_TRUE(passes(4, 1));
  EXPECT_TRUE(passes(2, 2));
}

TEST(Obstacle, CanBeReplacedAndRemovedAtAnyTick) {
  Simulation simulation = Scene().Add(Rammer({}, {6, 0})).AddWall({1, -1}, {1, 1}).Build();
  EXPECT_THAT(PositionOf(Advance(simulation, 30), 1), IsAt(0.6F, 0));
  ASSERT_OK(simulation.PutObstacle({.id = 1, .shape = Segment{{3, -1}, {3, 1}}}));
  EXPECT_THAT(PositionOf(Advance(simulation, 30), 1), IsAt(2.6F, 0));
  ASSERT_OK(simulation.RemoveObstacle(1));
  EXPECT_THAT(PositionOf(Advance(simulation, 30), 1), IsAt(8.6F, 0));
  EXPECT_THAT(simulation.RemoveObstacle(1), FailsWith(Code::kNotFound, "id is 1"));
}

TEST(Obstacle, EjectsCompletelyInOneTickWhateverTheCaps) {
  Scene scene =
      Scene().Add(Agent{.position = {0.5F, 0}, .maximum_correction_speed = 0.01F}).AddPillar({}, 5);
  scene.settings.maximum_correction_ratio = 0;
  const State state = After(1, scene);
  EXPECT_THAT(PositionOf(state, 1), IsAt(5.4F, 0));
  EXPECT_EQ(VelocityOf(state, 1), Vec2{});
}

TEST(Obstacle, EjectsFromItsVeryCentreAndFromBetweenTwo) {
  EXPECT_NEAR(Length(PositionOf(After(1, Scene().Add(Idler(0)).AddPillar({}, 2)), 1)), 2.4, 1e-3);
  const Vec2 freed =
      PositionOf(After(1, Scene().Add(Idler(0)).AddPillar({-1, 0}, 2).AddPillar({1, 0}, 2)), 1);
  EXPECT_GT(std::min(Length(freed - Vec2{-1, 0}), Length(freed - Vec2{1, 0})), 2.395);
}

TEST(Obstacle, EjectionDoesNotCarryAnAgentThroughAThinWall) {
  EXPECT_LT(
      PositionOf(After(5, Scene().Add(Idler(1)).AddPillar({}, 3).AddWall({2, -20}, {2, 20})), 1).x,
      2);
}

TEST(Obstacle, SlidingDoesNotCatchOnJoints) {
  for (const float speed : {2.0F, 50.0F}) {
    Scene scene = Scene().Add(Rammer({0, 0.4F}, {speed, -speed / 4}));
    for (int x = -2; x < 120; ++x)
      scene.AddWall({static_cast<float>(x), 0}, {static_cast<float>(x + 1), 0});
    EXPECT_THAT(PositionOf(After(60, scene), 1), IsAt(2 * speed, 0.4F, 0.01 * speed));
  }
}

TEST(Obstacle, TheEdgesOfOneCountAsOneContact) {
  EXPECT_EQ(ContactOf(After(1, Scene()
                                   .Add(Idler(0.4F, 0.4F))
                                   .Add(Obstacle{.shape = Polyline{{{0, 5}, {}, {5, 0}}}})),
                      1)
                .obstacle_contact_count,
            1);
  EXPECT_EQ(ContactOf(After(1, Scene().Add(Idler(0.4F, 0.4F)).AddBox({}, {5, 5})), 1)
                .obstacle_contact_count,
            2);
}

TEST(Obstacle, ACrackNarrowerThanTheAgentStopsIt) {
  for (const float speed : {2.0F, 10.0F, 500.0F}) {
    const auto x_after = [&](float half_gap) {
      return PositionOf(After(120, Scene()
                                       .Add(Rammer({-2, 0.02F}, {speed, 0}))
                                       .AddWall({0, half_gap}, {0, 9})
                                       .AddWall({0, -half_gap}, {0, -9})),
                        1)
          .x;
    };
    EXPECT_LT(x_after(0.38F), 0) << speed;
    EXPECT_GT(x_after(0.41F), 1) << speed;
  }
}

TEST(Obstacle, AnAgentComesToRestInASharpWedge) {
  for (const float opening : {0.3F, 1.0F, 4.0F}) {
    const Segment upper{{}, {-10, opening}};
    Simulation simulation = Scene()
                                .Add(Rammer({-15, 0.05F}, {3, 0}))
                                .AddWall(upper.a, upper.b * 3)
                                .AddWall({}, Vec2{-10, -opening} * 3)
                                .Build();
    const Vec2 rest = PositionOf(Advance(simulation, 200), 1);
    EXPECT_NEAR(DistanceTo({upper.a, upper.b * 3}, rest), kRadius, 0.006) << opening;
    EXPECT_THAT(PositionOf(Advance(simulation), 1), IsNear(rest, 1e-3)) << opening;
  }
}

TEST(Obstacle, AVeryLongWallIsExact) {
  const State state = After(
      30,
      Scene().Add(Rammer({0.3F, 1}, {1, -2})).AddWall({-kMaxCoordinate, 0}, {kMaxCoordinate, 0}));
  EXPECT_THAT(PositionOf(state, 1), IsAt(1.3F, 0.4F));
}

TEST(Obstacle, IsForeseenAndPassedByItsNearerEnd) {
  for (const float side : {-1.0F, 1.0F}) {
    const Scene scene = Scene().Add(Walker({}, {2, 0})).AddWall({1.2F, side}, {1.2F, -9 * side});
    const Vec2 velocity = VelocityOf(After(1, scene), 1);
    EXPECT_GT(velocity.y * side, 0.1);
    EXPECT_LT(velocity.x, 1.9);
    EXPECT_GT(PositionOf(After(120, scene), 1).x, 3);
  }
}

TEST(Obstacle, APillarIsPassedOnTheSideThatTheAgentIsOn) {
  for (const float y : {-0.2F, 0.2F}) {
    EXPECT_GT(
        VelocityOf(After(1, Scene().Add(Walker({0, y}, {2, 0})).AddPillar({2, 0}, 1)), 1).y * y, 0);
  }
}

TEST(Obstacle, TheChosenSideIsKeptAcrossTheJointsOfAWall) {
  Scene scene = Scene().Add(Walker({0, 0.7F}, {2, 0}));
  for (int y = -4; y < 4; ++y)
    scene.AddWall({1.2F, static_cast<float>(y)}, {1.2F, static_cast<float>(y + 1)});
  EXPECT_GT(PositionOf(After(240, scene), 1).x, 3);
}

TEST(Polygon, PutsAnAgentOutByTheNearestEdge) {
  const Obstacle clockwise{.shape = Polygon{{{0, 0}, {0, 10}, {10, 10}, {10, 0}}}};
  for (const Obstacle& solid : {Rectangle({}, {10, 10}), clockwise}) {
    Simulation simulation = Scene().Add(Idler(3, 5)).Add(solid).Build();
    EXPECT_THAT(PositionOf(Advance(simulation), 1), IsAt(-0.4F, 5));
    ASSERT_OK(simulation.Teleport(1, {5, 8}));
    EXPECT_THAT(PositionOf(Advance(simulation), 1), IsAt(5, 10.4F));
  }
}

TEST(Polygon, PutsOutThoseThatItLandsOnOrComesToBlock) {
  Simulation simulation =
      Scene().Add(Idler(3, 5)).Add(With(Idler(8, 5), &Agent::collision_mask, 0)).Build();
  Advance(simulation);
  Obstacle solid = Rectangle({}, {10, 10});
  solid.id = 1;
  ASSERT_OK(simulation.PutObstacle(solid));
  EXPECT_THAT(PositionOf(Advance(simulation), 1), IsAt(-0.4F, 5));
  EXPECT_THAT(PositionOf(simulation.state(), 2), IsAt(8, 5));
  ASSERT_OK(simulation.Update(2, {.collision_mask = 1}));
  EXPECT_THAT(PositionOf(Advance(simulation), 2), IsAt(10.4F, 5));
}

TEST(Polygon, DoesNotPutAnAgentIntoTheNextOne) {
  const Scene tiles =
      Scene().Add(Idler(9.5F, 3)).Add(Rectangle({}, {10, 10})).Add(Rectangle({10, 0}, {20, 10}));
  EXPECT_THAT(PositionOf(After(1, tiles), 1), IsAt(9.5F, -0.4F));
}

TEST(Polygon, LeavesAnAgentInItsHollowAlone) {
  const Obstacle cup{.shape =
                         Polygon{{{0, 0}, {9, 0}, {9, 9}, {6, 9}, {6, 3}, {3, 3}, {3, 9}, {0, 9}}}};
  const State state = After(1, Scene().Add(Idler(4.5F, 7)).Add(Idler(2.9F, 2.9F)).Add(cup));
  EXPECT_EQ(PositionOf(state, 1), (Vec2{4.5F, 7}));
  EXPECT_THAT(PositionOf(state, 2), IsAt(3.4F, 3.4F, 0.01));
}

TEST(Obstacle, BadShapesAreRefusedByName) {
  Scene scene;
  scene.limits.max_obstacles = 3;
  Simulation simulation = scene.Build();
  const float nan = std::numeric_limits<float>::quiet_NaN();
  const std::pair<Obstacle, const char*> cases[] = {
      {{0, Circle{}}, "id is 0"},
      {{1, Circle{{}, 0}}, "circle.radius is 0"},
      {{1, Circle{{}, nan}}, "circle.radius is nan"},
      {{1, Segment{{}, {0, 1e9F}}}, "segment.b"},
      {{1, Polyline{{{1, 1}}}}, "polyline.points has 1"},
      {{1, Polygon{{{}, {1, 0}, {nan, 0}}}}, "polygon.points[2]"},
      {{1, Polygon{{{}, {1, 1}, {2, 2}}}}, "no area"}};
  for (const auto& [obstacle, message] : cases)
    EXPECT_THAT(simulation.PutObstacle(obstacle), FailsWith(Code::kInvalidArgument, message));
  EXPECT_THAT(simulation.PutObstacle({1, Rectangle({}, {1, 1}).shape}),
              FailsWith(Code::kResourceExhausted, "max_obstacles is 3"));
  EXPECT_THAT(*simulation.state().obstacles(), IsEmpty());
}

class PenProperty : public ::testing::TestWithParam<int> {};

// A star-shaped pen with sharp corners and no thickness, in several units and far from the origin.
TEST_P(PenProperty, NoSpeedOrPressureGetsAnAgentIntoOrThroughAWall) {
  Random random(GetParam());
  const float scale = random.OneOf({0.01F, 1.0F, 100.0F});
  const Vec2 center = random.Within(500 * scale);
  std::vector<Vec2> corners;
  for (int i = 0; i < 14; ++i) {
    const float angle = static_cast<float>(i) * 6.2831853F / 14;
    corners.push_back(center + Vec2{std::cos(angle), std::sin(angle)} *
                                   (scale * (i % 2 == 0 ? 8 : random.Between(9, 30))));
  }
  Scene scene;
  for (size_t i = 0; i < corners.size(); ++i)
    scene.AddWall(corners[i], corners[(i + 1) % corners.size()]);
  for (int i = 0; i < 200; ++i) {
    scene.Add(Agent{.position = center + random.Within(4.5F * scale),
                    .radius = scale * random.OneOf({0.1F, 0.4F, 0.4F, 0.9F}),
                    .mass = random.OneOf({1.0F, 50.0F}),
                    .avoidance_priority = random.OneOf({0, 1}),
                    .avoidance_weight = random.OneOf({0.0F, 1.0F}),
                    .immediate_velocity = true,
                    .direct_control = random.Chance(0.1F)});
  }
  scene.settings.maximum_correction_ratio = random.OneOf({0.25F, 5.0F});
  Simulation simulation = scene.Build();
  for (int tick = 0; tick < 150; ++tick) {
    const Vec2 rush = random.Direction();
    for (AgentId id = 1; tick % 30 == 0 && id <= 200; ++id)
      ASSERT_OK(simulation.Steer(id, rush * (scale * random.OneOf({2.0F, 8.0F, 900.0F}))));
    const State state = Advance(simulation);
    for (size_t i = 0; i < state.active_count(); ++i) {
      const Vec2 p = state.active(i).position();
      bool inside = false;
      for (const Obstacle& obstacle : scene.obstacles) {
        const auto& wall = std::get<Segment>(obstacle.shape);
        ASSERT_GT(DistanceTo(wall, p), 0.99F * state.active(i).radius()) << "tick " << tick;
        inside ^= (wall.a.y > p.y) != (wall.b.y > p.y) &&
                  (Cross(wall.b - wall.a, p - wall.a) > 0) == (wall.b.y > wall.a.y);
      }
      ASSERT_TRUE(inside) << "tick " << tick;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, PenProperty, ::testing::Range(1, 25));

}  // namespace
}  // namespace throng::testing
