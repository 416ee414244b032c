// What baking makes of a model.

#include <numbers>
#include <random>

#include "support/imported_ground.h"

namespace throng::testing {
namespace {

using Baking = LevelFiles;
using ::testing::DoubleNear;
using ::testing::SizeIs;

const std::string kFloor = ObjFloor(0, 0, 20, 10, 0);

TEST_F(Baking, KeepsEveryStoreyOfTheExampleLevel) {
  const ImportedGround yard({THRONG_SOURCE_DIR "/docs/maps/yard.obj"});
  EXPECT_THAT(yard.map.warnings, IsEmpty());
  EXPECT_THAT(yard.HeightsAt(40, 30), AreFloors(0));
  EXPECT_THAT(yard.HeightsAt(14, 10), AreFloors(0, 4));
  EXPECT_THAT(yard.HeightsAt(33, 9), AreFloors(0, 4));
  EXPECT_THAT(yard.HeightsAt(61, 9), IsEmpty());
  EXPECT_EQ(yard.scenario.world().ground().agent_height(), 2);
  EXPECT_EQ(yard.scenario.world().ground().max_step(), 0.5);
  EXPECT_EQ(yard.scenario.world().ground().inset(), 0);
}

TEST_F(Baking, GivesGroundThatAgentsWalkUpStairsAndOverBridges) {
  const ImportedGround yard({THRONG_SOURCE_DIR "/docs/maps/yard.obj"});
  EXPECT_TRUE(yard.CanWalk({{14, 10}, 0}, {{14, 10}, 4}));
  EXPECT_TRUE(yard.CanWalk({{14, 10}, 4}, {{51, 36}, 0}));
  EXPECT_TRUE(yard.CanWalk({{33, 9}, 4}, {{33, 9}, 0}, 1));
}

TEST_F(Baking, GivesOneGroundForAgentsOfEveryWidth) {
  const ImportedGround level =
      Ground("a.obj", kFloor + ObjBox(10, 0, 10.2, 4, 0, 3) + ObjBox(10, 6, 10.2, 10, 0, 3));
  for (const float radius : {0.1F, 0.8F})
    EXPECT_TRUE(level.CanWalk({{3, 3}, 0}, {{17, 3}, 0}, radius)) << radius;
  EXPECT_FALSE(level.CanWalk({{3, 3}, 0}, {{17, 3}, 0}, 1.05F));
}

TEST_F(Baking, LeavesGroundToWithinTwoCellsOfAWall) {
  const ImportedGround level = Ground("a.obj", kFloor + ObjBox(9, 0, 10, 7, 0, 3));
  for (const double x : {0.2, 8.8, 10.2, 19.8}) EXPECT_THAT(level.HeightsAt(x, 3), AreFloors(0));
  for (const double x : {-0.1, 9.0, 10.0, 20.1}) EXPECT_THAT(level.HeightsAt(x, 3), IsEmpty());
  EXPECT_THAT(level.HeightsAt(9.5, 3), AreFloors(3));
}

TEST_F(Baking, LeavesOutTheInsideOfASolidButNotAClosedRoom) {
  const std::string floor = ObjFloor(0, 0, 90, 60, 0);
  const std::string rock = ObjBox(5, 5, 70, 40, -1, 5);
  EXPECT_THAT(Ground("a.obj", floor + rock).HeightsAt(30, 30), AreFloors(5));
  const std::string room = ObjBox(69, 6, 6, 39, 0, 4);  // Its faces point inwards.
  EXPECT_THAT(Ground("a.obj", floor + rock + room).HeightsAt(30, 30), AreFloors(0, 5));
}

TEST_F(Baking, NeedsTheAgentsHeightOfHeadroom) {
  const std::string text = kFloor + ObjBox(5, 0, 15, 10, 1.5, 1.7);
  EXPECT_THAT(Ground("a.obj", text).HeightsAt(10, 5), AreFloors(1.7));
  EXPECT_THAT(Ground("a.obj", text, {.agent_height = 1.2}).HeightsAt(10, 5), AreFloors(0, 1.7));
}

TEST_F(Baking, JoinsAStepOnlyUpToTheHighestGiven) {
  const std::string text = kFloor + ObjBox(10, 0, 20, 10, 0, 0.7);
  EXPECT_FALSE(Ground("a.obj", text).CanWalk({{5, 5}, 0}, {{15, 5}, 0.7F}));
  EXPECT_TRUE(Ground("a.obj", text, {.max_step = 0.8}).CanWalk({{5, 5}, 0}, {{15, 5}, 0.7F}));
}

TEST_F(Baking, KeepsSlopesUpToTheSteepestGiven) {
  const std::string text = kFloor + ObjRamp(20, 0, 30, 10, 0, 10 * std::tan(std::numbers::pi / 6));
  EXPECT_THAT(Ground("a.obj", text).HeightsAt(25, 5), ElementsAre(DoubleNear(2.89, 0.15)));
  EXPECT_THAT(Ground("a.obj", text, {.max_slope = 25}).HeightsAt(25, 5), IsEmpty());
  EXPECT_THAT(Ground("a.obj", text, {.max_step = 0.1}).map.warnings,
              ElementsAre(HasSubstr("slopes above 27 degrees are lost")));
}

TEST_F(Baking, CoversHillsOnceAcrossTilesEvenFarFromTheOrigin) {
  const auto hill = [](double x, double y) { return 2 * std::sin(x / 5) * std::cos(y / 7); };
  for (const double origin : {-30.0, 20'000.0}) {
    const auto at = [&](int x, int y) { return std::array{origin + x, origin + y, hill(x, y)}; };
    std::string text;
    for (int y = 0; y < 60; ++y) {
      for (int x = 0; x < 60; ++x)
        text += ObjFace({at(x, y), at(x + 1, y), at(x + 1, y + 1), at(x, y + 1)});
    }
    const ImportedGround level = Ground("a.obj", text);
    std::mt19937 random(1);
    std::uniform_real_distribution<double> inside(0.3, 59.7);
    for (int i = 0; i < 3000; ++i) {
      const double x = inside(random);
      const double y = inside(random);
      ASSERT_THAT(level.HeightsAt(origin + x, origin + y), ElementsAre(DoubleNear(hill(x, y), 0.3)))
          << x << ", " << y;
    }
    EXPECT_EQ(Ground("a.obj", text).text, level.text);
    const auto place = [&](int x, int y) {
      const auto [world_x, world_y, z] = at(x, y);
      return Place{{static_cast<float>(world_x), static_cast<float>(world_y)},
                   static_cast<float>(z)};
    };
    EXPECT_TRUE(level.CanWalk(place(2, 2), place(58, 55)));
  }
}

TEST_F(Baking, TakesAFlippedFaceInAFloorAsFloorAndSaysSo) {
  const ImportedGround level = Ground("a.obj", kFloor + ObjFloor(25, 0, 20, 10, 0));
  EXPECT_THAT(level.HeightsAt(22, 5), AreFloors(0));
  EXPECT_THAT(level.map.warnings, ElementsAre(HasSubstr("of the ground is on flipped faces")));
  EXPECT_THAT(Ground("a.obj", ObjFloor(20, 0, 0, 10, 0)).HeightsAt(5, 5), AreFloors(0));
}

TEST_F(Baking, LeavesOutCeilingsAndTableTops) {
  const ImportedGround level =
      Ground("a.obj", kFloor + ObjFloor(12, 0, 0, 10, 3) + ObjFloor(12, 0, 15, 10, 3) +
                          ObjBox(17, 1, 18.5, 2.5, 0, 1));
  EXPECT_THAT(level.HeightsAt(4, 5), AreFloors(0));
  EXPECT_THAT(level.HeightsAt(14, 5), AreFloors(0, 3)) << "a ledge beside the ceiling";
  EXPECT_THAT(level.HeightsAt(17.7, 1.7), IsEmpty());
  EXPECT_THAT(level.map.warnings, IsEmpty());
}

TEST_F(Baking, IsTheSameWithRepeatedFacesAndCountsUselessOnes) {
  const ImportedGround level = Ground("a.obj", kFloor + kFloor + ObjFloor(20, 0, 0, 10, 0) +
                                                   ObjFace({{1, 1, 0}, {2, 2, 0}, {3, 3, 0}}) +
                                                   ObjFace({{1, 1, 0}, {2, 2, NAN}, {3, 1, 0}}));
  EXPECT_EQ(level.text, Ground("a.obj", kFloor).text);
  EXPECT_THAT(level.map.warnings, ElementsAre(HasSubstr("1 faces have a corner that is NaN"),
                                              HasSubstr("1 faces have no area")));
}

TEST_F(Baking, TakesOtherAxesAndUnits) {
  const ImportedGround y_up = Ground("a.obj", ObjFloor(0, 0, 20, 10, 3));
  EXPECT_THAT(y_up.HeightsAt(15, 5), AreFloors(3));
  EXPECT_TRUE(y_up.scenario.world().y_down());

  const ImportedGround z_up =
      Ground("a.obj", "v 0 0 300\nv 2000 0 300\nv 2000 1000 300\nv 0 1000 300\nf 1 2 3 4\n",
             {.scale = 0.01, .up = maps::UpAxis::kZ});
  EXPECT_THAT(z_up.HeightsAt(15, 5), AreFloors(3));
  EXPECT_FALSE(z_up.scenario.world().y_down());
  EXPECT_THAT(z_up.map.warnings, IsEmpty());

  const ImportedGround mirrored = Ground("a.obj", kFloor, {.mirror_x = true});
  EXPECT_THAT(mirrored.HeightsAt(-15, 5), AreFloors(0));
  EXPECT_FALSE(mirrored.scenario.world().y_down());
  EXPECT_THAT(mirrored.map.warnings, IsEmpty());
}

TEST_F(Baking, CutsLargeGroundIntoPieces) {
  std::string text = ObjFloor(0, 0, 180, 180, 0);
  for (int y = 2; y < 178; y += 3) {
    for (int x = 2; x < 178; x += 3) text += ObjBox(x, y, x + 1, y + 1, 0, 3);
  }
  const ImportedGround level = Ground("a.obj", text, {.cell_size = 0.2});
  ASSERT_THAT(level.scenario.ground(), SizeIs(::testing::Gt(1)));
  for (const v1::GroundPiece& piece : level.scenario.ground())
    EXPECT_LE(piece.triangles_size(), 3 * 16'000);
  for (int i = 1; i < 180; i += 3) EXPECT_THAT(level.HeightsAt(i, i), AreFloors(0));
}

TEST_F(Baking, RefusesWhatItCannotBakeWithTheFlagToChange) {
  EXPECT_THAT(Refusal("a.obj", kFloor, {.up = maps::UpAxis::kZ}), HasSubstr("check --up"));
  EXPECT_THAT(Refusal("a.obj", kFloor, {.scale = 1000}), HasSubstr("give --scale 0.01"));
  EXPECT_THAT(Refusal("a.obj", kFloor, {.scale = 1e7}), HasSubstr("smaller --scale"));
  EXPECT_THAT(Refusal("a.obj", kFloor, {.max_step = 1.5}), HasSubstr("at most half"));
  EXPECT_THAT(Refusal("a.obj", kFloor, {.cell_size = 3}), HasSubstr("from 0.016 to 1"));
  EXPECT_THAT(Refusal("a.obj", kFloor + ObjFloor(0, 0, 20, 10, 900)), HasSubstr("too far apart"));
}

TEST_F(Baking, RefusesFlagsThatCannotApply) {
  EXPECT_THAT(Refusal("a.obj", kFloor, {.smooth = true}), HasSubstr("leave out --smooth"));
  EXPECT_THAT(Refusal("a.obj", kFloor, {.link_speed = 1}), HasSubstr("leave out --link-speed"));
  EXPECT_THAT(Refusal("a.map", "type octile\nheight 1\nwidth 1\nmap\n.\n", {.agent_height = 2}),
              HasSubstr("is flat; leave out --agent-height"));
}

}  // namespace
}  // namespace throng::testing
