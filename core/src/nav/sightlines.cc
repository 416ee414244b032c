#include "nav/sightlines.h"

#include "base/set_bits.h"

namespace throng::internal {

float Sightlines::BearingOf(Point way) {
  const Vec2 v = way.Rounded();
  constexpr float kQuarter = kSectors / 4.0F;
  // Round a diamond instead of a circle.
  const float from_behind =
      kQuarter + kQuarter * v.x / std::max(std::abs(v.x) + std::abs(v.y), 1e-30F);
  return 2 * kQuarter + std::copysign(from_behind, -v.y);
}

Sightlines::Sightlines(const Map& map, std::span<const Barrier> barriers,
                       const GroundMesh::Footprint& eye)
    : ground_(map.ground()),
      barriers_(barriers),
      eye_(eye),
      words_((barriers.size() + 63) / 64 * kSectors) {
  constexpr float kRounding = 0.001F;
  for (size_t word = 0; word * 64 < barriers.size(); ++word) {
    // Each barrier flips its bit where it starts and ends, and a running sum fills in between.
    uint64_t flips[kSectors + 1] = {};
    uint64_t everywhere = 0;
    uint64_t wrapping = 0;
    for (size_t i = word * 64; i < std::min(barriers.size(), word * 64 + 64); ++i) {
      const uint64_t bit = uint64_t{1} << i % 64;
      const Point a = barriers[i].a - eye.position;
      const Point b = barriers[i].b - eye.position;
      const float one = BearingOf(a);
      const float other = BearingOf(b);
      const float low = std::min(one, other);
      const float high = std::max(one, other);
      // It passes so near that there is no telling on which side, or it touches the seam.
      if ((std::abs(high - low - kSectors / 2.0F) < 1) | (low < kRounding) |
          (high + kRounding >= kSectors) | (a == Point()) | (b == Point())) {
        everywhere |= bit;
        continue;
      }
      const bool wraps = high - low > kSectors / 2.0F;
      wrapping |= wraps ? bit : 0;
      flips[wraps ? static_cast<uint32_t>(low + kRounding) + 1
                  : static_cast<uint32_t>(low - kRounding)] ^= bit;
      flips[wraps ? static_cast<uint32_t>(high - kRounding)
                  : static_cast<uint32_t>(high + kRounding) + 1] ^= bit;
    }
    for (uint32_t sector = 0; sector < kSectors; ++sector)
      words_[word * kSectors + sector] = (wrapping ^= flips[sector]) | everywhere;
  }
}

const Barrier* Sightlines::FirstCrossed(Point to, const auto& counts) const {
  const Point from = eye_.position;
  const auto sector = std::min(static_cast<uint32_t>(BearingOf(to - from)), kSectors - 1);
  for (size_t word = 0; word * 64 < barriers_.size(); ++word) {
    for (const uint32_t i : SetBits(words_[word * kSectors + sector])) {
      const Barrier& barrier = barriers_[word * 64 + i];
      if (SegmentsCross(from, to, barrier.a, barrier.b) && counts(barrier)) return &barrier;
    }
  }
  return nullptr;
}

float Sightlines::NarrowestTo(const GroundMesh::Footprint& to) const {
  if (ground_ != nullptr) return NarrowestOverGround(to);
  const Barrier* barrier = FirstCrossed(to.position, [](const Barrier&) { return true; });
  return barrier != nullptr ? barrier->width : Heights::kUnbounded;
}

float Sightlines::NarrowestOverGround(const GroundMesh::Footprint& to) const {
  GroundMesh::Profile heights;
  const GroundMesh::Walk walk = ground_->WalkTo(eye_, to.position, &heights);
  if (walk.blocked || std::abs(walk.end.z - to.z) >= ground_->reach()) return Barrier::kWall;
  const Barrier* barrier = FirstCrossed(to.position, [&](const Barrier& crossed) {
    return crossed.heights.Contains(
        heights.HeightAt(CrossingShare(eye_.position, to.position, crossed.a, crossed.b)));
  });
  return barrier != nullptr ? barrier->width : Heights::kUnbounded;
}

}  // namespace throng::internal
