#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "throng/vec2.h"

namespace throng::internal {

// A straight path. It is in doubles, so that a long one is still right at its far end.
struct SweepPath {
  SweepPath(Vec2 origin, Vec2 direction, double distance)
      : x(origin.x), y(origin.y), length(distance) {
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

// The distances along a path for which it is within some bounds, found by the slab method.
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

}  // namespace throng::internal
