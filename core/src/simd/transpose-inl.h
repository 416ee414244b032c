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

// By address, since it may lie past the array, where a prefetch is harmless and a pointer is not.
template <typename T>
HWY_INLINE void Prefetch(const T* array, size_t first, size_t count = 1) {
  constexpr size_t kCacheLine = 64;
  const uintptr_t begin = reinterpret_cast<uintptr_t>(array) + first * sizeof(T);
  for (size_t offset = 0; offset < count * sizeof(T); offset += kCacheLine) {
    __builtin_prefetch(
        reinterpret_cast<const void*>(begin + offset));  // NOLINT(performance-no-int-to-ptr)
  }
}

// A kernel reads more arrays than the hardware prefetcher can follow. `count` is how many elements
// of the array one vector of agents uses.
template <typename T>
HWY_INLINE void PrefetchAhead(const T* elements, size_t count = kLanes) {
  constexpr size_t kVectorsAhead = 64 / kLanes;
  Prefetch(elements, kVectorsAhead * count, count);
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

#if HWY_TARGET == HWY_SCALAR

HWY_INLINE Quad Transposed(const auto& record_of) {
  const float* words = WordsOf(record_of(0));
  return {Load(words), Load(words + 1), Load(words + 2), Load(words + 3)};
}

template <typename Record>
HWY_INLINE void StoreQuad(const Quad& q, Record* record) {
  static_assert(sizeof(Record) == 16);
  hn::StoreInterleaved4(q.a.raw, q.b.raw, q.c.raw, q.d.raw, FloatTag(),
                        reinterpret_cast<float*>(record));
}

#else

// Transposes each 4 by 4 block. No word leaves its block, which would be slower.
HWY_INLINE Quad TransposeBlocks(const Quad& q) {
  const FloatTag tag;
  const auto even_ab = hn::InterleaveLower(tag, q.a.raw, q.c.raw);
  const auto odd_ab = hn::InterleaveLower(tag, q.b.raw, q.d.raw);
  const auto even_cd = hn::InterleaveUpper(tag, q.a.raw, q.c.raw);
  const auto odd_cd = hn::InterleaveUpper(tag, q.b.raw, q.d.raw);
  return {Floats(hn::InterleaveLower(tag, even_ab, odd_ab)),
          Floats(hn::InterleaveUpper(tag, even_ab, odd_ab)),
          Floats(hn::InterleaveLower(tag, even_cd, odd_cd)),
          Floats(hn::InterleaveUpper(tag, even_cd, odd_cd))};
}

// The records of `lane`, `lane + 4`, `lane + 8` and so on, side by side.
template <typename Tag>
HWY_INLINE hn::Vec<Tag> LoadEveryFourth(Tag tag, const auto& record_of, uint32_t lane) {
  if constexpr (hn::MaxLanes(Tag()) == 4) {
    return hn::LoadU(tag, WordsOf(record_of(lane)));
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag, LoadEveryFourth(half, record_of, lane + hn::MaxLanes(half)),
                       LoadEveryFourth(half, record_of, lane));
  }
}

template <typename Tag, typename Record>
HWY_INLINE void StoreEveryFourth(Tag tag, hn::Vec<Tag> words, Record* records) {
  if constexpr (hn::MaxLanes(Tag()) == 4) {
    hn::StoreU(words, tag, reinterpret_cast<float*>(records));
  } else {
    const hn::Half<Tag> half;
    StoreEveryFourth(half, hn::LowerHalf(half, words), records);
    StoreEveryFourth(half, hn::UpperHalf(half, words), records + hn::MaxLanes(half));
  }
}

// The record at `record_of(lane)` for each lane. Loads and a transpose are several times as fast as
// four gathers.
HWY_INLINE Quad Transposed(const auto& record_of) {
  const auto load = [&](uint32_t lane)
                        HWY_ATTR { return Floats(LoadEveryFourth(FloatTag(), record_of, lane)); };
  return TransposeBlocks({load(0), load(1), load(2), load(3)});
}

template <typename Record>
HWY_INLINE void StoreQuad(const Quad& q, Record* records) {
  static_assert(sizeof(Record) == 16);
  PrefetchAhead(records);
  const Quad blocks = TransposeBlocks(q);
  StoreEveryFourth(FloatTag(), blocks.a.raw, records);
  StoreEveryFourth(FloatTag(), blocks.b.raw, records + 1);
  StoreEveryFourth(FloatTag(), blocks.c.raw, records + 2);
  StoreEveryFourth(FloatTag(), blocks.d.raw, records + 3);
}

#endif

// kLanes consecutive records.
template <typename Record>
HWY_INLINE Quad LoadQuad(const Record* records) {
  return Transposed([=](uint32_t lane) { return records + lane; });
}

// The records at kLanes offsets, in bytes.
template <typename Record>
HWY_INLINE Quad FetchQuad(const Record* table, const uint32_t* offsets) {
  return Transposed([=](uint32_t lane) {
    return reinterpret_cast<const Record*>(reinterpret_cast<const char*>(table) + offsets[lane]);
  });
}

}  // namespace throng::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
