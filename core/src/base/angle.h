#pragma once

// Angles in radians. Maths libraries round differently from each other, so these use only the four
// operations. They are right to the precision of a float.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "throng/vec2.h"

namespace throng::internal {

inline constexpr float kPi = std::numbers::pi_v<float>;

// The same direction, from -pi to pi.
inline float Wrapped(float angle) {
  constexpr double kTurn = 2 * std::numbers::pi;
  if (std::abs(angle) <= kPi) return angle;
  return static_cast<float>(angle - kTurn * std::floor(angle / kTurn + 0.5));
}

// The unit vector at an angle from -pi to pi, by Taylor series of a quarter of it, doubled twice.
inline Vec2 DirectionAt(float angle) {
  const double x = angle / 4.0;
  const double s = x * x;
  double sine = x * (1 - s * (1. / 6 - s * (1. / 120 - s * (1. / 5040 - s * (1. / 362880)))));
  double cosine =
      1 - s * (1. / 2 - s * (1. / 24 - s * (1. / 720 - s * (1. / 40320 - s * (1. / 3628800)))));
  for (int i = 0; i < 2; ++i) {
    const double doubled = 2 * sine * cosine;
    cosine = cosine * cosine - sine * sine;
    sine = doubled;
  }
  return {static_cast<float>(cosine), static_cast<float>(sine)};
}

// From -pi to pi, and 0 for the zero vector. Within an octant it is polynomial 4.4.49 of Abramowitz
// and Stegun.
inline float AngleOf(Vec2 v) {
  const float across = std::abs(v.x);
  const float up = std::abs(v.y);
  if (across == 0 && up == 0) return 0;
  const float t = std::min(across, up) / std::max(across, up);
  float series = 0;
  for (const float coefficient : {0.0028662257F, -0.0161657367F, 0.0429096138F, -0.0752896400F,
                                  0.1065626393F, -0.1420889944F, 0.1999355085F, -0.3333314528F}) {
    series = (series + coefficient) * (t * t);
  }
  float angle = t + t * series;
  angle = up > across ? kPi / 2 - angle : angle;
  angle = v.x < 0 ? kPi - angle : angle;
  return v.y < 0 ? -angle : angle;
}

}  // namespace throng::internal
