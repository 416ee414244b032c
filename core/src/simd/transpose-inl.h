// Transposes between arrays of small structs in memory and one vector for each field.

#if defined(THRONG_SIMD_TRANSPOSE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef THRONG_SIMD_TRANSPOSE_INL_H_
#undef THRONG_SIMD_TRANSPOSE_INL_H_
#else
#define THRONG_SIMD_TRANSPOSE_INL_H_
#endif

#include "simd/wide-inl.h"

HWY_BEFORE_NAMESPACE();
namespace throng::internal::HWY_NAMESPACE {

// The four words of a record.
struct Quad {
  Floats a, b, c, d;
};

template <typename Record>
HWY_INLINE const float* WordsOf(const Record* record) {
  static_assert(sizeof(Record) == 16);
  return reinterpret_cast<const float*>(record);
}

// Software prefetch, since a kernel reads more arrays than the hardware prefetcher can follow.
// `count` is how many elements of the array one vector of agents uses.
template <typename T>
HWY_INLINE void PrefetchAhead(const T* elements, size_t count = kLanes) {
  constexpr size_t kVectorsAhead = 64 / kLanes;
  constexpr size_t kCacheLine = 64;
  // By address, since it may lie past the array, where a prefetch is harmless and a pointer is not.
  const uintptr_t ahead = reinterpret_cast<uintptr_t>(elements) + kVectorsAhead * count * sizeof(T);
  for (size_t offset = 0; offset < count * sizeof(T); offset += kCacheLine) {
    __builtin_prefetch(
        reinterpret_cast<const void*>(ahead + offset));  // NOLINT(performance-no-int-to-ptr)
  }
}

HWY_INLINE Vec2s Load(const Vec2* points) {
  PrefetchAhead(points);
  Vec2s v;
  hn::LoadInterleaved2(FloatTag(), &points->x, v.x.raw, v.y.raw);
  return v;
}

HWY_INLINE void Store(Vec2s v, Vec2* points) {
  PrefetchAhead(points);
  hn::StoreInterleaved2(v.x.raw, v.y.raw, FloatTag(), &points->x);
}

// kLanes consecutive records.
template <typename Record>
HWY_INLINE Quad LoadQuad(const Record* records) {
  Quad q;
  hn::LoadInterleaved4(FloatTag(), WordsOf(records), q.a.raw, q.b.raw, q.c.raw, q.d.raw);
  return q;
}

template <typename Record>
HWY_INLINE void StoreQuad(const Quad& q, Record* records) {
  static_assert(sizeof(Record) == 16);
  PrefetchAhead(records);
  hn::StoreInterleaved4(q.a.raw, q.b.raw, q.c.raw, q.d.raw, FloatTag(),
                        reinterpret_cast<float*>(records));
}

#if HWY_TARGET == HWY_SCALAR

template <typename Record>
HWY_INLINE Quad FetchQuad(const Record* table, const uint32_t* rows) {
  return LoadQuad(table + *rows);
}

#else

// The records at rows[0], rows[4], rows[8] and so on, side by side.
template <typename Tag, typename Record>
HWY_INLINE hn::Vec<Tag> EveryFourth(Tag tag, const Record* table, const uint32_t* rows) {
  if constexpr (hn::MaxLanes(Tag()) == 4) {
    return hn::LoadU(tag, WordsOf(table + *rows));
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag, EveryFourth(half, table, rows + hn::MaxLanes(half)),
                       EveryFourth(half, table, rows));
  }
}

// The records at kLanes rows. Loads and a transpose are several times as fast as four gathers.
template <typename Record>
HWY_INLINE Quad FetchQuad(const Record* table, const uint32_t* rows) {
  const FloatTag tag;
  const auto first = EveryFourth(tag, table, rows);
  const auto second = EveryFourth(tag, table, rows + 1);
  const auto third = EveryFourth(tag, table, rows + 2);
  const auto fourth = EveryFourth(tag, table, rows + 3);
  const auto even_ab = hn::InterleaveLower(tag, first, third);
  const auto odd_ab = hn::InterleaveLower(tag, second, fourth);
  const auto even_cd = hn::InterleaveUpper(tag, first, third);
  const auto odd_cd = hn::InterleaveUpper(tag, second, fourth);
  return {Floats(hn::InterleaveLower(tag, even_ab, odd_ab)),
          Floats(hn::InterleaveUpper(tag, even_ab, odd_ab)),
          Floats(hn::InterleaveLower(tag, even_cd, odd_cd)),
          Floats(hn::InterleaveUpper(tag, even_cd, odd_cd))};
}

#endif

}  // namespace throng::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
