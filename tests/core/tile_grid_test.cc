#include <set>

#include "model/grid_outline.h"
#include "support/testing.h"

namespace throng::testing {
namespace {

using Cells = std::vector<std::vector<bool>>;

bool At(const Cells& cells, int column, int row) {
  return row >= 0 && row < std::ssize(cells) && column >= 0 && column < std::ssize(cells[0]) &&
         cells[row][column];
}

// Changes `cells` at random, and returns the patch that does the same.
CellPatch Scribble(Cells& cells, Random& random) {
  CellPatch patch;
  patch.row = random.Below(cells.size());
  patch.column = random.Below(cells[0].size());
  patch.rows = 1 + random.Below(cells.size() - patch.row);
  patch.columns = 1 + random.Below(cells[0].size() - patch.column);
  patch.solid = random.Chance(0.5F);
  const bool each = random.Chance(0.5F);
  // The bits past the end of a row are noise too.
  for (size_t i = 0; each && i < patch.rows * PackedRowBytes(patch.columns); ++i)
    patch.cells += static_cast<char>(random.Below(256));
  for (uint32_t y = 0; y < patch.rows; ++y) {
    for (uint32_t x = 0; x < patch.columns; ++x) {
      cells[patch.row + y][patch.column + x] =
          each ? (patch.cells[y * PackedRowBytes(patch.columns) + x / 8] >> (7 - x % 8) & 1) != 0
               : patch.solid;
    }
  }
  return patch;
}

// Walks each line of the lattice, and ends an edge wherever the solid side changes.
std::set<internal::GridEdge> OutlineOf(const Cells& cells) {
  std::set<internal::GridEdge> edges;
  const auto rows = static_cast<int>(cells.size());
  const auto columns = static_cast<int>(cells[0].size());
  for (const bool upright : {false, true}) {
    for (int line = 0; line <= (upright ? columns : rows); ++line) {
      for (int at = 0, start = 0, last_side = 0; at <= (upright ? rows : columns); ++at) {
        const int side = upright ? At(cells, line, at) - At(cells, line - 1, at)
                                 : At(cells, at, line) - At(cells, at, line - 1);
        if (side == last_side) continue;
        const auto [l, a, s] =
            std::array<uint32_t, 3>{uint32_t(line), uint32_t(at), uint32_t(start)};
        if (last_side != 0)
          edges.insert(upright ? internal::GridEdge{a, l, s, l} : internal::GridEdge{l, a, l, s});
        start = at;
        last_side = side;
      }
    }
  }
  return edges;
}

class GridProperty : public ::testing::TestWithParam<int> {};

TEST_P(GridProperty, CellsAndOutlineAreThoseOfAPlainArrayAfterAnyPatches) {
  Random random(GetParam());
  const uint32_t columns = random.OneOf({1, 7, 8, 63, 64, 65, 128, 150});
  const uint32_t rows = random.OneOf({1, 5, 32, 33, 70});
  Cells cells(rows, std::vector<bool>(columns));
  TileGrid grid = TileGrid::Create({.columns = columns, .rows = rows}).value();
  for (int round = 0; round < 12; ++round) {
    const TileGrid copy = grid;
    const std::string copied_cells = copy.cells();
    ASSERT_OK(grid.Apply(Scribble(cells, random)));
    ASSERT_EQ(copy.cells(), copied_cells);
    for (int y = -1; y <= static_cast<int>(rows); ++y) {
      for (int x = -1; x <= static_cast<int>(columns); ++x)
        ASSERT_EQ(grid.IsSolid(x, y), At(cells, x, y));
    }
    std::vector<internal::GridEdge> edges;
    internal::ForEachGridEdge(grid, [&](const internal::GridEdge& edge) { edges.push_back(edge); });
    ASSERT_TRUE(std::ranges::equal(edges, OutlineOf(cells)));
    ASSERT_EQ(grid.edge_count(), edges.size());
  }
}

TEST_P(GridProperty, ACrowdMovesOnAChangedGridAsOnOneLoadedSo) {
  Random random(GetParam());
  Cells cells(20, std::vector<bool>(70));
  const Obstacle empty{.id = 1, .grid = TileGrid::Create({{-3, 2}, {1.5F, 2}, 70, 20}).value()};
  Simulation changed = Scene().Add(empty).Build();
  for (int round = 0; round < 8; ++round) {
    ASSERT_OK(changed.SetCells(1, Scribble(cells, random)));
    Advance(changed);
  }
  Simulation loaded = Scene().Add(*changed.FindObstacle(1)).Build();
  Advance(loaded, 8);
  for (AgentId id = 1; id <= 60; ++id) {
    const Agent agent{
        .id = id,
        .position = Vec2{50, 22} + random.Within(20),
        .radius = kRadius,
        .intent = Destination{.position = {50, 22}, .speed = 9, .navigate = id % 2 == 0}};
    ASSERT_OK(changed.Spawn(agent));
    ASSERT_OK(loaded.Spawn(agent));
  }
  EXPECT_EQ(Advance(changed, 30).Hash(), Advance(loaded, 30).Hash());
}

INSTANTIATE_TEST_SUITE_P(Seeds, GridProperty, ::testing::Range(1, 17));

// A wall from x = 5 to 6, across all the ground.
Scene Divided() {
  Obstacle wall{.grid = TileGrid::Create({.columns = 10, .rows = 10}).value()};
  EXPECT_OK(wall.grid->Apply({.column = 5, .rows = 10, .solid = true}));
  return Scene().Add(wall).Add(
      Obstacle{.shape = Polygon{{{}, {10, 0}, {10, 10}, {0, 10}}, {}, true}});
}

TEST(TileGrid, ADoorThatOpensIsFoundByThoseWhoWereCutOff) {
  const Destination beyond{.position = {8, 1}, .speed = 4, .navigate = true};
  Simulation simulation = Divided().Add(Agent{.position = {2, 1}, .intent = beyond}).Build();
  EXPECT_EQ(Advance(simulation, 60).Find(1)->status(), AgentStatus::kUnreachable);
  ASSERT_OK(simulation.SetCells(1, {.column = 5, .row = 8}));
  EXPECT_THAT(PositionOf(Advance(simulation, 300), 1), IsAt(8, 1, 0.1));
}

TEST(TileGrid, CellsThatCloseOnAnAgentPutItOut) {
  Simulation simulation = Divided().Add(Idler(4.5F, 2.3F)).Build();
  Advance(simulation, 5);
  ASSERT_OK(simulation.SetCells(1, {.column = 3, .row = 2, .columns = 2, .solid = true}));
  EXPECT_THAT(PositionOf(Advance(simulation), 1), IsAt(4.5F, 1.6F));
}

TEST(TileGrid, BadOnesAndBadPatchesAreRefusedByName) {
  const auto refusal = [](const char* text) { return FailsWith(Code::kInvalidArgument, text); };
  EXPECT_THAT(TileGrid::Create({.columns = 0, .rows = 1}), refusal("columns is 0"));
  EXPECT_THAT(TileGrid::Create({.columns = 5000, .rows = 5000}), refusal("at most 16777216 cells"));
  EXPECT_THAT(TileGrid::Create({.columns = 9, .rows = 2}, "abc"),
              refusal("need 4, at 2 for each row"));
  EXPECT_THAT(TileGrid::Create({{}, {1, 0}, 1, 1}), refusal("cell_size.y is 0"));
  EXPECT_THAT(TileGrid::Create({{}, {1e5F, 1}, 200, 1}), refusal("far corner"));

  Scene scene = Divided();
  scene.limits.max_obstacles = 12;
  Simulation simulation = scene.Build();
  const uint64_t hash = simulation.state().Hash();
  EXPECT_THAT(simulation.SetCells(1, {.column = UINT32_MAX, .columns = 2}),
              refusal("column 4294967296"));
  EXPECT_THAT(simulation.SetCells(2, {}), FailsWith(Code::kNotFound, "no such tile grid"));
  EXPECT_THAT(simulation.SetCells(1, {.solid = true}),
              FailsWith(Code::kResourceExhausted, "max_obstacles is 12"));
  EXPECT_EQ(simulation.state().Hash(), hash);
}

}  // namespace
}  // namespace throng::testing
