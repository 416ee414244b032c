#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "base/box_tree.h"
#include "base/point.h"
#include "obstacles/heights.h"
#include "obstacles/stitching.h"
#include "throng/ground.h"

namespace throng::internal {

// The ground as triangles that know their neighbours. It never changes.
//
// The simulation stays two-dimensional. An agent keeps the face that it stands on, and takes its
// height from it. Two things meet only if their heights are within `reach`.
class GroundMesh {
 public:
  // A point of the ground.
  struct Footprint {
    Point position;
    float z;
    uint32_t face;
  };

  // The height along a straight walk, at each edge that it crosses.
  class Profile {
   public:
    void Add(double share, float z) { points_.emplace_back(static_cast<float>(share), z); }
    float HeightAt(double share) const;

   private:
    absl::InlinedVector<std::pair<float, float>, 32> points_;
  };

  struct Walk {
    Footprint end;
    bool blocked;  // By an edge of the ground, which is where it ends.
    size_t faces;  // That it has crossed.
  };

  // A piece of an edge without a neighbour, and whom it stops.
  struct Edge {
    Vec2 a;
    Vec2 b;
    Heights heights;
  };

  GroundMesh(Ground source, std::vector<Face> faces);

  const Ground& source() const { return source_; }
  std::span<const Face> faces() const { return faces_; }
  const BoxTree& tree() const { return tree_; }
  std::vector<Edge> Edges() const;
  size_t bytes() const;

  // A little less than the distance between floors, since slopes bring those nearer.
  float reach() const { return kReachShare * source_.agent_height; }
  // Whom something on the floor at `z` concerns.
  Heights Around(float z) const { return {z - reach(), z + reach()}; }

  // The radius with which an agent meets walls: see Ground::inset.
  float ClearanceOf(float radius) const { return std::max(radius - inset(), radius * kLeastShare); }
  float inset() const { return source_.inset; }
  static constexpr float kLeastShare = 1.0F / 16;

  // In a straight line from face to face, as Detour's raycast does.
  Walk WalkTo(const Footprint& from, Point to, Profile* profile = nullptr) const;

  // Each floor above and below a point, from the lowest up.
  absl::InlinedVector<Footprint, 4> FloorsAt(Point point) const;
  // Of those, the nearest to `z`, if it is within reach.
  std::optional<Footprint> FloorNear(Point point, float z) const;
  // The floor that a caller means by a place, which may be off the ground or at the wrong height.
  Footprint Nearest(Place place) const;

 private:
  static constexpr float kReachShare = 0.75F;

  // Among the faces within `distance` in three dimensions.
  std::optional<Footprint> NearestWithin(Place place, double distance) const;

  const Ground source_;
  const std::vector<Face> faces_;
  BoxTree tree_;
};

}  // namespace throng::internal
