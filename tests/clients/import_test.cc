#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "stb/stb_image_write.h"
#include "support/imported.h"

namespace throng::testing {
namespace {

using MovingAi = MapFiles;
using Png = MapFiles;
using Ldtk = MapFiles;

std::string MovingAiText(const std::vector<std::string>& rows) {
  return absl::StrCat("type octile\nheight ", rows.size(), "\nwidth ", rows[0].size(), "\nmap\n",
                      absl::StrJoin(rows, "\n"), "\n");
}

const std::string kSmallMap = MovingAiText({".@GT.....", "SW..O...@"});

TEST_F(MovingAi, IsSolidButForGroundAndSwampAndEndsAtItsEdge) {
  EXPECT_THAT(Import("a.map", kSmallMap).Picture(11, 4, {1, 1}, {-1, -1}),
              ElementsAre("###########", "#.#.#.....#", "#.#..#...##", "###########"));
  EXPECT_THAT(Import("a.map", kSmallMap, {.scale = 0.25}).Picture(4, 1, {0.25F, 0.25F}),
              ElementsAre(".#.#"));
  ExpectTheSameHoweverSaved("a.map", kSmallMap);
}

TEST_F(MovingAi, ThatIsCutShortOrOfAWrongSizeIsRefusedWithTheCause) {
  ExpectRefusalWhereverCut("a.map", kSmallMap, 1);
  const auto with = [&](const char* from, const char* to) {
    return Refusal("a.map", absl::StrReplaceAll(kSmallMap, {{from, to}}));
  };
  EXPECT_THAT(with("height 2", "height 7"), HasSubstr("gives 7 rows, but 2 follow"));
  EXPECT_THAT(with("height 2", "height 1"), HasSubstr("gives 1 rows, but 2 follow"));
  EXPECT_THAT(with("width 9", "width 8"), HasSubstr("line 5 has 9 cells"));
  EXPECT_THAT(with("width 9", "width nine"), HasSubstr("line 3"));
  EXPECT_THAT(with("width 9", "width 9000000000000000000"),
              HasSubstr("at most 16384 along a side"));
}

TEST_F(MovingAi, RefusesFlagsThatCannotApply) {
  EXPECT_THAT(Refusal("a.map", kSmallMap, {.layers = {"Walls"}}), HasSubstr("leave out --layer"));
  EXPECT_THAT(Refusal("a.map", kSmallMap, {.scale = 1e-4}), HasSubstr("another --scale"));
  EXPECT_THAT(Refusal("a.map", kSmallMap, {.scale = 1e7}), HasSubstr("smaller --scale"));
}

TEST_F(MapFiles, OfAnotherKindAreRefusedWithTheKindsThatWork) {
  EXPECT_THAT(Refusal("level.unity", "%YAML 1.1"), HasSubstr("Tiled map (.tmx, .tmj)"));
  EXPECT_THAT(Refusal("a.png", "\xFF\xD8\xFF"), HasSubstr("not a PNG"));
}

TEST_F(MapFiles, WithMoreEdgesThanTheUsualLimitRaiseItAndSaySo) {
  std::vector<std::string> rows(720, std::string(720, '.'));
  for (int i = 0; i < 720 * 720; ++i) rows[i / 720][i % 720] = (i / 720 + i) % 2 == 0 ? '@' : '.';
  const maps::ImportedMap map = maps::Import({folder_.Write("a.map", MovingAiText(rows))}).value();
  EXPECT_GT(map.scenario.world().max_obstacles(), 2 * 720 * 720 + 720 * 720 / 512 + 4);
  EXPECT_THAT(map.warnings, ElementsAre(HasSubstr("--max-obstacles")));
}

std::string PngOf(int width, int height, int channels, const std::vector<uint8_t>& pixels) {
  std::string bytes;
  const auto append = [](void* out, void* data, int size) {
    static_cast<std::string*>(out)->append(static_cast<char*>(data), size);
  };
  stbi_write_png_to_func(append, &bytes, width, height, channels, pixels.data(), 0);
  return bytes;
}

TEST_F(Png, IsSolidWhereItLooksDarkOnWhitePaper) {
  EXPECT_THAT(Import("a.png", PngOf(2, 2, 1, {0, 127, 128, 255})).Picture(2, 2),
              ElementsAre("##", ".."));
  const std::string colours =
      PngOf(4, 1, 4, {0, 0, 0, 255, 0, 0, 0, 0, 0, 0, 200, 255, 255, 255, 0, 255});
  EXPECT_THAT(Import("a.PNG", colours).Picture(5, 1), ElementsAre("#.#.#"));
  ExpectRefusalWhereverCut("a.png", colours, 4);
}

TEST_F(Png, ThatIsTooLargeIsRefusedByItsHeader) {
  std::string bytes = PngOf(1, 1, 1, {0});
  bytes[18] = bytes[22] = 0x20;
  EXPECT_THAT(Refusal("a.png", bytes), HasSubstr("8193 by 8193 pixels"));
}

std::string LayersOf(const char* cells) {
  return absl::StrFormat(R"([
    {"__identifier": "Wall_tops", "__type": "AutoLayer", "intGridCsv": []},
    {"__identifier": "Collisions", "__type": "IntGrid", "__cWid": 2, "__cHei": 2, "__gridSize": 8, "intGridCsv": [%s]},
    {"__identifier": "Water", "__type": "IntGrid", "__cWid": 1, "__cHei": 1, "__gridSize": 8,
     "__pxTotalOffsetX": 8, "intGridCsv": [1]}])",
                         cells);
}

