// Bakes a level tile by tile, so that only a few tiles' voxels are in memory at once, and then
// drops the islands that are of no use.
//
// Recast alone takes a face that points down for a ceiling, so one flipped triangle is a hole in
// the floor. Here both sides of a face are walkable. Real ceilings, and the bottoms of solids, then
// come out as islands that mostly point down, and of those only what points up is kept.

#include "import/ground/bake.h"

#include <atomic>
#include <future>
#include <map>
#include <numbers>
#include <thread>

#include "import/ground/bake_tile.h"
#include "import/ground/enclosure.h"
#include "import/ground/islands.h"
#include "import/refusal.h"

namespace throng::maps {
namespace {

constexpr double kDefaultAgentHeight = 2;
constexpr double kDefaultSlopeDegrees = 45;
constexpr double kDegree = std::numbers::pi / 180;

// Cells to an agent's height. A passage loses up to a cell on each side, and the time grows with
// the square. Recast counts headroom in 8 bits, which sets the most.
constexpr double kDefaultCellsPerHeight = 20;
constexpr double kLeastCellsPerHeight = 2;
constexpr double kMostCellsPerHeight = 125;

// Minutes of work. A level with more is most likely in centimetres.
constexpr int64_t kMostTiles = 16'384;
// In squared agent heights. Smaller islands are the tops of tables and crates.
constexpr double kLeastIslandArea = 1;

// For each tile with a floor, the triangles that may touch it.
using Tiles = std::map<TileKey, std::vector<const Triangle*>>;

BakeSettings SettingsFor(const ImportOptions& options, GroundLevel& level) {
  ChooseAgent(options, kDefaultAgentHeight, {}, level);
  const double height = level.agent_height;
  const BakeSettings settings{
      .agent_height = height,
      .max_step = level.max_step,
      .max_slope = options.max_slope.value_or(kDefaultSlopeDegrees) * kDegree,
      .cell_size = options.cell_size.value_or(height / kDefaultCellsPerHeight)};
  const double least = height / kMostCellsPerHeight;
  const double most = height / kLeastCellsPerHeight;
  if (!(settings.cell_size >= least && settings.cell_size <= most)) {
    Refuse("--cell-size is %g, but for agents %g high it must be from %g to %g", settings.cell_size,
           height, least, most);
  }
  // Recast takes a cell for a ledge if those on either side of it are more than a step apart.
  if (const double slope = std::atan(settings.max_step / (2 * settings.cell_size));
      slope < settings.max_slope) {
    level.warnings.push_back(absl::StrFormat(
        "slopes above %.0f degrees are lost, since they rise by more than --max-step in two cells; "
        "give a smaller --cell-size",
        slope / kDegree));
  }
  return settings;
}

// The row or the column of the place that is `cells` beyond a coordinate.
int64_t TileOf(double coordinate, int cells, const BakeSettings& settings) {
  return static_cast<int64_t>(std::floor((settings.CellsOf(coordinate) + cells) / kTileCells));
}

// The first and the last, in both directions.
std::pair<TileKey, TileKey> TilesUnder(const Triangle& triangle, const BakeSettings& settings,
                                       int border) {
  const auto [low, high] = PlanBounds(triangle);
  return {{TileOf(low.y, -border, settings), TileOf(low.x, -border, settings)},
          {TileOf(high.y, border, settings), TileOf(high.x, border, settings)}};
}

Tiles SortIntoTiles(std::span<const Triangle> level, const BakeSettings& settings) {
  Tiles tiles;
  for (const Triangle& triangle : level) {
    if (!settings.IsLevelEnough(triangle)) continue;
    const auto [first, last] = TilesUnder(triangle, settings, 0);
    for (int64_t row = first.row; row <= last.row; ++row) {
      for (int64_t column = first.column; column <= last.column; ++column) {
        tiles.try_emplace({row, column});
        if (std::ssize(tiles) <= kMostTiles) continue;
        Refuse(
            "its floors cover more than %d cells of %g. If it is in centimetres, give --scale "
            "0.01; if not, give a larger --cell-size",
            kMostTiles * kTileCells * kTileCells, settings.cell_size);
      }
    }
  }
  for (const Triangle& triangle : level) {
    const auto [first, last] = TilesUnder(triangle, settings, kBorderCells);
    for (auto tile = tiles.lower_bound(first); tile != tiles.end() && tile->first <= last;) {
      const auto [row, column] = tile->first;
      if (column >= first.column && column <= last.column) {
        (tile++)->second.push_back(&triangle);
      } else {
        tile = tiles.lower_bound({column < first.column ? row : row + 1, first.column});
      }
    }
  }
  return tiles;
}

// The result does not depend on the number of threads.
BakedGround BakeTiles(const Tiles& tiles, const BakeSettings& settings) {
  std::vector<std::packaged_task<BakedGround()>> tasks;
  std::vector<std::future<BakedGround>> results;
  for (const auto& tile : tiles) {
    tasks.emplace_back([&] { return BakeTile(tile.first, tile.second, settings); });
    results.push_back(tasks.back().get_future());
  }
  std::atomic<size_t> next = 0;
  std::vector<std::jthread> threads(
      std::min<size_t>(std::max(std::thread::hardware_concurrency(), 1U), tasks.size()));
  for (std::jthread& thread : threads) {
    thread = std::jthread([&](const std::stop_token& stop) {
      for (size_t i = next++; i < tasks.size() && !stop.stop_requested(); i = next++) tasks[i]();
    });
  }

  BakedGround all;
  for (std::future<BakedGround>& result : results) {
    // This throws a tile's refusal, which stops the threads.
    const BakedGround tile = result.get();
    all.triangles.insert(all.triangles.end(), tile.triangles.begin(), tile.triangles.end());
    all.on_back.insert(all.on_back.end(), tile.on_back.begin(), tile.on_back.end());
  }
  return all;
}

// How much ground lies on the fronts of faces, and how much on their backs.
struct Sides {
  void Add(double area, bool on_back) { (on_back ? back : front) += area; }
  // A sound level has about as much floor as ceiling, or more.
  bool MostlyBack() const { return back > 2 * front; }

