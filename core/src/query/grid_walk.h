#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "agents/grid.h"
#include "obstacles/sweep.h"

namespace throng::internal {

// Scan conversion of a thick line over the grid.
//
// Calls `visit(row)` for at least the agents of `tier` whose centres are within `reach` of the
// path, strip by strip from its origin on, until it returns false. It may shorten the path.
// Returns how many strips lay along the path.
template <typename Visitor>
size_t WalkGrid(const Grid& grid, const Body* bodies, const Tier& tier, const SweepPath& path,
                double reach, Visitor&& visit) {
  // The grid rounds in floats.
  reach += 0x1p-21 * (std::abs(path.x) + std::abs(path.y) + path.length + reach);
  const double end_y = path.y + path.dy * path.length;
  const std::span strips =
      grid.StripsBetween(tier, static_cast<float>(std::min(path.y, end_y) - reach),
                         static_cast<float>(std::max(path.y, end_y) + reach));
  // In a large world each strip starts with two cache misses, so those of several are overlapped.
  constexpr size_t kGroup = 8;
  struct Crossing {
    const Strip* strip;
    float low;
    float high;
    RowRange rows;
  };
  std::array<Crossing, kGroup> group;
  for (size_t i = 0; i < strips.size();) {
    size_t count = 0;
    for (; i < strips.size() && count < kGroup; ++i) {
      const Strip& strip = strips[path.dy < 0 ? strips.size() - 1 - i : i];
      Span span{0, path.length};
      if (std::abs(strip.number) < GridLayout::kMaxStrip) {
        span.Clip(path.y, path.dy, strip.number / double{tier.strips_per_unit} - reach,
                  (strip.number + 1) / double{tier.strips_per_unit} + reach);
      }
      if (span.empty()) continue;
      const double x_in = path.x + path.dx * span.enter;
      const double x_out = path.x + path.dx * span.exit;
      const auto low = static_cast<float>(std::min(x_in, x_out) - reach);
      group[count++] = {&strip, low, static_cast<float>(std::max(x_in, x_out) + reach)};
      __builtin_prefetch(grid.columns.data() + Grid::Guess(strip, tier.ColumnAt(low)));
    }
    for (Crossing& crossing : std::span(group).first(count)) {
      crossing.rows = grid.RowsBetween(tier, *crossing.strip, crossing.low, crossing.high);
      __builtin_prefetch(bodies + crossing.rows.begin);
      __builtin_prefetch(bodies + crossing.rows.end);
    }
    for (const Crossing& crossing : std::span(group).first(count)) {
      for (Row row = crossing.rows.begin; row < crossing.rows.end; ++row) {
        if (!visit(row)) return strips.size();
      }
    }
  }
  return strips.size();
}

}  // namespace throng::internal
