#pragma once

// Hashes that give the same result on every machine, so that a step may depend on them.

#include <bit>
#include <cstdint>

#include "throng/vec2.h"

namespace throng::internal {

// The bits of a point, for use as a map key. Adding zero turns -0 into 0, so equal points have
// equal keys.
inline uint64_t KeyOf(Vec2 point) { return std::bit_cast<uint64_t>(point + Vec2{}); }

// The number at `index` in the random sequence that `seed` names, by SplitMix64.
inline uint64_t RandomBits(uint64_t seed, uint64_t index) {
  uint64_t bits = seed + (index + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return bits ^ bits >> 31;
}

// The same, as a number from 0 up to 1.
inline float RandomShare(uint64_t seed, uint64_t index) {
  return static_cast<float>(RandomBits(seed, index) >> 40) * 0x1p-24F;
}

// 24 well-mixed bits, by Fibonacci hashing: the multiplier is 2^64 over the golden ratio.
inline uint32_t HashNumber(uint64_t number) { return number * 0x9E3779B97F4A7C15 >> 40; }

}  // namespace throng::internal
