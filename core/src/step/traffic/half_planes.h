#pragma once

#include "absl/container/inlined_vector.h"
#include "base/vectors.h"

namespace throng::internal {

// The velocities that an agent may take: a disc, cut by half-planes. It keeps the one nearest to
// the preferred velocity as they are added, by incremental linear programming.
class HalfPlanes {
 public:
  HalfPlanes(Vec2 preferred, float top_speed);

  // Allows no more speed than `most` along the unit vector `toward`. Earlier limits come first: if
  // they leave no such velocity, it allows the least that they do, and returns the excess.
  float Limit(Vec2 toward, float most);

  Vec2 best() const { return best_; }

 private:
  struct Plane {
    Vec2 toward;
    float most;
  };

  // The velocity on the edge of `plane` that is nearest to `wanted`, within the first `count`.
  bool NearestOnEdge(Plane plane, size_t count, Vec2 wanted, Vec2& nearest) const;
  Vec2 FurthestAlong(Vec2 direction) const;

  Vec2 preferred_;
  float top_speed_;
  Vec2 best_;
  absl::InlinedVector<Plane, 32> planes_;
};

}  // namespace throng::internal
