// The maps in the folder `maps` were saved by Tiled 1.8.

#include <filesystem>

#include "absl/strings/str_replace.h"
#include "support/imported.h"

namespace throng::testing {
namespace {

using Tiled = MapFiles;

std::string PathOf(const std::string& name) {
  return THRONG_SOURCE_DIR "/tests/clients/maps/" + name;
}
std::string TextOf(const std::string& name) { return proto::ReadFile(PathOf(name)).value(); }
std::string Changed(const std::string& name, const char* from, const char* to) {
  return absl::StrReplaceAll(TextOf(name), {{from, to}});
}

auto IsTheSavedLayer() {
  return ElementsAre("#..##.....", "#...#..#..", "..........", "###......#");
}

TEST_F(Tiled, EveryEncodingGivesTheSameCellsWithFlippedTilesAndNoPictures) {
  for (const char* name : {"xml.tmx", "csv.tmx", "csv.tmj", "base64.tmx", "base64.tmj", "zlib.tmx",
                           "zlib.tmj", "gzip.tmx", "gzip.tmj", "zstd.tmx", "zstd.tmj"}) {
    SCOPED_TRACE(name);
    EXPECT_THAT(Imported({PathOf(name)}).Picture(10, 4, {16, 8}), IsTheSavedLayer());
    ExpectTheSameHoweverSaved(name, TextOf(name));
    ExpectRefusalWhereverCut(name, TextOf(name), 1);
  }
}

TEST_F(Tiled, AnInfiniteMapReachesAsFarAsItsChunks) {
  for (const char* name : {"infinite.tmx", "infinite.tmj"}) {
    const Imported map({PathOf(name)});
    EXPECT_THAT(map.Picture(10, 4, {16, 8}, {-48, -16}), IsTheSavedLayer());
    EXPECT_FALSE(map.IsSolid(-255, -127));
    EXPECT_TRUE(map.IsSolid(-257, 0));
  }
}

TEST_F(Tiled, ObjectsLieWhereTheirGroupsTemplatesAndRotationsPutThem) {
  for (const char* name : {"objects.tmx", "objects.tmj"}) {
    const Imported map({PathOf(name)});
    // These are within a group and a layer that together are (10, 40) off.
    const auto solid = [&](float x, float y) { return map.IsSolid(x + 10, y + 40, 0.1F); };
    EXPECT_TRUE(solid(15, 28) && !solid(25, 5)) << "a rotated rectangle";
    EXPECT_TRUE(solid(78, 10) && !solid(43, 2)) << "an ellipse";
    EXPECT_TRUE(solid(105, 5) && !solid(115, 15)) << "a polygon";
    EXPECT_TRUE(solid(40, 70) && !solid(35, 65)) << "a polyline";
    EXPECT_TRUE(solid(138, 72) && !solid(120, 82)) << "a tile, from its bottom left corner";
    EXPECT_FALSE(solid(170, 100)) << "a point";
    EXPECT_FALSE(map.IsSolid(110, 170)) << "an object of another layer";
    const Obstacle& pillar = *map.state.obstacles()->at(map.state.obstacles()->size() - 3);
    EXPECT_EQ(pillar.id, 1'000'000'005);
    EXPECT_THAT(std::get<Circle>(pillar.shape).center, IsAt(155, 45));
  }
}

TEST_F(Tiled, TilesOwnShapesFlipAndStretchWithThem) {
  for (const char* name : {"objects.tmx", "objects.tmj"}) {
    const Imported map({PathOf(name)});
    // A bar of 8 by 4 in the top left of a tile of 20, with each of the eight sets of flags.
    const Vec2 far_ends[] = {{7, 2},  {2, 7},  {7, 18},  {2, 13},
                             {13, 2}, {18, 7}, {13, 18}, {18, 13}};
    for (int flags = 0; flags < 8; ++flags) {
      for (int other = 0; other < 8; ++other)
        EXPECT_EQ(map.IsSolid(20.0F * flags + far_ends[other].x, far_ends[other].y), other == flags)
            << flags;
    }
    EXPECT_EQ(map.state.obstacles()->at(1)->grid->cells().substr(0, 2), std::string("\0\x80", 2))
        << "a whole cell";
    EXPECT_FALSE(map.IsSolid(190, 10)) << "a tile without shapes";
    EXPECT_TRUE(map.IsSolid(45, 157) && !map.IsSolid(25, 153)) << "an object, mirrored and doubled";
  }
}

TEST_F(Tiled, ChosenLayersReplaceTheUsualOnes) {
  const Imported map({PathOf("objects.tmx"), {"props", "FURNITURE"}});
  EXPECT_TRUE(map.IsSolid(110, 170));
  EXPECT_TRUE(map.IsSolid(190, 10));
  EXPECT_FALSE(map.IsSolid(10, 10)) << "a tile with shapes is only those";
  EXPECT_FALSE(map.IsSolid(155, 45));
  EXPECT_FALSE(Imported({PathOf("objects.tmx"), {"Yard"}}).IsSolid(170, 10));
}

TEST_F(Tiled, ALayersNameMayHaveAnyCaseInAnyScript) {
  const std::string usual = Imported({PathOf("csv.tmx")}).text;
  for (const char* name :
       {"COLLISION", "walls", "Wall 2", "WallsUpper", "StaticObstacles", "colliders"})
    EXPECT_EQ(Import("a.tmx", Changed("csv.tmx", "Collision", name)).text, usual) << name;
  EXPECT_EQ(
      Import("a.tmx", Changed("csv.tmx", "Collision", "Wände (1)"), {.layers = {"WÄNDE (1)"}}).text,
      usual);
  EXPECT_THAT(Refusal("a.tmx", Changed("csv.tmx", "Collision", "WallShadows")),
              HasSubstr("--layer"));
  EXPECT_THAT(Refusal("a.tmx", Changed("csv.tmx", "Collision", "Wallpaper &#27;Ü")),
              AllOf(HasSubstr("--layer"), HasSubstr(R"("Wallpaper \x1bÜ")")));
}

TEST_F(Tiled, AMissingTilesetIsAWarningAndAMissingTemplateAnError) {
  EXPECT_THAT(Refusal("a.tmx", TextOf("objects.tmx")),
              HasSubstr(R"(template "pillar.tx" is missing)"));
  std::filesystem::copy(PathOf("pillar.tx"), folder_.Path("pillar.tx"));
  EXPECT_THAT(Import("a.tmx", TextOf("objects.tmx")).map.warnings,
              ElementsAre(HasSubstr("shapes.tsx")));
}

std::string MapOf(const std::string& content) {
  return R"(<map orientation="orthogonal" width="4" height="4" tilewidth="16" tileheight="16">)" +
         content + "</map>";
}

TEST_F(Tiled, EveryMissingFileIsNamed) {
  folder_.Write(
      "tree.tx",
      R"(<template><tileset firstgid="1" source="trees.tsx"/><object gid="1"/></template>)");
  const std::string props = R"(<objectgroup name="Props"><object template="tree.tx" x="9" y="20"/>
      <object template="rock.tx" x="30" y="20"/></objectgroup>)";
  const auto names_both = AllOf(HasSubstr("rock.tx"), HasSubstr("trees.tsx"));
  EXPECT_THAT(Refusal("a.tmx", MapOf(props)), names_both);
  EXPECT_THAT(Import("a.tmx", MapOf(props + R"(<objectgroup name="Walls"/>)")).map.warnings,
              ElementsAre(names_both));
}

TEST_F(Tiled, AnObjectOfSeveralShapesIsOneObstacleIfTheyTouch) {
  const auto door_with_gap = [&](int gap) {
    return Import("a.tmx", MapOf(absl::StrFormat(R"(
        <tileset firstgid="1" tilewidth="16" tileheight="16"><tile id="0"><objectgroup>
          <object x="0" y="0" width="6" height="4"/><object x="%d" y="0" width="6" height="4"/>
        </objectgroup></tile></tileset>
        <objectgroup name="Props"><object id="7" name="door" gid="1" x="16" y="32"/></objectgroup>)",
                                                 6 + gap)));
  };
  EXPECT_THAT(door_with_gap(0).state.ObstaclesIn(Region::Circle({22, 18}, 5)),
              ElementsAre(1'000'000'007));
  EXPECT_THAT(door_with_gap(0).map.warnings, IsEmpty());
  EXPECT_THAT(door_with_gap(2).map.warnings, ElementsAre(HasSubstr(R"("door")")));
}

TEST_F(Tiled, AnImageLayerCannotBeTheSolidOne) {
  const std::string map =
      MapOf(R"(<imagelayer name="Collision"><image source="a.png"/></imagelayer>)");
  EXPECT_THAT(Refusal("a.tmx", map), HasSubstr("import its PNG"));
  EXPECT_THAT(Refusal("a.tmx", map, {.layers = {"Collision"}}), HasSubstr("import its PNG"));
}

TEST_F(Tiled, AnIsometricMapIsItsGroundSeenFromAbove) {
  const Imported map = Import("a.tmx", R"(
    <map orientation="isometric" width="4" height="3" tilewidth="64" tileheight="32">
      <tileset firstgid="1" tilewidth="64" tileheight="64">
        <grid orientation="isometric" width="64" height="32"/>
        <tile id="1"><objectgroup><object x="16" y="0" width="16" height="32"/></objectgroup></tile>
      </tileset>
      <tileset firstgid="9" tilewidth="64" tileheight="32">
        <tile id="0"><objectgroup><object x="32" y="0"><polygon points="0,0 32,16 0,32 -32,16"/></object></objectgroup></tile>
      </tileset>
      <layer name="Walls" width="4" height="3"><data encoding="csv">0,1,0,0, 0,0,0,2, 0,0,0,0</data></layer>
      <layer name="Floor" width="4" height="3"><data encoding="csv">0,0,0,0, 0,0,0,0, 0,0,9,0</data></layer>
      <objectgroup name="Obstacles" offsetx="-32" offsety="16"><object x="0" y="32" width="16" height="32"/></objectgroup>
    </map>)");
  EXPECT_THAT(map.Picture(8, 3, {16, 32}), ElementsAre("..##....", ".......#", "#...##.."));
}

TEST_F(Tiled, AMapThatCannotBeUsedIsRefusedWithTheCause) {
  const std::pair<std::string, const char*> cases[] = {
      {Changed("csv.tmx", "height=\"4\"", "height=\"5\""),
       "layer \"Collision\": it has 40 tiles, but 10 by 5 need 50"},
      {Changed("zstd.tmx", "height=\"4\"", "height=\"3\""), "more than its 30 tiles"},
      {Changed("zlib.tmx", "height=\"4\" tile", "height=\"6\" tile"), "but the map is 10 by 6"},
      {Changed("zlib.tmx", "width=\"10\"", "width=\"99999\""), "at most 16384 along a side"},
      {Changed("gzip.tmx", "gzip", "lzma"), "zlib, gzip, zstd or none"},
      {Changed("gzip.tmx", "H4sI", "AAAA"), "gzip data is cut short or damaged"},
      {Changed("csv.tmx", "orthogonal", "hexagonal"), "only orthogonal and isometric"},
      {Changed("csv.tmx", "tilewidth=\"16\"", "tilewidth=\"wide\""), "tilewidth is \"wide\""},
      {Changed("infinite.tmx", "x=\"-16\"", "x=\"-99999\""), "at most 16384 along a side"},
      {TextOf("shapes.tsx"), "\"tileset\", not a map"}};
  for (const auto& [text, message] : cases) EXPECT_THAT(Refusal("a.tmx", text), HasSubstr(message));
  EXPECT_THAT(Refusal("a.tmx", TextOf("csv.tmx"), {.layers = {"Collision", "Rock"}}),
              HasSubstr(R"(--layer names "Rock", but its layers are "Collision")"));
}

}  // namespace
}  // namespace throng::testing
