#pragma once

// Proxies that read and assign a value which is packed into a 32-bit word, as if it were a member.
// `Word` may be const.

#include <cmath>
#include <cstdint>
#include <optional>

namespace throng::internal {

template <typename Word>
class Flag {
 public:
  Flag(Word& word, uint32_t bit) : word_(word), bit_(bit) {}

  operator bool() const { return (word_ & bit_) != 0; }
  void operator=(bool value) const { word_ = value ? word_ | bit_ : word_ & ~bit_; }

 private:
  Word& word_;
  uint32_t bit_;
};

// A signed number in the bits from `shift` up.
template <typename Word>
class SignedBits {
 public:
  SignedBits(Word& word, int shift) : word_(word), shift_(shift) {}

  operator int32_t() const { return static_cast<int32_t>(word_) >> shift_; }
  void operator=(int32_t value) const {
    word_ = (word_ & ((1U << shift_) - 1)) | static_cast<uint32_t>(value) << shift_;
  }

 private:
  Word& word_;
  int shift_;
};

// An optional float.
template <typename Word>
class NanIfEmpty {
 public:
  explicit NanIfEmpty(Word& word) : word_(word) {}
  operator std::optional<float>() const {
    return std::isnan(word_) ? std::nullopt : std::optional(word_);
  }
  void operator=(std::optional<float> value) const { word_ = value.value_or(NAN); }

 private:
  Word& word_;
};

}  // namespace throng::internal
