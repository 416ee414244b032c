#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "agents/population_stats.h"
#include "agents/records.h"
#include "base/column.h"
#include "throng/settings.h"

namespace throng::internal {

// A hierarchical uniform grid, kept by sorting. There is no array of cells: the agent table is
// sorted by cell, so any stretch of a strip is one run of rows, and empty space costs nothing.
//
//   cell = tier (7 bits) | strip (25 bits) | column (32 bits)
//
// A strip is one cell size high and a column a quarter of that wide. A tier holds the agents of one
// size class, either ordinary ones or those that push others. Class 0 is the typical size; each
// class up or down doubles or halves the radii, the cells and the neighbour distance.
struct GridLayout {
  static constexpr int kTierShift = 57;
  static constexpr int kStripShift = 32;
  static constexpr int kClassBias = 32;
  static constexpr int kColumnsPerCell = 4;

  // Strips and columns are clamped to this, where floats are coarser than cells anyway.
  static constexpr int32_t kMaxStrip = (1 << 24) - 1;
  static constexpr int32_t kMaxColumn = 1 << 30;

  // Across what gap two agents are neighbours whatever their size, in neighbour distances.
  static constexpr float kGapShare = 1.0F / 3;

  // The automatic neighbour distance in typical radii. Three diameters are enough to start a
  // sidestep, unless steps are long.
  static constexpr float kLeastSight = 6;
  static constexpr float kMostSight = 12;
  static float SightFor(float typical_radius, float step);

  // `typical_radius` is 0 in a world that has never had an agent.
  static GridLayout For(const Settings& settings, float typical_radius, float sight);

  // `settings` with each automatic length replaced by this layout's.
  Settings FilledInto(Settings settings) const {
    if (arbitrary) return settings;
    settings.cell_size = settings.cell_size.value_or(cell_size);
    settings.neighbor_distance = neighbor_distance;
    return settings;
  }

  float cell_size = 0;
  float neighbor_distance = 0;
  float smallest_typical = 0;  // Class 0 is the radii from here
  float largest_typical = 0;   // to here.
  bool arbitrary = false;      // There was neither a set length nor an agent to go by.

  friend bool operator==(const GridLayout&, const GridLayout&) = default;
};

// Rows `begin` up to but not including `end`.
struct RowRange {
  Row begin;
  Row end;

  uint32_t size() const { return end - begin; }
};

// The agents of one tier at one height. Only strips that hold agents exist.
struct Strip {
  int32_t number;
  RowRange rows;
  int32_t first_column;
  int32_t last_column;
};

struct Tier {
  int size_class;
  bool pushes_others;
  float largest_radius;
  float neighbor_distance;
  float strips_per_unit;
  uint32_t first_strip;  // In Grid::strips.
  uint32_t strip_count;
  RowRange rows;

  // Both are monotonic in the coordinate, which is all that a search relies on. The sort does
  // the same arithmetic in vectors.
  int32_t StripAt(float y) const { return Floor(y * strips_per_unit, GridLayout::kMaxStrip); }
  int32_t ColumnAt(float x) const {
    return Floor(x * (strips_per_unit * GridLayout::kColumnsPerCell), GridLayout::kMaxColumn);
  }

 private:
  static int32_t Floor(float value, int32_t limit) {
    value = std::clamp(value, -static_cast<float>(limit), static_cast<float>(limit));
    const auto whole = static_cast<int32_t>(value);
    return whole - static_cast<int32_t>(static_cast<float>(whole) > value);
  }
};

// Between centres. Two agents of typical size are neighbours within the neighbour distance. Between
// others, the smaller one's distance counts, and runs to cover their radii.
inline float NeighborReach(const Tier& a, const Tier& b) {
  const float distance = std::min(a.neighbor_distance, b.neighbor_distance);
  return std::max(distance, a.largest_radius + b.largest_radius + distance * GridLayout::kGapShare);
}

// The directory of a sorted agent table. It is exact for the positions in that table.
struct Grid {
  GridLayout layout;
  Column<Tier> tiers;  // Smallest first.
  Column<Strip> strips;
  Column<int32_t> columns;  // For each row, written by the sort.

  // Lists the tiers and strips of a table that has just been sorted.
  void Index(std::span<const SortKey> keys, const PopulationStats& stats);

  // The strips of `tier` that may hold a centre from `low` to `high` in y.
  std::span<const Strip> StripsBetween(const Tier& tier, float low, float high) const {
    THRONG_ASSERT(tier.strip_count > 0);
    const Strip* begin = &strips[tier.first_strip];
    const Strip* end = begin + tier.strip_count;
    const int32_t first = tier.StripAt(low);
    const int32_t last = tier.StripAt(high);
    // Where no strip is missing, as in any crowd, the first one is found by subtraction.
    const int64_t guess = int64_t{first} - begin->number;
    if (guess >= 0 && guess < tier.strip_count && begin[guess].number == first) {
      begin += guess;
    } else {
      begin = std::partition_point(begin, end, [&](const Strip& s) { return s.number < first; });
    }
    const Strip* stop = begin;
    while (stop != end && stop->number <= last) ++stop;
    return {begin, stop};
  }

  // The first of `rows`, which are of one strip, whose column is `column` or more.
  Row LowerBound(RowRange rows, int32_t column) const {
    const int32_t* first = columns.data();
    return static_cast<Row>(std::lower_bound(first + rows.begin, first + rows.end, column) - first);
  }

  // Interpolation search: where a column would start in an evenly spread crowd.
  static Row Guess(const Strip& strip, int32_t column) {
    if (column <= strip.first_column) return strip.rows.begin;
    if (column > strip.last_column) return strip.rows.end;
    const int64_t before = int64_t{column} - strip.first_column;
    const int64_t width = int64_t{strip.last_column} - strip.first_column + 1;
    return strip.rows.begin + static_cast<Row>(before * strip.rows.size() / width);
  }

  // LowerBound over a whole strip, where in a large world each halving would miss the cache.
  Row Seek(const Strip& strip, int32_t column) const {
    return SearchFrom(Guess(strip, column), strip.rows, column);
  }

  // The rows of `strip` that may hold a centre from `low` to `high` in x.
  RowRange RowsBetween(const Tier& tier, const Strip& strip, float low, float high) const {
    const Row begin = Seek(strip, tier.ColumnAt(low));
    return {begin, SearchFrom(begin, {begin, strip.rows.end}, tier.ColumnAt(high) + 1)};
  }

  // LowerBound by galloping search, in time logarithmic in the distance from `guess`.
  Row SearchFrom(Row guess, RowRange rows, int32_t column) const {
    // In rows. Half a cache line of columns.
    constexpr uint32_t kFirstStride = 8;
    RowRange near{guess, guess};
    for (uint32_t stride = kFirstStride;
         near.begin > rows.begin && columns[near.begin - 1] >= column; stride *= 2) {
      near = {near.begin - std::min(stride, near.begin - rows.begin), near.begin};
    }
    for (uint32_t stride = kFirstStride; near.end < rows.end && columns[near.end] < column;
         stride *= 2) {
      near = {near.end, near.end + std::min(stride, rows.end - near.end)};
    }
    return LowerBound(near, column);
  }
};

}  // namespace throng::internal
