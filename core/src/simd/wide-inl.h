// Numbers and vectors with one agent in each lane, so that a kernel reads as geometry.
//
// Results must be the same bits at every width. So this offers only exactly rounded operations and
// nothing that combines lanes into a value. `Any` may decide whether to skip work, but only work
// that would have left every lane as it was: change a lane with Select. Adding zero turns -0 into
// 0, so it serves only for a sum that starts at 0.
//
// Like a float, these types start uninitialised unless given `{}`. A constructor that the compiler
// writes is not built for the target, so it must call nothing that is.

#if defined(THRONG_SIMD_WIDE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef THRONG_SIMD_WIDE_INL_H_
#undef THRONG_SIMD_WIDE_INL_H_
#else
#define THRONG_SIMD_WIDE_INL_H_
#endif

#include <array>
#include <bit>
#include <concepts>
#include <cstdint>
#include <type_traits>

#include "base/set_bits.h"
#include "hwy/highway.h"
#include "throng/vec2.h"

HWY_BEFORE_NAMESPACE();
namespace throng::internal::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::CappedTag<float, 16>;
using IntTag = hn::RebindToSigned<FloatTag>;
inline constexpr uint32_t kLanes = hn::MaxLanes(FloatTag());

// One of Highway's vectors or masks, such that `{}` makes it zero.
template <typename Lanes>
struct Register {
#if HWY_ARCH_X86
  Lanes raw;
#else
  // On NEON they have a constructor, which leaves them uninitialised.
  Lanes raw = std::bit_cast<Lanes>(std::array<char, sizeof(Lanes)>{});
#endif
};

// ---- Masks ----

// Of integers, since the compiler then sees through its logic, and folds `a & ~b` and constants.
using Mask = Register<hn::Mask<IntTag>>;

HWY_INLINE Mask MaskOf(hn::Mask<FloatTag> mask) { return {hn::RebindMask(IntTag(), mask)}; }
HWY_INLINE hn::Mask<FloatTag> ForFloats(Mask mask) { return hn::RebindMask(FloatTag(), mask.raw); }

HWY_INLINE Mask operator&(Mask a, Mask b) { return {hn::And(a.raw, b.raw)}; }
HWY_INLINE Mask operator|(Mask a, Mask b) { return {hn::Or(a.raw, b.raw)}; }
HWY_INLINE Mask operator~(Mask a) { return {hn::Not(a.raw)}; }
HWY_INLINE bool Any(Mask mask) { return !hn::AllFalse(FloatTag(), ForFloats(mask)); }
HWY_INLINE Mask FirstLanes(uint32_t count) {
  return {hn::FirstN(IntTag(), HWY_MIN(count, kLanes))};
}

// Lane 0 is bit 0.
HWY_INLINE uint32_t Bits(Mask mask) {
  uint8_t bytes[8] = {};
  hn::StoreMaskBits(FloatTag(), ForFloats(mask), bytes);
  return kLanes > 8 ? bytes[0] | uint32_t{bytes[1]} << 8 : bytes[0];
}

// ---- Floats ----

struct Floats : Register<hn::Vec<FloatTag>> {
  Floats() = default;
  HWY_INLINE Floats(float value) : Register{hn::Set(FloatTag(), value)} {}
  HWY_INLINE explicit Floats(hn::Vec<FloatTag> lanes) : Register{lanes} {}
};

HWY_INLINE Floats Load(const float* from) { return Floats(hn::LoadU(FloatTag(), from)); }
HWY_INLINE void Store(Floats value, float* to) { hn::StoreU(value.raw, FloatTag(), to); }

HWY_INLINE Floats operator+(Floats a, Floats b) { return Floats(a.raw + b.raw); }
HWY_INLINE Floats operator-(Floats a, Floats b) { return Floats(a.raw - b.raw); }
HWY_INLINE Floats operator*(Floats a, Floats b) { return Floats(a.raw * b.raw); }
HWY_INLINE Floats operator/(Floats a, Floats b) { return Floats(a.raw / b.raw); }
HWY_INLINE Floats operator-(Floats a) { return Floats(hn::Neg(a.raw)); }
HWY_INLINE Mask operator<(Floats a, Floats b) { return MaskOf(a.raw < b.raw); }
HWY_INLINE Mask operator>(Floats a, Floats b) { return MaskOf(a.raw > b.raw); }
HWY_INLINE Mask operator<=(Floats a, Floats b) { return MaskOf(a.raw <= b.raw); }
HWY_INLINE Mask operator>=(Floats a, Floats b) { return MaskOf(a.raw >= b.raw); }
HWY_INLINE Mask operator==(Floats a, Floats b) { return MaskOf(a.raw == b.raw); }

HWY_INLINE Floats Select(Mask mask, Floats yes, Floats no) {
  return Floats(hn::IfThenElse(ForFloats(mask), yes.raw, no.raw));
}

// `value` where the mask is set, else 0.
HWY_INLINE Floats OrZero(Mask mask, Floats value) {
  return Floats(hn::IfThenElseZero(ForFloats(mask), value.raw));
}

