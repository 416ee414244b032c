// Golomb-Rice coding, with one parameter for each block and an escape for outliers. The low bits
// and the unary parts are kept apart, so that a decoder in NumPy can take each as one array.

#include "stream/rice.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <string_view>

namespace throng::server {
namespace {

constexpr uint64_t kEscape = 15;
// A decoder can then take them from four bytes, wherever they start.
constexpr int kMostLowBits = 24;

uint64_t ZigZag(int64_t value) {
  return static_cast<uint64_t>(value) << 1 ^ static_cast<uint64_t>(value >> 63);
}

// std::bit_width branches on whether a number is 0, which for a residual is a toss-up.
int WidthOf(uint64_t number) {
  static constexpr auto kSmall = [] {
    std::array<uint8_t, 256> widths{};
    for (size_t i = 0; i < widths.size(); ++i) widths[i] = std::bit_width(i);
    return widths;
  }();
  return number < kSmall.size() ? kSmall[number] : static_cast<int>(std::bit_width(number));
}

// Goes by a histogram of bit widths, taking each number to be a little under the middle of its bin.
int BestLowBits(std::span<const uint64_t> numbers) {
  std::array<uint32_t, 65> counts{};
  uint64_t any = 0;
  for (const uint64_t number : numbers) {
    ++counts[WidthOf(number)];
    any |= number;
  }
  const int widest = WidthOf(any);
  const auto bits_with = [&](int low_bits) {
    size_t bits = numbers.size() * low_bits;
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

// Stores a whole word for each write and moves on by the bytes that are full, so it has no branch.
class BitWriter {
 public:
  // For a block's head and low bits, or for its high parts.
  using Buffer = std::array<char, (1 + kMostBlockResiduals) * kMostLowBits / 8 + sizeof(uint64_t)>;

  explicit BitWriter(Buffer& buffer) : begin_(buffer.data()), next_(begin_) {}

  void Write(uint64_t value, unsigned bits) {
    static_assert(std::endian::native == std::endian::little);
    pending_ |= value << count_;
    count_ += bits;
    std::memcpy(next_, &pending_, sizeof(pending_));
    next_ += count_ / 8;
    pending_ >>= count_ / 8 * 8;
    count_ %= 8;
  }

  // `code(number)` is at most 24 bits, and their count. Two fit in one write, which halves the
  // chain of shifts that each must wait for.
  template <typename Code>
  void WriteAll(std::span<const uint64_t> numbers, Code code) {
    for (; numbers.size() >= 2; numbers = numbers.subspan(2)) {
      const auto [first, first_bits] = code(numbers[0]);
      const auto [second, second_bits] = code(numbers[1]);
      Write(first | second << first_bits, first_bits + second_bits);
    }
    if (!numbers.empty()) Write(code(numbers[0]).first, code(numbers[0]).second);
  }

  std::string_view bytes() const { return {begin_, next_ + (count_ > 0)}; }

 private:
  char* const begin_;
  char* next_;
  uint64_t pending_ = 0;
  unsigned count_ = 0;
};

}  // namespace

void AddRiceBlock(std::span<const int64_t> residuals, v1::Steps& out) {
  std::array<uint64_t, kMostBlockResiduals> all_numbers;
  const std::span numbers = std::span(all_numbers).first(residuals.size());
  std::ranges::transform(residuals, numbers.begin(), [](int64_t value) { return ZigZag(value); });
  const int low_bits = BestLowBits(numbers);

  BitWriter::Buffer low_buffer;
  BitWriter lows(low_buffer);
  lows.Write(low_bits, 8);
  lows.Write(numbers.size(), 16);
  lows.WriteAll(numbers, [low_bits](uint64_t number) {
    return std::pair(number & ((uint64_t{1} << low_bits) - 1), low_bits);
  });

  BitWriter::Buffer high_buffer;
  BitWriter highs(high_buffer);
  highs.WriteAll(numbers, [low_bits](uint64_t number) {
    const uint64_t high = std::min(number >> low_bits, kEscape);
    return std::pair(uint64_t{1} << high, high + 1);
  });
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (numbers[i] >= kEscape << low_bits) out.add_changes(residuals[i]);
  }
  std::string& block = *out.add_blocks();
  block.reserve(lows.bytes().size() + highs.bytes().size());
  block.append(lows.bytes()).append(highs.bytes());
}

}  // namespace throng::server
