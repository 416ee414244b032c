#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "space/grid.h"
#include "throng/vec2.h"

namespace throng::internal {

// A straight path. It is in doubles, so that a long one is still right at its far end.
struct Path {
  Path(Vec2 origin, Vec2 direction, double distance) : x(origin.x), y(origin.y), length(distance) {
    const double norm =
        std::sqrt(double{direction.x} * direction.x + double{direction.y} * direction.y);
    if (norm > 0) {
      dx = direction.x / norm;
      dy = direction.y / norm;
    }
  }

  Vec2 At(double distance) const {
    return {static_cast<float>(x + dx * distance), static_cast<float>(y + dy * distance)};
  }

  // How far along the line a point first comes within `reach` of a centre; 0 if it starts there.
  std::optional<double> DistanceTo(double center_x, double center_y, double reach) const {
    const double to_x = center_x - x;
    const double to_y = center_y - y;
    const double miss = dx * to_y - dy * to_x;
    const double slack = reach * reach - miss * miss;
    if (slack < 0) return std::nullopt;
    if (to_x * to_x + to_y * to_y <= reach * reach) return 0;
    const double to_closest = dx * to_x + dy * to_y;
    if (to_closest < 0) return std::nullopt;
    return std::max(to_closest - std::sqrt(slack), 0.0);
  }

  double x;
  double y;
  double dx = 1;
  double dy = 0;
  double length;
};

// The distances along a path for which it is within some bounds.
struct Span {
  double enter;
  double exit;

  bool empty() const { return enter > exit; }

  // Keeps the part where `start + distance * rate` is from `low` to `high`.
  void Clip(double start, double rate, double low, double high) {
    if (rate == 0) {
      if (start < low || start > high) exit = enter - 1;
      return;
    }
    enter = std::max(enter, ((rate > 0 ? low : high) - start) / rate);
    exit = std::min(exit, ((rate > 0 ? high : low) - start) / rate);
  }
};

// Calls `visit(row)` for at least the agents of `tier` whose centres are within `reach` of the
// path, strip by strip from its origin on, until it returns false. It may shorten the path.
// Returns how many strips lay along the path.
template <typename Visitor>
size_t WalkGrid(const Grid& grid, const Body* bodies, const Tier& tier, const Path& path,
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