HWY_INLINE Floats NegateWhere(Mask mask, Floats value) {
  return Floats(hn::Xor(value.raw, hn::IfThenElseZero(ForFloats(mask), hn::SignBit(FloatTag()))));
}

// Processors disagree on the smaller of +0 and -0. These spell out what x86 does.
#if HWY_ARCH_X86 && HWY_TARGET != HWY_SCALAR
HWY_INLINE Floats Min(Floats a, Floats b) { return Floats(hn::Min(a.raw, b.raw)); }
HWY_INLINE Floats Max(Floats a, Floats b) { return Floats(hn::Max(a.raw, b.raw)); }
#else
HWY_INLINE Floats Min(Floats a, Floats b) { return Select(a < b, a, b); }
HWY_INLINE Floats Max(Floats a, Floats b) { return Select(a > b, a, b); }
#endif

HWY_INLINE Floats Clamp(Floats value, Floats low, Floats high) {
  return Min(Max(value, low), high);
}
HWY_INLINE Floats Saturate(Floats value) { return Clamp(value, 0, 1); }
HWY_INLINE Floats Sqrt(Floats value) { return Floats(hn::Sqrt(value.raw)); }
HWY_INLINE Floats Square(Floats value) { return value * value; }

// Not Highway's Abs, which keeps -0 on the scalar target.
HWY_INLINE Floats Abs(Floats value) {
  return Floats(hn::AndNot(hn::SignBit(FloatTag()), value.raw));
}

// These combine lanes, so they may only bound a search, never enter a result.
HWY_INLINE Floats Least(Floats value) { return Floats(hn::MinOfLanes(FloatTag(), value.raw)); }
HWY_INLINE Floats Greatest(Floats value) { return Floats(hn::MaxOfLanes(FloatTag(), value.raw)); }
HWY_INLINE float LeastLane(Floats value) { return hn::GetLane(Least(value).raw); }
HWY_INLINE float GreatestLane(Floats value) { return hn::GetLane(Greatest(value).raw); }

// Far below any length or speed that matters, with a square that is still a normal float.
inline constexpr float kTiny = 1e-15F;
// Far above them, with room to multiply.
inline constexpr float kHuge = 1e15F;

// For a divisor that is never negative, and may be 0.
HWY_INLINE Floats Inverse(Floats value) { return 1 / Max(value, kTiny); }

// ---- 32-bit integers ----

struct Ints : Register<hn::Vec<IntTag>> {
  Ints() = default;
  template <std::integral T>
  HWY_INLINE Ints(T value) : Register{hn::Set(IntTag(), static_cast<int32_t>(value))} {}
  HWY_INLINE explicit Ints(hn::Vec<IntTag> lanes) : Register{lanes} {}
};

HWY_INLINE Ints Load(const int32_t* from) { return Ints(hn::LoadU(IntTag(), from)); }
HWY_INLINE Ints Load(const uint32_t* from) { return Load(reinterpret_cast<const int32_t*>(from)); }
HWY_INLINE void Store(Ints value, int32_t* to) { hn::StoreU(value.raw, IntTag(), to); }
HWY_INLINE void Store(Ints value, uint32_t* to) { Store(value, reinterpret_cast<int32_t*>(to)); }
HWY_INLINE Ints CountFrom(uint32_t first) { return Ints(hn::Iota(IntTag(), 0) + Ints(first).raw); }
HWY_INLINE int32_t FirstLane(Ints value) { return hn::GetLane(value.raw); }

HWY_INLINE Ints operator+(Ints a, Ints b) { return Ints(a.raw + b.raw); }
HWY_INLINE Ints operator-(Ints a, Ints b) { return Ints(a.raw - b.raw); }
HWY_INLINE Ints operator&(Ints a, Ints b) { return Ints(hn::And(a.raw, b.raw)); }
HWY_INLINE Ints operator|(Ints a, Ints b) { return Ints(hn::Or(a.raw, b.raw)); }
HWY_INLINE Mask operator==(Ints a, Ints b) { return {a.raw == b.raw}; }
HWY_INLINE Mask operator!=(Ints a, Ints b) { return {a.raw != b.raw}; }
HWY_INLINE Mask operator<(Ints a, Ints b) { return {a.raw < b.raw}; }
HWY_INLINE Mask operator>(Ints a, Ints b) { return b < a; }
HWY_INLINE Ints Min(Ints a, Ints b) { return Ints(hn::Min(a.raw, b.raw)); }
HWY_INLINE Ints Max(Ints a, Ints b) { return Ints(hn::Max(a.raw, b.raw)); }

using WordTag = hn::RebindToUnsigned<IntTag>;
HWY_INLINE hn::Vec<WordTag> WordsOf(Ints value) { return hn::BitCast(WordTag(), value.raw); }
HWY_INLINE Ints UnsignedMin(Ints a, Ints b) {
  return Ints(hn::BitCast(IntTag(), hn::Min(WordsOf(a), WordsOf(b))));
}
HWY_INLINE Ints UnsignedMax(Ints a, Ints b) {
  return Ints(hn::BitCast(IntTag(), hn::Max(WordsOf(a), WordsOf(b))));
}

