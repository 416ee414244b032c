#pragma once

#include <cmath>

namespace throng {

// A point or a direction, in the world's own unit of length.
struct Vec2 {
  float x = 0;
  float y = 0;

  friend constexpr bool operator==(Vec2, Vec2) = default;
};

constexpr Vec2 operator+(Vec2 a, Vec2 b) { return {a.x + b.x, a.y + b.y}; }
constexpr Vec2 operator-(Vec2 a, Vec2 b) { return {a.x - b.x, a.y - b.y}; }
constexpr Vec2 operator-(Vec2 v) { return {-v.x, -v.y}; }
constexpr Vec2 operator*(Vec2 v, float scale) { return {v.x * scale, v.y * scale}; }
constexpr Vec2 operator/(Vec2 v, float scale) { return {v.x / scale, v.y / scale}; }

constexpr float Dot(Vec2 a, Vec2 b) { return a.x * b.x + a.y * b.y; }

// Positive when `b` points to the left of `a`.
constexpr float Cross(Vec2 a, Vec2 b) { return a.x * b.y - a.y * b.x; }

// `v` after a quarter turn anticlockwise.
constexpr Vec2 Left(Vec2 v) { return {-v.y, v.x}; }

inline float Length(Vec2 v) { return std::sqrt(Dot(v, v)); }

// The unit vector along `v`, or zero if it is too short, too long or not a number to have one.
inline Vec2 Normalized(Vec2 v) {
  const float length = Length(v);
  return length > 1e-15F && length < 1e19F ? v / length : Vec2{};
}

}  // namespace throng
