// Top-k selection in each lane without branches, by sorting networks and a bitonic merge.

#if defined(THRONG_SIMD_TOP_K_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef THRONG_SIMD_TOP_K_INL_H_
#undef THRONG_SIMD_TOP_K_INL_H_
#else
#define THRONG_SIMD_TOP_K_INL_H_
#endif

#include <algorithm>
#include <span>

#include "simd/wide-inl.h"

HWY_BEFORE_NAMESPACE();
namespace throng::internal::HWY_NAMESPACE {

// Keys compare as unsigned. Four at a time are sorted and then merged in, which takes little over
// half the work of inserting each. `kLength` is a power of two, and at least 4.
template <uint32_t kLength>
class TopK {
 public:
  static constexpr uint32_t kNothing = 0xFFFFFFFF;

  HWY_INLINE TopK() {
    for (Ints& key : kept_) key = kNothing;
  }

  // Takes `key_of(i)` for each `i` from `begin` up to `end`.
  template <typename KeyOf>
  HWY_INLINE void Offer(uint32_t begin, uint32_t end, const KeyOf& key_of) {
    while (begin < end) {
      Ints* next = waiting_ + count_;
      const uint32_t stop = std::min(end, begin + (kRoom - count_));
      count_ += stop - begin;
      for (; begin < stop; ++begin) *next++ = key_of(begin);
      if (count_ == kRoom) Merge();
    }
  }

  HWY_INLINE std::span<const Ints, kLength> Finish() {
    for (uint32_t i = 0; i < 3; ++i) waiting_[count_ + i] = kNothing;
    Merge();
    return kept_;
  }

 private:
  static constexpr uint32_t kRoom = 96;

  HWY_INLINE static void Order(Ints& low, Ints& high) {
    const Ints least = UnsignedMin(low, high);
    high = UnsignedMax(low, high);
    low = least;
  }

  // Sorts keys that first rise and then fall.
  template <uint32_t kCount>
  HWY_INLINE static void SortBitonic(Ints* keys) {
    if constexpr (kCount > 1) {
      for (uint32_t i = 0; i < kCount / 2; ++i) Order(keys[i], keys[i + kCount / 2]);
      SortBitonic<kCount / 2>(keys);
      SortBitonic<kCount / 2>(keys + kCount / 2);
    }
  }

  HWY_INLINE void Merge() {
    Ints kept[kLength];
    for (uint32_t i = 0; i < kLength; ++i) kept[i] = kept_[i];
    for (const Ints *next = waiting_, *end = next + count_; next < end; next += 4) {
      Ints fresh[] = {next[0], next[1], next[2], next[3]};
      Order(fresh[0], fresh[1]);
      Order(fresh[2], fresh[3]);
      Order(fresh[0], fresh[2]);
      Order(fresh[1], fresh[3]);
      Order(fresh[1], fresh[2]);
      for (uint32_t i = 0; i < 4; ++i)
        kept[kLength - 1 - i] = UnsignedMin(kept[kLength - 1 - i], fresh[i]);
      SortBitonic<kLength>(kept);
    }
    for (uint32_t i = 0; i < kLength; ++i) kept_[i] = kept[i];
    count_ = 0;
  }

  Ints kept_[kLength];
  Ints waiting_[kRoom + 3];
  uint32_t count_ = 0;
};

}  // namespace throng::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