HWY_INLINE Mask HasAny(Ints value, Ints bits) { return (value & bits) != 0; }

template <int kBits>
HWY_INLINE Ints ShiftLeft(Ints value) {
  return Ints(hn::ShiftLeft<kBits>(value.raw));
}

// Keeps the sign.
template <int kBits>
HWY_INLINE Ints ShiftRight(Ints value) {
  return Ints(hn::ShiftRight<kBits>(value.raw));
}

HWY_INLINE Ints Select(Mask mask, Ints yes, Ints no) {
  return Ints(hn::IfThenElse(mask.raw, yes.raw, no.raw));
}

// `value` where the mask is set, else 0.
HWY_INLINE Ints Where(Mask mask, Ints value) {
  return Ints(hn::IfThenElseZero(mask.raw, value.raw));
}
HWY_INLINE Ints AllOnesWhere(Mask mask) { return Ints(hn::VecFromMask(IntTag(), mask.raw)); }

HWY_INLINE Ints BitsOf(Floats value) { return Ints(hn::BitCast(IntTag(), value.raw)); }
HWY_INLINE Floats FromBits(Ints bits) { return Floats(hn::BitCast(FloatTag(), bits.raw)); }
HWY_INLINE Floats ToFloats(Ints value) { return Floats(hn::ConvertTo(FloatTag(), value.raw)); }

// Rounds down. Processors disagree on what is out of range, so `limit` must fit.
HWY_INLINE Ints Floor(Floats value, int32_t limit) {
  value = Clamp(value, -static_cast<float>(limit), static_cast<float>(limit));
  const Ints whole(hn::ConvertTo(IntTag(), value.raw));
  return whole - Where(ToFloats(whole) > value, 1);
}

// ---- 2D vectors ----

struct Vec2s {
  Vec2s() = default;
  HWY_INLINE Vec2s(Vec2 all) : x(all.x), y(all.y) {}
  HWY_INLINE Vec2s(Floats xs, Floats ys) : x(xs), y(ys) {}

  Floats x;
  Floats y;
};

HWY_INLINE Vec2s operator+(Vec2s a, Vec2s b) { return {a.x + b.x, a.y + b.y}; }
HWY_INLINE Vec2s operator-(Vec2s a, Vec2s b) { return {a.x - b.x, a.y - b.y}; }
HWY_INLINE Vec2s operator-(Vec2s v) { return {-v.x, -v.y}; }
HWY_INLINE Vec2s operator*(Vec2s v, Floats scale) { return {v.x * scale, v.y * scale}; }
HWY_INLINE Mask operator==(Vec2s a, Vec2s b) { return (a.x == b.x) & (a.y == b.y); }
HWY_INLINE Floats Dot(Vec2s a, Vec2s b) { return a.x * b.x + a.y * b.y; }
HWY_INLINE Floats Cross(Vec2s a, Vec2s b) { return a.x * b.y - a.y * b.x; }
HWY_INLINE Vec2s Left(Vec2s v) { return {-v.y, v.x}; }
HWY_INLINE Floats LengthSquared(Vec2s v) { return Dot(v, v); }
HWY_INLINE Floats Length(Vec2s v) { return Sqrt(Dot(v, v)); }

// The spacing of floats near `point`, twice over.
HWY_INLINE Floats Resolution(Vec2s point) { return (Abs(point.x) + Abs(point.y)) * 0x1p-22F; }

// Zero stays zero.
HWY_INLINE Vec2s Normalized(Vec2s v) { return v * Inverse(Length(v)); }

HWY_INLINE Vec2s Select(Mask mask, Vec2s yes, Vec2s no) {
  return {Select(mask, yes.x, no.x), Select(mask, yes.y, no.y)};
}

HWY_INLINE Vec2s OrZero(Mask mask, Vec2s v) { return {OrZero(mask, v.x), OrZero(mask, v.y)}; }

HWY_INLINE Vec2s ClampLength(Vec2s v, Floats limit) {
  const Floats squared = LengthSquared(v);
  return Select(squared > Square(limit), v * (limit / Max(Sqrt(squared), kTiny)), v);
}

// `target = value` in the lanes of `mask`.
template <typename T>
HWY_INLINE void Set(Mask mask, T& target, const std::type_identity_t<T>& value) {
  target = Select(mask, value, target);
}

HWY_INLINE void Set(Mask mask, Mask& target, Mask value) {
  target = (mask & value) | (~mask & target);
}

// ---- Single lanes, for the rare work that is not worth vectorising ----

struct LaneArray {
  HWY_INLINE explicit LaneArray(Vec2s v) {
    Store(v.x, x);
    Store(v.y, y);
  }

  HWY_INLINE Vec2 Get(int lane) const { return {x[lane], y[lane]}; }
  HWY_INLINE void Put(int lane, Vec2 v) {
    x[lane] = v.x;
    y[lane] = v.y;
  }
  HWY_INLINE Vec2s All() const { return {Load(x), Load(y)}; }

  float x[kLanes];
  float y[kLanes];
};

}  // namespace throng::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
