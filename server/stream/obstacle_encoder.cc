#include "stream/obstacle_encoder.h"

#include <algorithm>
#include <cmath>

#include "world/translate.h"

namespace throng::server {
namespace {

// The most that each can add to a message. A point's share covers the hole that it may be part of.
constexpr size_t kObstacleBytes = 72;
constexpr size_t kPointBytes = 14;
static_assert(kObstacleBytes + kPointBytes * kMaxObstaclePoints <= ChunkWriter::kChunkBytes);

// A tile grid is sent in square blocks of cells, whose rows are one byte each. So a client learns
// only of the part that it sees, and a change costs a few bytes however large the grid is.
constexpr uint32_t kBlockSide = 8;

// Of blocks, from `begin` up to `end`.
struct Range {
  bool Contains(uint32_t block) const { return block >= begin && block < end; }

  uint32_t begin = 0;
  uint32_t end = 0;
};

// The blocks along one side of a grid that reach into the interval from `low` to `high`.
Range BlocksBetween(double low, double high, float origin, float cell_size, uint32_t cells) {
  const double count = std::ceil(static_cast<double>(cells) / kBlockSide);
  const auto block_at = [&](double at) {
    return std::floor((at - origin) / cell_size / kBlockSide);
  };
  return {static_cast<uint32_t>(std::clamp(block_at(low), 0.0, count)),
          static_cast<uint32_t>(std::clamp(block_at(high) + 1, 0.0, count))};
}

Range BlockRowsIn(const Region& region, const TileGrid::Layout& layout) {
  return BlocksBetween(double{region.low.y} - region.radius, double{region.high.y} + region.radius,
                       layout.origin.y, layout.cell_size.y, layout.rows);
}

// The blocks of one row of blocks that touch the region.
Range BlocksIn(const Region& region, const TileGrid::Layout& layout, uint32_t block_row) {
  if (!BlockRowsIn(region, layout).Contains(block_row)) return {};
  const double height = double{layout.cell_size.y} * kBlockSide;
  const double low = layout.origin.y + height * block_row;
  const double gap = std::max({low - region.high.y, region.low.y - (low + height), 0.0});
  const double reach = std::sqrt(std::max(double{region.radius} * region.radius - gap * gap, 0.0));
  return BlocksBetween(region.low.x - reach, region.high.x + reach, layout.origin.x,
                       layout.cell_size.x, layout.columns);
}

// A tile grid as a client has it: right within the region, and perhaps outdated elsewhere.
struct SeenGrid {
  const TileGrid& grid;
  const Region& region;
};

void WritePatch(ObstacleId id, const TileGrid& grid, uint32_t first_row, uint32_t rows,
                Range blocks, ChunkWriter& out) {
  const uint32_t bytes = blocks.end - blocks.begin;
  v1::SetCells& patch = *out.WithRoomFor(kObstacleBytes + size_t{rows} * bytes).add_cells();
  patch.set_id(id);
  patch.set_column(blocks.begin * kBlockSide);
  patch.set_row(first_row);
  patch.set_columns(std::min(blocks.end * kBlockSide, grid.layout().columns) - patch.column());
  patch.set_rows(rows);
  for (uint32_t row = first_row; row < first_row + rows; ++row)
    patch.mutable_cells()->append(grid.row(row).substr(blocks.begin, bytes));
}

void WriteCells(ObstacleId id, const std::optional<SeenGrid>& before, const SeenGrid& after,
                ChunkWriter& out) {
  const TileGrid::Layout& layout = after.grid.layout();
  const Range block_rows = BlockRowsIn(after.region, layout);
  for (uint32_t block_row = block_rows.begin; block_row < block_rows.end; ++block_row) {
    const uint32_t first_row = block_row * kBlockSide;
    const uint32_t rows = std::min(kBlockSide, layout.rows - first_row);
    const Range known = before ? BlocksIn(before->region, layout, block_row) : Range{};
    std::vector<uint32_t> changed_rows;
    for (uint32_t row = first_row; before && row < first_row + rows; ++row) {
      const std::string_view old = before->grid.row(row);
      if (old.data() != after.grid.row(row).data() && old != after.grid.row(row))
        changed_rows.push_back(row);
    }
    const auto is_news = [&](uint32_t block) {
      return !known.Contains(block) || std::ranges::any_of(changed_rows, [&](uint32_t row) {
        return before->grid.row(row)[block] != after.grid.row(row)[block];
      });
    };
    const Range seen = BlocksIn(after.region, layout, block_row);
    for (uint32_t block = seen.begin; block < seen.end; ++block) {
      const uint32_t begin = block;
      while (block < seen.end && is_news(block)) ++block;
      if (block > begin) WritePatch(id, after.grid, first_row, rows, {begin, block}, out);
    }
  }
}

void WriteShape(const Obstacle& obstacle, ChunkWriter& out) {
  const size_t points = obstacle.grid ? 0 : EdgeCount(obstacle) + 1;
  ToProto(obstacle, *out.WithRoomFor(kObstacleBytes + kPointBytes * points).add_obstacles());
}

}  // namespace

void WriteObstacles(const Baseline* before, const Baseline& after, ChunkWriter& out) {
  if (before != nullptr && before->obstacles == after.obstacles && before->region == after.region)
    return;
  std::span<const std::shared_ptr<const Obstacle>> old;
  if (before != nullptr) old = *before->obstacles;
  const auto take_old = [&] { return std::exchange(old, old.subspan(1)).front().get(); };
  for (const std::shared_ptr<const Obstacle>& obstacle : *after.obstacles) {
    while (!old.empty() && old.front()->id < obstacle->id)
      out.WithRoomFor(kIdBytes).add_removed_obstacles(take_old()->id);
    const Obstacle* known = !old.empty() && old.front()->id == obstacle->id ? take_old() : nullptr;
    std::optional<SeenGrid> seen;
    if (known != nullptr && DifferOnlyInCells(*known, *obstacle)) {
      seen.emplace(SeenGrid{*known->grid, before->region});
    } else if (known != obstacle.get()) {
      WriteShape(*obstacle, out);
    }
    if (obstacle->grid) WriteCells(obstacle->id, seen, {*obstacle->grid, after.region}, out);
  }
  while (!old.empty()) out.WithRoomFor(kIdBytes).add_removed_obstacles(take_old()->id);
}

}  // namespace throng::server
