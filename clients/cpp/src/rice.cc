#include "rice.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>
#include <string_view>

namespace throng::client {
namespace {

constexpr size_t kEscape = 15;
constexpr size_t kMostLowBits = 24;
constexpr size_t kHeadBits = 24;

// At least 57 bits, from that one on. Those past the end are 0.
uint64_t BitsAt(std::string_view bytes, size_t bit) {
  uint64_t word = 0;
  const size_t first = bit / 8;
  if (std::endian::native == std::endian::little && first + sizeof(word) <= bytes.size()) {
    std::memcpy(&word, &bytes[first], sizeof(word));
  } else {
    for (size_t at = first; at < std::min(bytes.size(), first + sizeof(word)); ++at)
      word |= uint64_t{static_cast<uint8_t>(bytes[at])} << 8 * (at - first);
  }
  return word >> bit % 8;
}

// It takes its outliers from the front of that list. False if either runs out.
bool UnpackBlock(std::string_view block, size_t low_bits, std::span<const int64_t>& outliers,
                 std::span<int64_t> residuals) {
  const uint64_t low_mask = (uint64_t{1} << low_bits) - 1;
  size_t low_at = kHeadBits;
  size_t high_at = kHeadBits + (residuals.size() * low_bits + 7) / 8 * 8;
  // Each 1 ends a high part, so it goes through the 1 bits of one word after another.
  size_t word_at = high_at;
  uint64_t word = BitsAt(block, word_at);
  for (int64_t& residual : residuals) {
    if (word == 0) word = BitsAt(block, word_at += 64);
    const size_t end = word_at + std::countr_zero(word);
    word &= word - 1;
    const size_t high = end - high_at;
    const auto number = static_cast<int64_t>(high << low_bits | (BitsAt(block, low_at) & low_mask));
    residual = number >> 1 ^ -(number & 1);
    high_at = end + 1;
    low_at += low_bits;
    if (high < kEscape) continue;
    if (high > kEscape || outliers.empty()) return false;
    residual = outliers.front();
    outliers = outliers.subspan(1);
  }
  return true;
}

}  // namespace

std::optional<std::vector<int64_t>> UnpackResiduals(const v1::Steps& steps) {
  std::vector<int64_t> residuals;
  std::span<const int64_t> outliers(steps.changes().data(), steps.changes_size());
  for (const std::string_view block : steps.blocks()) {
    const size_t low_bits = BitsAt(block, 0) & 0xFF;
    const size_t count = BitsAt(block, 8) & 0xFFFF;
    residuals.resize(residuals.size() + count);
    if (low_bits > kMostLowBits ||
        !UnpackBlock(block, low_bits, outliers, std::span(residuals).last(count)))
      return std::nullopt;
  }
  if (!outliers.empty()) return std::nullopt;
  return residuals;
}

}  // namespace throng::client
