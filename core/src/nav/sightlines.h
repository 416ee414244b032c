#pragma once

#include <span>

#include "absl/container/inlined_vector.h"
#include "nav/corners.h"

namespace throng::internal {

// Tests many lines from one point against the same barriers. It sorts those into sectors round the
// point, so that each line is tested against only a few.
class Sightlines {
 public:
  Sightlines(const Map& map, std::span<const Barrier> barriers, const GroundMesh::Footprint& eye);

  // The width of the first of the barriers that is in the way, or infinite.
  float NarrowestTo(const GroundMesh::Footprint& to) const;

 private:
  static constexpr uint32_t kSectors = 64;

  // From 0 to kSectors, rising with the angle but not in proportion to it.
  static float BearingOf(Point way);
  const Barrier* FirstCrossed(Point to, const auto& counts) const;
  float NarrowestOverGround(const GroundMesh::Footprint& to) const;

  const GroundMesh* ground_;
  const std::span<const Barrier> barriers_;
  const GroundMesh::Footprint eye_;
  // For each 64 barriers, a word for each sector, with a bit for those that may be in it.
  absl::InlinedVector<uint64_t, 4 * kSectors> words_;
};

}  // namespace throng::internal
