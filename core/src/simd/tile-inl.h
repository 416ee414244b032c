// Runs a kernel on several vectors of agents, one stage at a time.
//
// A stage that ends in a square root and a division leaves the processor waiting, unless work that
// does not depend on it comes next. The same stage of the next vector is such work.

#if defined(THRONG_SIMD_TILE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef THRONG_SIMD_TILE_INL_H_
#undef THRONG_SIMD_TILE_INL_H_
#else
#define THRONG_SIMD_TILE_INL_H_
#endif

#include <new>
#include <type_traits>

#include "simd/wide-inl.h"

HWY_BEFORE_NAMESPACE();
namespace throng::internal::HWY_NAMESPACE {

// `make(first)` gives the kernel's object for the vector that starts at `first`. Each of the
// `stages` is then called with it.
template <typename Make, typename... Stages>
HWY_INLINE void ForEachTile(uint32_t begin, uint32_t end, const Make& make,
                            const Stages&... stages) {
  constexpr uint32_t kVectors = 4;
  using Kernel = decltype(make(begin));
  static_assert(std::is_trivially_destructible_v<Kernel>);
  alignas(Kernel) std::byte room[kVectors][sizeof(Kernel)];
  while (begin < end) {
    Kernel* tile[kVectors];
    uint32_t count = 0;
    for (; count < kVectors && begin < end; ++count, begin += kLanes)
      tile[count] = new (room[count]) Kernel(make(begin));
    const auto run = [&](const auto& stage) HWY_ATTR {
#pragma GCC unroll 1
      for (uint32_t i = 0; i < count; ++i) stage(*tile[i]);
    };
    (run(stages), ...);
  }
}

}  // namespace throng::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
