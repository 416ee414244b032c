#include <algorithm>
#include <cmath>

#include "support/testing.h"

namespace throng::testing {
namespace {

std::vector<Vec2> Corners(Vec2 low, Vec2 high) {
  return {low, {high.x, low.y}, high, {low.x, high.y}};
}
Obstacle Rectangle(Vec2 low, Vec2 high) { return {.shape = Polygon{Corners(low, high)}}; }

// Solids as lists of rings, asked one edge at a time. It shares no code with the core, and takes
// each solid cell of a grid as a square of its own.
class Oracle {
 public:
  explicit Oracle(const Scene& scene) {
    for (const Obstacle& obstacle : scene.obstacles) {
      if (!obstacle.grid) {
        const auto& polygon = std::get<Polygon>(obstacle.shape);
        solids_.push_back({polygon.holes, polygon.inverted});
        solids_.back().rings.push_back(polygon.points);
        continue;
      }
      const TileGrid::Layout& layout = obstacle.grid->layout();
      const std::string cells = obstacle.grid->cells();
      for (uint32_t row = 0; row < layout.rows; ++row) {
        for (uint32_t column = 0; column < layout.columns; ++column) {
          const Vec2 low =
              layout.origin + Vec2{column * layout.cell_size.x, row * layout.cell_size.y};
          if ((cells[row * PackedRowBytes(layout.columns) + column / 8] >> (7 - column % 8) & 1) !=
              0)
            solids_.push_back({{Corners(low, low + layout.cell_size)}});
        }
      }
    }
  }

  // To the nearest solid; 0 inside one.
  float Clearance(Vec2 point) const {
    float least = INFINITY;
    for (const Solid& solid : solids_) {
      bool inside = solid.inverted;
      for (const std::vector<Vec2>& ring : solid.rings) {
        for (size_t i = 0; i < ring.size(); ++i) {
          const Vec2 a = ring[i];
          const Vec2 along = ring[(i + 1) % ring.size()] - a;
          const float share = std::clamp(Dot(point - a, along) / Dot(along, along), 0.0F, 1.0F);
          least = std::min(least, Length(point - a - along * share));
          if ((a.y > point.y) != (ring[(i + 1) % ring.size()].y > point.y))
            inside ^= point.x < a.x + along.x * (point.y - a.y) / along.y;
        }
      }
      if (inside) return 0;
    }
    return least;
  }

 private:
  struct Solid {
    std::vector<std::vector<Vec2>> rings;
    bool inverted = false;
  };

