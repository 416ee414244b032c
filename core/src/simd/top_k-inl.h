// Top-k selection in each lane without branches, by sorting networks and a bitonic merge.

#if defined(THRONG_SIMD_TOP_K_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef THRONG_SIMD_TOP_K_INL_H_
#undef THRONG_SIMD_TOP_K_INL_H_
#else
#define THRONG_SIMD_TOP_K_INL_H_
#endif

#include <algorithm>

#include "simd/wide-inl.h"

HWY_BEFORE_NAMESPACE();
namespace throng::internal::HWY_NAMESPACE {

// Keys compare as unsigned. Four at a time are sorted and then merged in, which takes little over
// half the work of inserting each. `kLength` is a power of two, and at least 4.
template <uint32_t kLength>
class TopK {
 public:
  static constexpr uint32_t kNothing = 0xFFFFFFFF;

  // Takes `key_of(i)` for each `i` from `begin` up to `end`. It may ask for the one at `end` too.
  template <typename KeyOf>
  HWY_INLINE void Offer(size_t begin, size_t end, const KeyOf& key_of) {
    while (begin < end) {
      if (count_ >= kRoom) Merge();
      Ints* next = waiting_ + count_;
      const size_t stop = std::min(end, begin + kRoom);
      count_ += stop - begin;
      for (; begin < stop; begin += 2) {
        *next++ = key_of(begin);
        *next++ = key_of(begin + 1);
      }
    }
  }

  // The least come first.
  HWY_INLINE const Ints* Finish() {
    Merge();
    return waiting_;
  }

 private:
  static constexpr uint32_t kRoom = 96;  // Even.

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

  HWY_INLINE static void SortFour(const Ints* keys, Ints* four) {
    for (uint32_t i = 0; i < 4; ++i) four[i] = Ints(keys[i].raw);
    Order(four[0], four[1]);
    Order(four[2], four[3]);
    Order(four[0], four[2]);
    Order(four[1], four[3]);
    Order(four[1], four[2]);
  }

  // Leaves only the least waiting, in order.
  HWY_INLINE void Merge() {
    for (uint32_t i = 0; i < 4; ++i) waiting_[count_ + i] = kNothing;
    Ints kept[kLength];
    for (Ints& key : kept) key = kNothing;
    SortFour(waiting_, kept);
    for (const Ints *next = waiting_ + 4, *end = waiting_ + count_; next < end; next += 4) {
      Ints fresh[4];
      SortFour(next, fresh);
      for (uint32_t i = 0; i < 4; ++i)
        kept[kLength - 1 - i] = UnsignedMin(kept[kLength - 1 - i], fresh[i]);
      SortBitonic<kLength>(kept);
    }
    for (uint32_t i = 0; i < kLength; ++i) waiting_[i].raw = kept[i].raw;
    count_ = kLength;
  }

  Ints waiting_[2 * kRoom + 4];
  uint32_t count_ = 0;
};

}  // namespace throng::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
