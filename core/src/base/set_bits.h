#pragma once

#include <bit>
#include <cstdint>
#include <iterator>

namespace throng::internal {

// The positions of the bits that are set in a word, lowest first, for a range-based loop.
class SetBits {
 public:
  explicit SetBits(uint64_t bits) : bits_(bits) {}

  SetBits begin() const { return *this; }
  static std::default_sentinel_t end() { return {}; }

  uint32_t operator*() const { return std::countr_zero(bits_); }
  void operator++() { bits_ &= bits_ - 1; }
  bool operator==(std::default_sentinel_t /*end*/) const { return bits_ == 0; }

 private:
  uint64_t bits_;
};

}  // namespace throng::internal
