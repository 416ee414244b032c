#include "rice.h"

#include <bit>
#include <string_view>

namespace throng::client {
namespace {

constexpr int kEscape = 15;
constexpr int kMostLowBits = 24;
constexpr size_t kHeadBits = 24;

// At least 25 bits, from that one on. Those past the end are 0.
uint32_t BitsAt(std::string_view bytes, size_t bit) {
  uint32_t word = 0;
  for (size_t at = bit / 8, shift = 0; at < bytes.size() && shift < 32; ++at, shift += 8)
    word |= uint32_t{static_cast<uint8_t>(bytes[at])} << shift;
  return word >> bit % 8;
}

}  // namespace

std::optional<std::vector<int64_t>> UnpackResiduals(const v1::Steps& steps) {
  std::vector<int64_t> residuals;
  int outliers = 0;
  for (const std::string_view block : steps.blocks()) {
    const size_t low_bits = BitsAt(block, 0) & 0xFF;
    const size_t count = BitsAt(block, 8) & 0xFFFF;
    if (low_bits > kMostLowBits) return std::nullopt;
    size_t unary = kHeadBits + (count * low_bits + 7) / 8 * 8;
    for (size_t i = 0; i < count; ++i) {
      const int high = std::countr_zero(BitsAt(block, unary));
      if (high > kEscape || (high == kEscape && outliers == steps.changes_size()))
        return std::nullopt;
      unary += high + 1;
      const int64_t low = BitsAt(block, kHeadBits + i * low_bits) & ((1U << low_bits) - 1);
      const int64_t number = int64_t{high} << low_bits | low;
      residuals.push_back(high == kEscape ? steps.changes(outliers++)
                                          : number >> 1 ^ -(number & 1));
    }
  }
  if (outliers != steps.changes_size()) return std::nullopt;
  return residuals;
}

}  // namespace throng::client
