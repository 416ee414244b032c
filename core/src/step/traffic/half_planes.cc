#include "step/traffic/half_planes.h"

#include <algorithm>
#include <span>

namespace throng::internal {
namespace {

// Of the top speed: a limit that is broken by less is kept. It absorbs rounding.
constexpr float kTolerance = 1e-4F;

}  // namespace

HalfPlanes::HalfPlanes(Vec2 preferred, float top_speed)
    : preferred_(ClampLength(preferred, top_speed)), top_speed_(top_speed), best_(preferred_) {}

float HalfPlanes::Limit(Vec2 toward, float most) {
  if (most >= top_speed_) return 0;
  float excess = 0;
  if (Dot(best_, toward) > most + kTolerance * top_speed_ &&
      !NearestOnEdge({toward, most}, planes_.size(), preferred_, best_)) {
    best_ = FurthestAlong(-toward);
    excess = std::max(Dot(best_, toward) - most, 0.0F);
  }
  planes_.push_back({toward, most + excess});
  return excess;
}

bool HalfPlanes::NearestOnEdge(Plane plane, size_t count, Vec2 wanted, Vec2& nearest) const {
  if (plane.most < -top_speed_) return false;
  const Vec2 origin = plane.toward * plane.most;
  const Vec2 along = Left(plane.toward);
  float high = std::sqrt(std::max(top_speed_ * top_speed_ - plane.most * plane.most, 0.0F));
  float low = -high;
  for (const Plane& other : std::span(planes_).first(count)) {
    const float rate = Dot(along, other.toward);
    const float room = other.most + kTolerance / 2 * top_speed_ - Dot(origin, other.toward);
    if (rate * high > room && rate * low > room) return false;
    if (rate * high > room) high = room / rate;
    if (rate * low > room) low = room / rate;
  }
  nearest = origin + along * std::max(low, std::min(Dot(wanted, along), high));
  return true;
}

Vec2 HalfPlanes::FurthestAlong(Vec2 direction) const {
  // The nearest velocity to one this far out is as good as the furthest.
  constexpr float kFar = 16;
  Vec2 furthest = direction * top_speed_;
  for (size_t i = 0; i < planes_.size(); ++i) {
    if (Dot(furthest, planes_[i].toward) > planes_[i].most + kTolerance * top_speed_ &&
        !NearestOnEdge(planes_[i], i, direction * (kFar * top_speed_), furthest)) {
      return best_;
    }
  }
  return furthest;
}

}  // namespace throng::internal