  double front = 0;
  double back = 0;
};

Sides SidesOf(const BakedGround& baked) {
  Sides sides;
  for (size_t i = 0; i < baked.triangles.size(); ++i)
    sides.Add(PlanArea(baked.triangles[i]), baked.on_back[i]);
  return sides;
}

enum class Part : bool { kBacks, kAll };

// Drops that part of each island for which `unwanted` holds. Returns how many islands those are.
size_t Drop(Part part, BakedGround& baked, double max_step, const auto& unwanted) {
  const std::vector<uint32_t> island_of = IslandsOf(baked.triangles, max_step);
  std::map<uint32_t, BakedGround> islands;
  for (size_t i = 0; i < island_of.size(); ++i)
    islands[island_of[i]].Add(baked.triangles[i], baked.on_back[i]);
  std::erase_if(islands, [&](const auto& island) { return !unwanted(island.second); });
  BakedGround kept;
  for (size_t i = 0; i < island_of.size(); ++i) {
    if (!islands.contains(island_of[i]) || (part == Part::kBacks && !baked.on_back[i]))
      kept.Add(baked.triangles[i], baked.on_back[i]);
  }
  baked = std::move(kept);
  return islands.size();
}

void KeepUsefulIslands(BakedGround baked, const FacesNear& faces_near, GroundLevel& level) {
  const bool inside_out = SidesOf(baked).MostlyBack();
  const size_t ceilings = Drop(Part::kBacks, baked, level.max_step, [&](const BakedGround& island) {
    return !inside_out && SidesOf(island).MostlyBack();
  });
  const size_t small = Drop(Part::kAll, baked, level.max_step, [&](const BakedGround& island) {
    const Sides sides = SidesOf(island);
    return sides.front + sides.back < kLeastIslandArea * level.agent_height * level.agent_height;
  });
  const size_t enclosed = Drop(Part::kAll, baked, level.max_step, [&](const BakedGround& island) {
    return !inside_out && IsInsideSolid(island.triangles, level.agent_height / 2, faces_near);
  });
  absl::StrAppendFormat(&level.description,
                        " (islands left out: %d facing down, %d too small, %d inside solids)",
                        ceilings, small, enclosed);
  if (const Sides kept = SidesOf(baked); kept.back > 0) {
    level.warnings.push_back(
        absl::StrFormat("%.3g%% of the ground is on flipped faces, which are taken as floor",
                        100 * kept.back / (kept.front + kept.back)));
  }
  level.triangles = std::move(baked.triangles);
}

}  // namespace

GroundLevel Bake(const TriangleSoup& soup, const char* kind, const ImportOptions& options) {
  if (soup.triangles().empty() && !options.layers.empty())
    Refuse("--layer names %s, which has no faces with any area", Names(options.layers));
  if (soup.triangles().empty()) Refuse("it has no faces with any area; export its meshes too");
  GroundLevel level{.warnings = soup.Warnings()};
  const BakeSettings settings = SettingsFor(options, level);
  level.description = absl::StrFormat("%s of %d triangles, baked in cells of %g", kind,
                                      soup.triangles().size(), settings.cell_size);
  const Tiles tiles = SortIntoTiles(soup.triangles(), settings);
  const auto faces_near = [&](Point point) -> std::span<const Triangle* const> {
    const auto tile = tiles.find({TileOf(point.y, 0, settings), TileOf(point.x, 0, settings)});
    if (tile == tiles.end()) return {};
    return tile->second;
  };
  KeepUsefulIslands(BakeTiles(tiles, settings), faces_near, level);
  if (!level.triangles.empty()) return level;
  Refuse("it has no floor with room for an agent %g high; check --up, --scale and --agent-height",
         level.agent_height);
}

}  // namespace throng::maps
