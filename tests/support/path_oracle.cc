#include "support/path_oracle.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <queue>

#include "model/outline.h"

namespace throng::testing {
namespace {

constexpr int kSides = 16;

float Distance(Vec2 point, Vec2 a, Vec2 b) {
  const float along =
      a == b ? 0 : std::clamp(Dot(point - a, b - a) / Dot(b - a, b - a), 0.0F, 1.0F);
  return Length(point - (a + (b - a) * along));
}

bool Straddles(Vec2 a, Vec2 b, Vec2 c, Vec2 d) {
  return double{Cross(b - a, c - a)} * Cross(b - a, d - a) < 0;
}

}  // namespace

PathOracle::PathOracle(const std::vector<Obstacle>& obstacles, double radius) : radius_(radius) {
  for (const Obstacle& obstacle : obstacles)
    internal::ForEachEdge(obstacle, [&](const Segment& edge) { walls_.push_back(edge); });
  for (const Segment& wall : walls_) {
    const auto out =
        static_cast<float>(1.002 * (radius + wall.radius) / std::cos(std::numbers::pi / kSides));
    for (int i = 0; i < 2 * kSides; ++i) {
      const float angle = 2 * std::numbers::pi_v<float> * static_cast<float>(i) / kSides;
      const Vec2 point =
          (i < kSides ? wall.a : wall.b) + Vec2{std::cos(angle), std::sin(angle)} * out;
      if (Fits(point) && (i < kSides || wall.a != wall.b)) points_.push_back(point);
    }
  }
  links_.resize(points_.size());
  for (int i = 0; i < std::ssize(points_); ++i) {
    for (int j = 0; j < i; ++j) {
      if (!IsClear(points_[i], points_[j])) continue;
      links_[i].push_back(j);
      links_[j].push_back(i);
    }
  }
}

bool PathOracle::IsClear(Vec2 a, Vec2 b) const {
  return std::none_of(walls_.begin(), walls_.end(), [&](const Segment& w) {
    return (Straddles(a, b, w.a, w.b) && Straddles(w.a, w.b, a, b)) ||
           std::min({Distance(a, w.a, w.b), Distance(b, w.a, w.b), Distance(w.a, a, b),
                     Distance(w.b, a, b)}) < radius_ + w.radius;
  });
}

double PathOracle::Shortest(Vec2 from, Vec2 to) const {
  if (IsClear(from, to)) return Length(to - from);
  std::priority_queue<std::pair<double, int>, std::vector<std::pair<double, int>>, std::greater<>>
      frontier;
  for (int i = 0; i < std::ssize(points_); ++i) {
    if (IsClear(from, points_[i])) frontier.emplace(Length(points_[i] - from), i);
  }
  double best = INFINITY;
  std::vector<bool> settled(points_.size());
  while (!frontier.empty() && frontier.top().first < best) {
    const auto [distance, at] = frontier.top();
    frontier.pop();
    if (settled[at]) continue;
    settled[at] = true;
    if (IsClear(points_[at], to)) best = std::min(best, distance + Length(to - points_[at]));
    for (const int next : links_[at]) {
      if (!settled[next]) frontier.emplace(distance + Length(points_[next] - points_[at]), next);
    }
  }
  return best;
}

}  // namespace throng::testing