std::string LevelOf(const char* name, int x, int y, const std::string& layers, int depth = 0) {
  return absl::StrFormat(R"({"identifier": "%s", "worldX": %d, "worldY": %d, "worldDepth": %d,
      "pxWid": 16, "pxHei": 16, "externalRelPath": "%s.ldtkl", "layerInstances": %s})",
                         name, x, y, depth, name, layers);
}

std::string ProjectOf(const std::vector<std::string>& levels, const char* layout = "Free") {
  return absl::StrFormat(
      R"({"jsonVersion": "1.5.3", "worldLayout": "%s", "worlds": [], "levels": [%s]})", layout,
      absl::StrJoin(levels, ","));
}

const std::string kWest = LevelOf("West", -16, 0, LayersOf("1,0,0,0"));
const std::string kEast = LevelOf("East", 0, 8, LayersOf("0,0,0,3"));
const std::string kProject = ProjectOf({kWest, kEast});

TEST_F(Ldtk, HasEachLevelInItsPlaceAndIsSolidBetweenThem) {
  EXPECT_THAT(Import("a.ldtk", kProject).Picture(4, 3, {8, 8}, {-16, 0}),
              ElementsAre("#.##", "....", "##.#"));
  EXPECT_THAT(Import("a.ldtk", kProject, {.layers = {"WATER"}}).Picture(4, 3, {8, 8}, {-16, 0}),
              ElementsAre(".###", "...#", "##.."));
  ExpectTheSameHoweverSaved("a.ldtk", kProject);
}

TEST_F(Ldtk, ReadsSeparateLevelFilesAndNamesOneThatIsMissing) {
  const std::string project = ProjectOf({kWest, LevelOf("East", 0, 8, "null")});
  EXPECT_THAT(Refusal("a.ldtk", project),
              AllOf(HasSubstr("East.ldtkl"), HasSubstr("beside the project")));
  EXPECT_THAT(Import("East.ldtkl", "\xEF\xBB\xBF" + kEast).Picture(2, 2, {8, 8}, {0, 8}),
              ElementsAre("..", ".#"));
  EXPECT_EQ(Import("a.ldtk", project).text, Import("b.ldtk", kProject).text);
}

TEST_F(Ldtk, ALevelsLastCellsDoNotBlockTheNextLevel) {
  const std::string narrow = absl::StrReplaceAll(LevelOf("West", 0, 0, LayersOf("0,1,0,0")),
                                                 {{R"("pxWid": 16)", R"("pxWid": 12)"}});
  EXPECT_THAT(Import("a.ldtk", ProjectOf({narrow, LevelOf("East", 12, 0, LayersOf("0,0,0,0"))}))
                  .Picture(7, 1, {4, 8}),
              ElementsAre("..#...."));
}

TEST_F(Ldtk, LaysOutALineOfLevelsAsTheEditorDoes) {
  EXPECT_THAT(
      Import("a.ldtk", ProjectOf({kWest, kEast}, "LinearHorizontal")).Picture(10, 1, {8, 8}),
      ElementsAre("#.######.."));
}

TEST_F(Ldtk, LeavesOutLevelsThatLieOverOthersUnlessTheyAreChosen) {
  const std::string project =
      ProjectOf({LevelOf("Cellar", -16, 0, LayersOf("0,1,1,1"), -1), kWest});
  const Imported ground = Import("a.ldtk", project);
  EXPECT_THAT(ground.Picture(2, 1, {8, 8}, {-16, 0}), ElementsAre("#."));
  EXPECT_THAT(ground.map.warnings, ElementsAre(HasSubstr("\"Cellar\"; --level")));
  EXPECT_THAT(Import("a.ldtk", project, {.levels = {"cellar"}}).Picture(2, 1, {8, 8}, {-16, 0}),
              ElementsAre(".#"));
}

