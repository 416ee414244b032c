// The 16-byte records of the agent table, transposed so that each field is a vector.

#if defined(THRONG_SIMD_RECORDS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef THRONG_SIMD_RECORDS_INL_H_
#undef THRONG_SIMD_RECORDS_INL_H_
#else
#define THRONG_SIMD_RECORDS_INL_H_
#endif

#include "simd/wide-inl.h"
#include "state/agent_table.h"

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

// A kernel goes through more arrays, more slowly, than the processor's own prefetcher follows.
// A vector of agents has `count` elements of the array.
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

// kLanes records in a row.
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
HWY_INLINE Quad FetchQuad(const Record* table, const Row* rows) {
  return LoadQuad(table + *rows);
}

#else

// The records at rows[0], rows[4], rows[8] and so on, side by side.
template <typename Tag, typename Record>
HWY_INLINE hn::Vec<Tag> EveryFourth(Tag tag, const Record* table, const Row* rows) {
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
HWY_INLINE Quad FetchQuad(const Record* table, const Row* rows) {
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

struct Bodies {
  Vec2s position;
  Floats radius;
  Floats mass;
};

struct Motions {
  HWY_INLINE Mask Has(uint32_t flags) const { return HasAny(traits, flags); }
  HWY_INLINE Ints priority() const { return ShiftRight<Motion::kPriorityShift>(traits); }

  Vec2s velocity;
  Ints slot;
  Ints traits;
};

struct Drives {
  Vec2s desired_velocity;
  Floats avoidance_weight;
  Floats correction_velocity_weight;
};

struct Filters {
  // Through each other.
  HWY_INLINE Mask Passes(uint32_t other_layer, uint32_t other_mask) const {
    return ((collision_mask & other_layer) == 0) | ((layer & other_mask) == 0);
  }
  HWY_INLINE Mask CollidesWith(uint32_t other_layer, uint32_t other_mask) const {
    return ~Passes(other_layer, other_mask);
  }

  Ints layer;
  Ints collision_mask;
  Ints contact_event_mask;
  Floats maximum_correction_speed;
};

struct Touches {
  Vec2s combined_normal;
  Floats forward_penetration;
  Ints tally;
};

struct Holds {
  Vec2s normal;
  Floats allowed_normal_speed;
  Ints partner;
};

struct Trails {
  Vec2s moved_position;
  Floats wall_side;
  Ints partners;
};

struct Goals {
  HWY_INLINE Mask Has(uint32_t flags) const { return HasAny(state, flags); }

  Vec2s target;
  Floats speed;
  Ints state;
};

struct Progresses {
  Ints order;
  Floats nearest;
  Floats stalled_seconds;
  Floats queued_seconds;
};

// The pointer only picks the overload.
HWY_INLINE Goals Name(const Goal*, const Quad& q) { return {{q.a, q.b}, q.c, BitsOf(q.d)}; }
HWY_INLINE Progresses Name(const Progress*, const Quad& q) { return {BitsOf(q.a), q.b, q.c, q.d}; }
HWY_INLINE Bodies Name(const Body*, const Quad& q) { return {{q.a, q.b}, q.c, q.d}; }
HWY_INLINE Motions Name(const Motion*, const Quad& q) {
  return {{q.a, q.b}, BitsOf(q.c), BitsOf(q.d)};
}
HWY_INLINE Drives Name(const Drive*, const Quad& q) { return {{q.a, q.b}, q.c, q.d}; }
HWY_INLINE Filters Name(const Filter*, const Quad& q) {
  return {BitsOf(q.a), BitsOf(q.b), BitsOf(q.c), q.d};
}
HWY_INLINE Touches Name(const Touch*, const Quad& q) { return {{q.a, q.b}, q.c, BitsOf(q.d)}; }
HWY_INLINE Holds Name(const Hold*, const Quad& q) { return {{q.a, q.b}, q.c, BitsOf(q.d)}; }
HWY_INLINE Trails Name(const Trail*, const Quad& q) { return {{q.a, q.b}, q.c, BitsOf(q.d)}; }

// The agents from `records` on.
template <typename Record>
HWY_INLINE auto LoadRecords(const Record* records) {
  PrefetchAhead(records);
  return Name(records, LoadQuad(records));
}

// The agent that each lane's row names.
template <typename Record>
HWY_INLINE auto FetchRecords(const Record* table, const Row* rows) {
  return Name(table, FetchQuad(table, rows));
}

HWY_INLINE void Store(const Goals& v, Goal* to) {
  StoreQuad({v.target.x, v.target.y, v.speed, FromBits(v.state)}, to);
}
HWY_INLINE void Store(const Progresses& v, Progress* to) {
  StoreQuad({FromBits(v.order), v.nearest, v.stalled_seconds, v.queued_seconds}, to);
}
HWY_INLINE void Store(const Drives& v, Drive* to) {
  StoreQuad({v.desired_velocity.x, v.desired_velocity.y, v.avoidance_weight,
             v.correction_velocity_weight},
            to);
}
HWY_INLINE void Store(const Bodies& v, Body* to) {
  StoreQuad({v.position.x, v.position.y, v.radius, v.mass}, to);
}
HWY_INLINE void Store(const Motions& v, Motion* to) {
  StoreQuad({v.velocity.x, v.velocity.y, FromBits(v.slot), FromBits(v.traits)}, to);
}
HWY_INLINE void Store(const Touches& v, Touch* to) {
  StoreQuad({v.combined_normal.x, v.combined_normal.y, v.forward_penetration, FromBits(v.tally)},
            to);
}
HWY_INLINE void Store(const Holds& v, Hold* to) {
  StoreQuad({v.normal.x, v.normal.y, v.allowed_normal_speed, FromBits(v.partner)}, to);
}
HWY_INLINE void Store(const Trails& v, Trail* to) {
  StoreQuad({v.moved_position.x, v.moved_position.y, v.wall_side, FromBits(v.partners)}, to);
}

}  // namespace throng::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
