#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "nav/terrain.h"
#include "step/traffic/half_planes.h"

namespace throng::internal {

// The walls round one agent, found by one search and then asked about many times.
class NearWallSet {
 public:
  NearWallSet() = default;
  // Those within `horizon` of its rim.
  NearWallSet(Terrain& terrain, Vec2 position, float horizon);

  // The width of the passage that it is in, which is the least distance between two walls on
  // opposite sides of it. Infinite if there are none.
  float PassageWidth() const { return Narrowest().width; }
  // The points of those two walls. There must be a passage.
  std::pair<Vec2, Vec2> PassageSides() const;

  // Whether a wall lies between the agent and the point at `offset` from it.
  bool Hides(Vec2 offset) const;

  // How far the agent can go in a direction, up to `most`.
  float FreeTravel(Vec2 direction, float most) const;

  // Calls `visit(direction)` for the directions that are worth trying: 16 all round from the unit
  // vector `first`, and both ways along the nearest walls, which a tight corridor calls for.
  void ForEachDirection(Vec2 first, const auto& visit) const {
    constexpr float kCosine = 0.92387953F;
    constexpr float kSine = 0.38268343F;
    for (int i = 0; i < 16; ++i, first = first * kCosine + Left(first) * kSine) visit(first);
    for (size_t i = 0; i < std::min<size_t>(walls_.size(), 3); ++i) {
      if (walls_[i].toward == Vec2{}) continue;
      visit(Left(walls_[i].toward));
      visit(-Left(walls_[i].toward));
    }
  }

  // Calls `visit(toward, gap)` for each wall.
  void ForEach(const auto& visit) const {
    for (const Near& near : walls_) visit(near.toward, near.gap);
  }

  // Keeps a step of so many seconds out of the walls.
  void Limit(HalfPlanes& velocities, float seconds) const;

 private:
  // The nearest so many. It bounds the work among very many small walls.
  static constexpr size_t kMostWalls = 12;

  struct Near {
    const Wall* wall;
    Vec2 toward;
    float gap;
  };

  struct Passage {
    float width = INFINITY;
    const Near* one_side = nullptr;
    const Near* other_side = nullptr;
  };

  Passage Narrowest() const;

  Vec2 position_;
  float clearance_ = 0;
  float radius_ = 0;
  absl::InlinedVector<Near, kMostWalls + 1> walls_;  // Nearest first.
};

}  // namespace throng::internal
