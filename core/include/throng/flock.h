#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "throng/intent.h"
#include "throng/vec2.h"

namespace throng {

inline constexpr size_t kMaxFlocks = 4096;
inline constexpr size_t kMaxBehaviors = 64;  // In a flock, nested ones included.
inline constexpr size_t kMaxCloseRadii = 4;  // Different ones in a flock.

// One urge of a flock's members. It gives a vector no longer than 1, which `weight` then scales.
//
//   kind            parameters    steers
//   cohesion                      towards the middle of its flockmates
//   alignment                     the way that they are heading
//   avoidance       radius        away from those within `radius`
//   stay_in_radius  x, y, radius  back towards the centre, from three quarters of the way out
//   seek            x, y          towards a point
//   flee            x, y, radius  away from a point, from within `radius` of it
//   composite                     by the weighted sum of `children`
struct Behavior {
  std::string kind;
  float weight = 1;
  std::vector<float> parameters;
  std::vector<Behavior> children;
};

// The weighted sum of the behaviours turns each member's heading, and it wants to fly that way at
// `speed`. That is only its desired velocity: it still avoids walls and other agents.
struct Flock {
  FlockId id = 0;
  // Every member whose centre is within this is a flockmate.
  float neighbor_radius = 0;
  float speed = 0;
  std::vector<Behavior> behaviors;
};

absl::Status Validate(const Flock& flock);

// What a behaviour knows of one member. One vectorised pass over the flockmates fills it in for all
// of a flock's behaviours. The sums are zero without flockmates.
struct Boid {
  Vec2 position;
  Vec2 heading;  // Unit vector, or zero at rest.
  float neighbor_radius = 0;
  int flockmates = 0;
  Vec2 to_center;     // To the mean of their positions.
  Vec2 mean_heading;  // Shorter the less they agree.
  // The sum of unit vectors away from those within the behaviour's close radius, each scaled from 1
  // at the centre to 0 at that radius.
  Vec2 away_from_close;
};

// How a kind of behaviour works.
struct BehaviorKind {
  struct Parameter {
    std::string name;
    float low;
    float high;
  };

  std::string name;
  std::vector<Parameter> parameters;
  // Which parameter, if any, is the radius for Boid::away_from_close.
  std::optional<size_t> close_radius;
  // Runs on any thread. A longer result is shortened to 1. To keep results the same everywhere, it
  // must follow the arithmetic rules in docs/determinism.md.
  Vec2 (*steer)(const Boid& boid, std::span<const float> parameters) = nullptr;
};

// Makes a kind known to every simulation in this process. Do it before any flock or snapshot names
// it. Fails if the name is taken.
absl::Status RegisterBehavior(BehaviorKind kind);

}  // namespace throng
