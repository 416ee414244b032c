// Importing tile sets, whose tiles Detour itself writes here.

#include <cstring>

#include "DetourAlloc.h"
#include "DetourNavMesh.h"
#include "DetourNavMeshBuilder.h"
#include "support/imported_ground.h"

namespace throng::testing {
namespace {

using Detour = LevelFiles;
using ::testing::FloatNear;
using ::testing::SizeIs;

constexpr int kTileSide = 10;

// A polygon across its tile, from x0 to x1 within it, that rises from z0 to z1.
struct Strip {
  uint16_t x0 = 0;
  uint16_t x1 = kTileSide;
  uint16_t z0 = 0;
  uint16_t z1 = 0;
  uint8_t area = 0;
  uint16_t flags = 1;
};

struct Connection {
  std::array<float, 6> ends;  // With y up.
  uint32_t user_id = 0;
  bool two_way = false;
  uint8_t area = 0;
};

struct TileSpec {
  int column = 0;
  std::vector<Strip> strips{1};
  std::vector<Connection> connections;
  // If not 0, the one strip gets a detail mesh with a vertex in the middle at this height.
  float bump = 0;
};

std::string TileOf(const TileSpec& spec) {
  std::vector<uint16_t> vertices;
  std::vector<uint16_t> polygons;
  std::vector<uint16_t> flags;
  std::vector<uint8_t> areas;
  for (const auto& [x0, x1, z0, z1, area, strip_flags] : spec.strips) {
    for (int i = 0; i < 4; ++i) polygons.push_back(vertices.size() / 3 + i);
    polygons.insert(polygons.end(), 4, 0xFFFF);  // No neighbours.
    vertices.insert(vertices.end(), {x0, z0, 0, x0, z0, kTileSide, x1, z1, kTileSide, x1, z1, 0});
    flags.push_back(strip_flags);
    areas.push_back(area);
  }
  const auto left = static_cast<float>(spec.column * kTileSide);
  dtNavMeshCreateParams params{.verts = vertices.data(),
                               .vertCount = static_cast<int>(vertices.size() / 3),
                               .polys = polygons.data(),
                               .polyFlags = flags.data(),
                               .polyAreas = areas.data(),
                               .polyCount = static_cast<int>(areas.size()),
                               .nvp = 4,
                               .tileX = spec.column,
                               .bmin = {left, 0, 0},
                               .bmax = {left + kTileSide, 20, kTileSide},
                               .walkableHeight = 1.8F,
                               .walkableRadius = 0.4F,
                               .walkableClimb = 0.6F,
                               .cs = 1,
                               .ch = 1,
                               .buildBvTree = true};

  const std::vector<unsigned> mesh{0, 5, 0, 4};
  std::vector<float> detail(vertices.begin(), vertices.end());
  detail.insert(detail.end(), {left + 5, spec.bump, 5});
  const std::vector<uint8_t> fan{0, 1, 4, 0, 1, 2, 4, 0, 2, 3, 4, 0, 3, 0, 4, 0};
  if (spec.bump != 0) {
    params.detailMeshes = mesh.data();
    params.detailVerts = detail.data();
    params.detailVertsCount = 5;
    params.detailTris = fan.data();
    params.detailTriCount = 4;
  }

  std::vector<float> ends;
  std::vector<uint32_t> user_ids;
  std::vector<uint8_t> directions;
  std::vector<uint8_t> connection_areas;
  for (const Connection& connection : spec.connections) {
    ends.insert(ends.end(), connection.ends.begin(), connection.ends.end());
    user_ids.push_back(connection.user_id);
    directions.push_back(connection.two_way ? 1 : 0);
    connection_areas.push_back(connection.area);
  }
  const std::vector<float> radii(user_ids.size(), 0.5F);
  const std::vector<uint16_t> connection_flags(user_ids.size(), 1);
  params.offMeshConVerts = ends.data();
  params.offMeshConRad = radii.data();
  params.offMeshConFlags = connection_flags.data();
  params.offMeshConAreas = connection_areas.data();
  params.offMeshConDir = directions.data();
  params.offMeshConUserID = user_ids.data();
  params.offMeshConCount = static_cast<int>(user_ids.size());

  unsigned char* data = nullptr;
  int size = 0;
  EXPECT_TRUE(dtCreateNavMeshData(&params, &data, &size));
  std::string bytes(data, data + size);
  dtFree(data);
  return bytes;
}

// As RecastDemo saves it, if built with references of this many bits.
std::string SetOf(const std::vector<TileSpec>& tiles, int bits = 32) {
  std::string bytes = "TESM" + BytesOf<uint32_t>({1, static_cast<uint32_t>(tiles.size())}) +
                      BytesOf<float>({0, 0, 0, kTileSide, kTileSide}) + BytesOf<int>({64, 64});
  for (const TileSpec& spec : tiles) {
    std::string tile = TileOf(spec);
    dtMeshHeader header;
    std::memcpy(&header, tile.data(), sizeof header);
    tile.replace(
        sizeof header + header.vertCount * sizeof(float[3]) + header.polyCount * sizeof(dtPoly),
        header.maxLinkCount * sizeof(dtLink), header.maxLinkCount * (8 + bits / 8), '\0');
    const auto size = static_cast<uint32_t>(tile.size());
    bytes += BytesOf(bits == 32 ? std::vector{1U, size} : std::vector{1U, 0U, size, 0U}) + tile;
  }
  return bytes;
}

// Level ground with a swamp of area id 3, a ramp, and a roof, with a jump down from it.
const std::vector<TileSpec> kLevel = {
    {.column = 0, .strips = {{.x1 = 6}, {.x0 = 6, .area = 3}}},
    {.column = 1, .strips = {{.z1 = 4}}},
    {.column = 2,
     .strips = {{.z0 = 4, .z1 = 4}, {}},
     .connections = {{.ends = {24, 4, 5, 27, 0, 5}, .user_id = 77, .area = 5}}}};

TEST_F(Detour, GivesItsFloorsAndTheAgentThatItWasBakedFor) {
  const ImportedGround level = Ground("a.bin", SetOf(kLevel));
  EXPECT_THAT(level.HeightsAt(3, 5), AreFloors(0));
  EXPECT_THAT(level.HeightsAt(15, 5), AreFloors(2));
  EXPECT_THAT(level.HeightsAt(25, 5), AreFloors(0, 4));
  EXPECT_THAT(level.HeightsAt(25, 11), IsEmpty());
  EXPECT_THAT(level.map.warnings, IsEmpty());
  const v1::GroundSettings& settings = level.scenario.world().ground();
  EXPECT_EQ(settings.agent_height(), 1.8F);
  EXPECT_EQ(settings.max_step(), 0.6F);
  EXPECT_EQ(settings.inset(), 0.4F);

  const ImportedGround doubled = Ground("a.bin", SetOf(kLevel), {.scale = 2});
  EXPECT_THAT(doubled.HeightsAt(50, 15), AreFloors(0, 8));
  EXPECT_EQ(doubled.scenario.world().ground().inset(), 0.8F);
}

TEST_F(Detour, IsWalkedAcrossTilesAndAlongItsLinks) {
  const ImportedGround level = Ground("a.bin", SetOf(kLevel));
  EXPECT_TRUE(level.CanWalk({{1, 5}, 0}, {{29, 2}, 0}));
  EXPECT_FALSE(level.CanWalk({{29, 2}, 0}, {{1, 5}, 0})) << "the jump is one way";
}

TEST_F(Detour, AllowsForTheRadiusThatItWasBakedFor) {
  // A strip 1 wide that was baked for radius 0.4 is a corridor 1.8 wide.
  const ImportedGround level = Ground("a.bin", SetOf({{.strips = {{.x0 = 4, .x1 = 5}}}}));
  EXPECT_TRUE(level.CanWalk({{4.5F, 1}, 0}, {{4.5F, 9}, 0}, 0.8F));
}

TEST_F(Detour, IsTheSameWithReferencesOf64Bits) {
  EXPECT_EQ(Ground("a.bin", SetOf(kLevel, 64)).text, Ground("a.bin", SetOf(kLevel, 32)).text);
}

TEST_F(Detour, TakesHeightsFromTheDetailMesh) {
  EXPECT_THAT(Ground("a.bin", SetOf({{.bump = 1.5F}})).HeightsAt(5, 5), AreFloors(1.5));
}

TEST_F(Detour, MakesAreasOfAllButThePlainGround) {
  const v1::Scenario scenario = Ground("a.bin", SetOf(kLevel), {.area_costs = {{3, 8}}}).scenario;
  ASSERT_THAT(scenario.areas(), SizeIs(1));
  const v1::Area& swamp = scenario.areas(0);
  EXPECT_EQ(swamp.id(), 3'000'000'001);
  EXPECT_EQ(swamp.cost(), 8);
  EXPECT_TRUE(swamp.has_z());
  std::vector<std::pair<float, float>> points;
  for (const v1::Vec2& point : swamp.polygon().points()) points.emplace_back(point.x(), point.y());
  EXPECT_EQ(points, (decltype(points){{6, 0}, {6, 10}, {10, 10}, {10, 0}}));
  EXPECT_THAT(Refusal("a.bin", SetOf(kLevel), {.area_costs = {{4, 8}}}),
              HasSubstr("names area 4, but its area ids are 0, 3, 5"));
}

TEST_F(Detour, CutsAnAreaOnASlopeIntoBandsThatFollowIt) {
  const v1::Scenario scenario =
      Ground("a.bin", SetOf({{.strips = {{.z1 = 4}}}}), {.area_costs = {{0, 2}}}).scenario;
  ASSERT_THAT(scenario.areas(), SizeIs(5));
  for (const v1::Area& area : scenario.areas()) {
    for (const v1::Vec2& point : area.polygon().points())
      EXPECT_THAT(area.z(), FloatNear(0.4F * point.x(), 0.45F));
  }
}

TEST_F(Detour, MakesLinksOfItsOffMeshConnections) {
  const v1::Scenario scenario =
      Ground("a.bin", SetOf(kLevel), {.area_costs = {{5, 3}}, .link_speed = 10}).scenario;
  ASSERT_THAT(scenario.links(), SizeIs(1));
  EXPECT_EQ(proto::ToJson(scenario.links(0)), proto::ToJson(Json<v1::Link>(R"({"id": 77,
      "start": {"x": 24, "y": 5, "z": 4}, "end": {"x": 27, "y": 5}, "seconds": 1.5})")));
}

TEST_F(Detour, MovesTheEndsOfALinkOntoTheMeshOrCountsItAsLoose) {
  const ImportedGround level =
      Ground("a.bin", SetOf({{.connections = {{{1, 0.3F, 1, 10.3F, 0, 1}, 7, /*two_way=*/true},
                                              {{1, 0, 2, 9, 0, 2}, 7},
                                              {{1, 0, 3, 12, 0, 3}, 8}}}}));
  ASSERT_THAT(level.scenario.links(), SizeIs(2));
  const v1::Link& link = level.scenario.links(0);
  EXPECT_THAT(link.start().z(), FloatNear(0, 1e-6F));
  EXPECT_EQ(link.end().x(), 10);
  EXPECT_TRUE(link.two_way());
  EXPECT_EQ(level.scenario.links(1).id(), 10'000'000'000);
  EXPECT_THAT(level.map.warnings, ElementsAre(HasSubstr("1 off-mesh connections end away")));
}

TEST_F(Detour, CountsPolygonsThatAreDisabledOrHaveNoArea) {
  const ImportedGround level =
      Ground("a.bin", SetOf({{.strips = {{.x1 = 6}, {.x0 = 6, .flags = 0}, {.x0 = 6, .x1 = 6}}}}));
  EXPECT_THAT(level.HeightsAt(8, 5), IsEmpty());
  EXPECT_THAT(level.map.warnings,
              ElementsAre(HasSubstr("have no flags"), HasSubstr("1 polygons have no area")));
}

TEST_F(Detour, ThatIsCutShortIsRefused) {
  for (const int bits : {32, 64}) ExpectRefusalWhereverCut("a.bin", SetOf(kLevel, bits), 0);
}

TEST_F(Detour, ThatIsDamagedIsRefusedWithTheTileAndTheField) {
  const std::string sound = SetOf({{}});
  const auto with = [&](size_t at, auto value) {
    std::string bytes = sound;
    std::memcpy(&bytes[at], &value, sizeof value);
    return Refusal("a.bin", bytes);
  };
  constexpr size_t kTile = 48;
  constexpr size_t kVertices = kTile + sizeof(dtMeshHeader);
  constexpr size_t kPolygon = kVertices + 4 * sizeof(float[3]);
  EXPECT_THAT(with(4, 2), HasSubstr("tile set of version 0x2"));
  EXPECT_THAT(with(8, 2), HasSubstr("tile 2 of 2: it is cut short"));
  EXPECT_THAT(with(8, 0), HasSubstr("bytes follow the 0 tiles"));
  EXPECT_THAT(with(12, NAN), HasSubstr("its origin is NaN"));
  EXPECT_THAT(with(24, INFINITY), HasSubstr("its tileWidth is inf"));
  EXPECT_THAT(with(kTile, 0), HasSubstr("DNAV is missing"));
  EXPECT_THAT(with(kTile + offsetof(dtMeshHeader, version), 6), HasSubstr("its version is 6"));
  EXPECT_THAT(with(kTile + offsetof(dtMeshHeader, vertCount), -1), HasSubstr("for its vertices"));
  EXPECT_THAT(with(kTile + offsetof(dtMeshHeader, bvNodeCount), 99), HasSubstr("do not add up"));
  EXPECT_THAT(with(kTile + offsetof(dtMeshHeader, walkableRadius), -1.0F),
              HasSubstr("its walkableRadius is -1"));
  EXPECT_THAT(with(kVertices, NAN),
              HasSubstr("tile 1 of 1: polygon 0: it has a vertex that is NaN"));
  EXPECT_THAT(with(kPolygon + offsetof(dtPoly, verts), uint16_t{9}),
              HasSubstr("refers to vertex 9"));
  EXPECT_THAT(with(kPolygon + offsetof(dtPoly, vertCount), uint8_t{7}), HasSubstr("has 7 corners"));
  EXPECT_THAT(Refusal("a.bin", SetOf({{}, {}})), HasSubstr("an earlier tile is at (0, 0)"));
}

TEST_F(Detour, OfAnotherKindIsRefusedWithTheKindThatItIs) {
  EXPECT_THAT(Refusal("a.bin", TileOf({})), HasSubstr("a single Detour tile"));
  EXPECT_THAT(Refusal("a.bin", SetOf({{}}).replace(0, 4, "TEST")),
              HasSubstr("a Detour tile cache"));
  EXPECT_THAT(Refusal("a.bin", SetOf({{}}).replace(0, 4, "MSET")), HasSubstr("big-endian"));
  EXPECT_THAT(Refusal("a.bin", SetOf({{}}), {.max_slope = 30}), HasSubstr("baked already"));
}

}  // namespace
}  // namespace throng::testing
