// Golomb-Rice coding, with one parameter for each block and an escape for outliers. The low bits
// and the unary parts are kept apart, so that a decoder in NumPy can take each as one array.

#include "stream/rice.h"

#include <algorithm>
#include <array>
#include <bit>

namespace throng::server {
namespace {

constexpr uint64_t kEscape = 15;
// A decoder can then take them from four bytes, wherever they start.
constexpr int kMostLowBits = 24;

uint64_t ZigZag(int64_t value) {
  return static_cast<uint64_t>(value) << 1 ^ static_cast<uint64_t>(value >> 63);
}

// Goes by a histogram of bit widths, taking each number to be a little under the middle of its bin.
int BestLowBits(std::span<const int64_t> residuals) {
  std::array<size_t, 65> counts{};
  int widest = 0;
  for (const int64_t residual : residuals) {
    const int width = static_cast<int>(std::bit_width(ZigZag(residual)));
    ++counts[width];
    widest = std::max(widest, width);
  }
  const auto bits_with = [&](int low_bits) {
    size_t bits = residuals.size() * low_bits;
    for (int width = low_bits + 1; width <= widest; ++width) {
      constexpr std::array<size_t, 4> kHighParts = {1, 2, 5, 10};
      const size_t over = width - low_bits - 1;
      bits += counts[width] *
              (over < kHighParts.size() ? kHighParts[over] : kEscape + 8 * ((width + 6) / 7));
    }
    return bits;
  };
  std::pair best(bits_with(0), 0);
  for (int low_bits = 1; low_bits <= std::min(widest, kMostLowBits); ++low_bits)
    best = std::min(best, {bits_with(low_bits), low_bits});
  return best.second;
}

class BitWriter {
 public:
  explicit BitWriter(std::string& bytes) : bytes_(bytes) {}

  void Write(uint64_t value, int bits) {
    pending_ |= value << count_;
    for (count_ += bits; count_ >= 8; count_ -= 8, pending_ >>= 8)
      bytes_.push_back(static_cast<char>(pending_));
  }

  void FillByte() { Write(0, (8 - count_) % 8); }

 private:
  std::string& bytes_;
  uint64_t pending_ = 0;
  int count_ = 0;
};

}  // namespace

void AddRiceBlock(std::span<const int64_t> residuals, v1::Steps& out) {
  const int low_bits = BestLowBits(residuals);
  std::string& block = *out.add_blocks();
  block.reserve(residuals.size() * (low_bits + 4) / 8);
  BitWriter writer(block);
  writer.Write(low_bits, 8);
  writer.Write(residuals.size(), 16);
  for (const int64_t residual : residuals)
    writer.Write(ZigZag(residual) & ((uint64_t{1} << low_bits) - 1), low_bits);
  writer.FillByte();
  for (const int64_t residual : residuals) {
    const uint64_t high = std::min(ZigZag(residual) >> low_bits, kEscape);
    writer.Write(uint64_t{1} << high, static_cast<int>(high) + 1);
    if (high == kEscape) out.add_changes(residual);
  }
  writer.FillByte();
}

}  // namespace throng::server
