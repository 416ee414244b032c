#pragma once

#include <algorithm>

#include "throng/limits.h"
#include "throng/vec2.h"

namespace throng::internal {

inline Vec2 ClampLength(Vec2 v, float most) {
  const float length = Length(v);
  return length > most ? v * (most / length) : v;
}

inline Vec2 ClampToWorld(Vec2 point) {
  return {std::clamp(point.x, -kMaxCoordinate, kMaxCoordinate),
          std::clamp(point.y, -kMaxCoordinate, kMaxCoordinate)};
}

}  // namespace throng::internal
