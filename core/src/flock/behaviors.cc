// The built-in steering behaviours, after Reynolds's boids.

#include "flock/behaviors.h"

#include <algorithm>

#include "throng/limits.h"

namespace throng::internal {
namespace {

using Parameters = std::span<const float>;

// Where stay_in_radius begins to pull, as a share of its radius. The rest is room to turn in.
constexpr float kTurnBackFrom = 0.75F;

// Cohesion is at full strength this share of the neighbour radius from the middle. It fades within
// that, or members there would twitch.
constexpr float kFullCohesionFrom = 0.25F;

Vec2 Cohesion(const Boid& boid, Parameters /*none*/) {
  return boid.to_center / (boid.neighbor_radius * kFullCohesionFrom);
}

Vec2 Alignment(const Boid& boid, Parameters /*none*/) { return boid.mean_heading; }

Vec2 Avoidance(const Boid& boid, Parameters /*radius*/) { return boid.away_from_close; }

Vec2 StayInRadius(const Boid& boid, Parameters circle) {
  const Vec2 inward = Vec2{circle[0], circle[1]} - boid.position;
  const float urge = (Length(inward) / circle[2] - kTurnBackFrom) / (1 - kTurnBackFrom);
  return Normalized(inward) * std::clamp(urge, 0.0F, 1.0F);
}

Vec2 Seek(const Boid& boid, Parameters point) {
  return Normalized(Vec2{point[0], point[1]} - boid.position);
}

Vec2 Flee(const Boid& boid, Parameters circle) {
  const Vec2 outward = boid.position - Vec2{circle[0], circle[1]};
  return Length(outward) < circle[2] ? Normalized(outward) : Vec2{};
}

}  // namespace

std::vector<BehaviorKind> BuiltInBehaviors() {
  const auto coordinate = [](const char* name) {
    return BehaviorKind::Parameter{name, -kMaxCoordinate, kMaxCoordinate};
  };
  const BehaviorKind::Parameter radius{"radius", kMinRadius, kMaxCoordinate};
  return {
      {.name = "cohesion", .steer = Cohesion},
      {.name = "alignment", .steer = Alignment},
      {.name = "avoidance", .parameters = {radius}, .close_radius = 0, .steer = Avoidance},
      {.name = "stay_in_radius",
       .parameters = {coordinate("center.x"), coordinate("center.y"), radius},
       .steer = StayInRadius},
      {.name = "seek",
       .parameters = {coordinate("position.x"), coordinate("position.y")},
       .steer = Seek},
      {.name = "flee",
       .parameters = {coordinate("position.x"), coordinate("position.y"), radius},
       .steer = Flee},
  };
}

}  // namespace throng::internal