TEST_F(Ldtk, ThatCannotBeUsedIsRefusedWithTheCause) {
  ExpectRefusalWhereverCut("a.ldtk", kProject, 0);
  EXPECT_THAT(Refusal("a.ldtk", ProjectOf({LevelOf("West", 0, 0, LayersOf("1,0,0"))})),
              HasSubstr(R"(level "West": layer "Collisions": intGridCsv has 3 values)"));
  EXPECT_THAT(Refusal("a.ldtk", absl::StrReplaceAll(kProject, {{"Collisions", "Rock"}})),
              AllOf(HasSubstr("--layer"), HasSubstr(R"("Rock", "Water")")));
  EXPECT_THAT(Refusal("a.ldtk", kProject, {.levels = {"North"}}), HasSubstr(R"("West", "East")"));
  EXPECT_THAT(Refusal("a.ldtkl", kEast, {.levels = {"North"}}), HasSubstr(R"(are "East")"));
}

class Smoothing : public MapFiles, public ::testing::WithParamInterface<int> {};

float Clearance(const State& state, Vec2 point) {
  Hit hit;
  EXPECT_OK(
      state.Overlap({.region = Region::Circle(point, 999), .include_obstacles = true}, {&hit, 1}));
  return hit.distance;
}

// Round rocks with passages of all widths between them, over more than one block of the smoother.
TEST_P(Smoothing, OpensNoPassageAndClosesNone) {
  constexpr int kSide = 72;
  Random random(GetParam());
  std::vector<std::string> rows(kSide, std::string(kSide, '.'));
  for (int rock = 0; rock < 30; ++rock) {
    const Vec2 center = Vec2{36, 36} + random.Within(36);
    const float radius = random.Between(1, 9);
    for (int i = 0; i < kSide * kSide; ++i) {
      const auto [row, column] = std::div(i, kSide);
      if (Length(Vec2{column + 0.5F, row + 0.5F} - center) < radius) rows[row][column] = '@';
    }
  }
  const Imported rough = Import("a.map", MovingAiText(rows));
  const Imported smooth = Import("a.map", MovingAiText(rows), {.smooth = true});
  EXPECT_THAT(smooth.load_warnings, IsEmpty());
  EXPECT_NE(smooth.Picture(2 * kSide, 2 * kSide, {0.5F, 0.5F}),
            rough.Picture(2 * kSide, 2 * kSide, {0.5F, 0.5F}));
  int trips = 0;
  for (int i = 0; i < 2000; ++i) {
    const Vec2 start = Vec2{36, 36} + random.Within(36);
    const float clearance = Clearance(smooth.state, start);
    ASSERT_LE(clearance, Clearance(rough.state, start) + 1e-4);
    ASSERT_GT(clearance, Clearance(rough.state, start) - 1);
    const float radius = std::array{0.4F, 0.65F, 0.95F, 1.3F}[i / 500];
    const Vec2 goal = Vec2{36, 36} + random.Within(36);
    if (std::min(clearance, Clearance(smooth.state, goal)) < 2 * radius) continue;
    // It is a little larger, for the margins of the smoother and of the routes.
    if (!rough.state.FindPath({start, goal, 1.05F * radius})->reached) continue;
    ++trips;
    ASSERT_TRUE(smooth.state.FindPath({start, goal, radius})->reached) << i;
  }
  EXPECT_GT(trips, 100);
}

INSTANTIATE_TEST_SUITE_P(Seeds, Smoothing, ::testing::Range(1, 9));

TEST_F(MapFiles, SmoothingMakesOneEdgeOfAStaircaseButKeepsACrookedPassageAndACorner) {
  const Imported stairs = Import(
      "a.map", MovingAiText({".......", ".@.....", ".@@....", ".@@@...", ".@@@@..", "......."}),
      {.smooth = true});
  EXPECT_EQ(stairs.map.scenario.obstacles(1).polygon().points_size(), 5);
  const std::string crooked = MovingAiText({"..@@@@", "@..@@@", "@@..@@", "@@@..@", "@@@@.."});
  EXPECT_TRUE(Import("a.map", crooked, {.smooth = true})
                  .state.FindPath({{0.5F, 0.5F}, {5.5F, 4.5F}, 0.45F})
                  ->reached);
  const std::string tips = MovingAiText({"..@@", "..@@", "@@..", "@@.."});
  EXPECT_FALSE(
      Import("a.map", tips, {.smooth = true}).state.FindPath({{1, 1}, {3, 3}, 0.01F})->reached);
}

}  // namespace
}  // namespace throng::testing