  std::vector<Solid> solids_;
};

// Within 8 of the origin: bounds, a grid, and polygons that overlap, touch and leave slits.
Scene Ruins(Random& random) {
  const auto star = [&](Vec2 center, float least, float most, int points) {
    std::vector<Vec2> ring;
    for (int i = 0; i < points; ++i) {
      const float angle = 6.2831853F * static_cast<float>(i) / static_cast<float>(points);
      ring.push_back(center + Vec2{std::cos(angle), std::sin(angle)} * random.Between(least, most));
    }
    if (random.Chance(0.5F)) std::reverse(ring.begin(), ring.end());
    return ring;
  };
  Scene scene;
  scene.Add(Obstacle{.shape = Polygon{star({}, 6.5F, 8, 9), {}, true}});
  Obstacle tiles{
      .grid = TileGrid::Create({Vec2{-5, -4} + random.Within(2), {0.9F, 0.7F}, 9, 8}).value()};
  for (uint32_t cell = 0; cell < 9 * 8; ++cell)
    EXPECT_OK(
        tiles.grid->Apply({.column = cell % 9, .row = cell / 9, .solid = random.Chance(0.4F)}));
  scene.Add(tiles);
  const Vec2 keep = random.Within(5);
  scene.Add(Obstacle{.shape = Polygon{star(keep, 2.2F, 3, 7), {star(keep, 0.5F, 1.6F, 5)}}});
  for (int i = 0; i < 2; ++i) {
    const Vec2 low = random.Within(5);
    const float slit = random.OneOf({0.0F, 1e-5F, 0.3F});
    scene.Add(Rectangle(low, low + Vec2{1, 3}))
        .Add(Rectangle(low + Vec2{1 + slit, 0}, low + Vec2{2, 2}));
  }
  return scene;
}

class SolidProperty : public ::testing::TestWithParam<int> {
 protected:
  Random random_{static_cast<uint64_t>(GetParam())};
  Scene scene_ = Ruins(random_);
  const Oracle oracle_{scene_};
};

TEST_P(SolidProperty, QueriesFindWhatTheOracleDoesFromInsideAndOut) {
  const State state = After(0, scene_);
  for (int i = 0; i < 300; ++i) {
    const Vec2 point = random_.Within(9);
    const float clearance = oracle_.Clearance(point);
    Hit hit;
    ASSERT_OK(
        state.Overlap({.region = Region::Circle(point, 20), .include_obstacles = true}, {&hit, 1}));
    ASSERT_NEAR(hit.distance, clearance, 1e-4) << ::testing::PrintToString(point);
    ASSERT_EQ(state.ObstaclesIn(Region::Circle(point, 0.3F)).empty(), clearance > 0.3F);

    const Vec2 way = random_.Direction();
    ASSERT_OK(state.Raycast(
        {.origin = point, .direction = way, .distance = 20, .include_obstacles = true}, {&hit, 1}));
    ASSERT_LT(oracle_.Clearance(point + way * hit.distance), 1e-4);
    for (int step = 0; clearance > 0 && step < 20; ++step)
      ASSERT_GT(oracle_.Clearance(point + way * (hit.distance * 0.05F * static_cast<float>(step))),
                0);
    ASSERT_TRUE(clearance > 0 || hit.distance == 0);
  }
}

TEST_P(SolidProperty, WhoeverIsInsideGoesToTheNearestPlaceWhereItFits) {
  const float radius = random_.OneOf({0.1F, 0.35F, 0.4F, 0.7F});
  std::vector<Vec2> free;
  for (int i = 0; i < 160 * 160; ++i) {
    const auto [row, column] = std::div(i, 160);
    const Vec2 point =
        Vec2{static_cast<float>(column), static_cast<float>(row)} * 0.1F - Vec2{8, 8};
    if (oracle_.Clearance(point) >= radius) free.push_back(point);
  }
  ASSERT_THAT(free, ::testing::Not(IsEmpty()));
  // They do not collide with each other.
  for (Obstacle& obstacle : scene_.obstacles) obstacle.layer = 2;
  while (scene_.agents.size() < 150) {
    const Vec2 point = random_.Within(8.5F);
    if (oracle_.Clearance(point) < 0.9F * radius)
      scene_.Add(Agent{.position = point, .radius = radius, .collision_mask = 2});
  }
  const State state = After(1, scene_);
  for (const Agent& agent : scene_.agents) {
    const Vec2 end = PositionOf(state, agent.id);
    ASSERT_GT(oracle_.Clearance(end), 0.985F * radius) << "agent " << agent.id;
    const auto distance = [&](Vec2 point) { return Length(point - agent.position); };
    ASSERT_LT(distance(end), distance(std::ranges::min(free, {}, distance)) + 0.01F)
        << "agent " << agent.id;
  }
}

TEST_P(SolidProperty, NoSpeedGetsAnAgentIntoASolid) {
  for (int i = 0; i < 40; ++i) scene_.Add(Agent{.position = random_.Within(8), .radius = 0.3F});
  Simulation simulation = scene_.Build();
  for (int tick = 0; tick < 60; ++tick) {
    for (AgentId id = 1; tick % 10 == 0 && id <= 40; ++id)
      ASSERT_OK(simulation.Steer(id, random_.Direction() * random_.OneOf({2.0F, 400.0F})));
    const State state = Advance(simulation);
    for (AgentId id = 1; id <= 40; ++id)
      ASSERT_GT(oracle_.Clearance(PositionOf(state, id)), 0.29F)
          << "agent " << id << ", tick " << tick;
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, SolidProperty, ::testing::Range(1, 25));

TEST(Solids, NeitherASeamNorASlitIsAPlaceToStand) {
  for (const float slit : {0.0F, 1e-6F, 0.1F, 0.7F}) {
    for (const float x : {9.9F, 10.0F, 10 + slit / 2}) {
      const Scene scene = Scene()
                              .Add(Idler(x, 3))
                              .Add(Rectangle({}, {10, 10}))
                              .Add(Rectangle({10 + slit, 0}, {20, 10}));
      EXPECT_LT(PositionOf(After(1, scene), 1).y, -0.19) << slit << " from " << x;
    }
  }
}

TEST(Solids, APassageExactlyAsWideAsTheAgentIsAPlaceToStand) {
  const Scene scene = Scene()
                          .Add(Agent{.position = {9, 5}, .radius = 0.5F})
                          .Add(Rectangle({}, {10, 10}))
                          .Add(Rectangle({11, 0}, {20, 10}));
  EXPECT_THAT(PositionOf(After(3, scene), 1), IsAt(10.5F, 5));
}

TEST(Solids, APillarAgainstOnePutsAnAgentOutOfBoth) {
  const Scene scene =
      Scene().Add(Idler(10.2F, 5.1F)).Add(Rectangle({}, {10, 10})).AddPillar({11, 5}, 2);
  EXPECT_THAT(PositionOf(After(1, scene), 1),
              IsAt(10.4F, 5 + std::sqrt(2.4F * 2.4F - 0.36F), 1e-3));
}

TEST(Solids, TenThousandThatTouchActAsOne) {
  Scene scene = Scene().Add(Idler(49.5F, 44.3F));
  for (int i = 0; i < 100 * 100; ++i) {
    const auto [row, column] = std::div(i, 100);
    const Vec2 low{static_cast<float>(column), static_cast<float>(row)};
    scene.Add(Rectangle(low, low + Vec2{1, 1}));
  }
  EXPECT_THAT(PositionOf(After(1, scene), 1), IsAt(49.5F, -0.4F));
}

TEST(Solids, AnAgentThatFitsNowhereIsAtLeastTakenOut) {
  const Obstacle cell{.shape = Polygon{Corners({}, {1, 1}), {}, true}};
  const Vec2 end =
      PositionOf(After(5, Scene().Add(Agent{.position = {7, 0.5F}, .radius = 2}).Add(cell)), 1);
  EXPECT_THAT(end, IsAt(0.5F, 0.5F, 0.5));
}

TEST(Solids, MoreThanOneTickCanPutOutFollowInTheNextAlsoAfterASnapshot) {
  Scene scene;
  Random random(1);
  for (int i = 0; i < 30 * 30; ++i) {
    const auto [row, column] = std::div(i, 30);
    const Vec2 low{static_cast<float>(column), static_cast<float>(row)};
    Obstacle square = Rectangle(low, low + Vec2{1, 1});
    square.layer = 2;
    scene.Add(square);
  }
  for (int i = 0; i < 30; ++i)
    scene.Add(Agent{.position = Vec2{15, 15} + random.Within(3), .collision_mask = 2});
  const Probe inside{.region = Region::Rectangle({1, 1}, {29, 29}), .layer = 2};
  const auto any_inside = [&](const State& state) { return state.Overlap(inside, {})->truncated; };
  Simulation simulation = scene.Build();
  ASSERT_TRUE(any_inside(Advance(simulation)));
  Simulation restored = Simulation::Restore(simulation.state().Snapshot()).value();
  EXPECT_FALSE(any_inside(Advance(simulation, 20)));
  EXPECT_EQ(Advance(restored, 20).Hash(), simulation.state().Hash());
}

TEST(Solids, APathFromInsideOneStartsWhereTheAgentWouldBePut) {
  const Path path = After(0, Scene().Add(Rectangle({}, {10, 10})))
                        .FindPath({.start = {1, 5}, .goal = {9, 5}, .radius = kRadius})
                        .value();
  EXPECT_THAT(path.points.front(), IsAt(-0.4F, 5));
  EXPECT_FALSE(path.reached);
}

TEST(Solids, APolygonThatLooksWrongIsValidAndGetsAWarning) {
  const Obstacle bow_tie{7, Polygon{{{0, 0}, {2, 2}, {2, 0}, {0, 2}}}};
  EXPECT_OK(Validate(bow_tie));
  EXPECT_THAT(WarningFor(bow_tie).value_or(""),
              HasSubstr("obstacle 7: the polygon crosses itself at (1, 1)"));
  const auto with_hole = [](Vec2 low) {
    return WarningFor({1, Polygon{Corners({}, {9, 9}), {Corners(low, low + Vec2{2, 2})}}})
        .value_or("none");
  };
  EXPECT_THAT(with_hole({8, 3}), HasSubstr("crosses itself"));
  EXPECT_THAT(with_hole({20, 3}), HasSubstr("holes[0] lies outside"));
  EXPECT_EQ(with_hole({3, 3}), "none");
  EXPECT_EQ(with_hole({7, 3}), "none") << "touching is not crossing";
  EXPECT_THAT(Validate(Obstacle{1, Polygon{Corners({}, {9, 9}), {{{1, 1}, {2, 2}}}}}),
              FailsWith(Code::kInvalidArgument, "polygon.holes[0].points has 2"));
}

}  // namespace
}  // namespace throng::testing
