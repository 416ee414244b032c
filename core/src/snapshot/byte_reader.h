#pragma once

#include <cmath>
#include <cstring>
#include <string_view>
#include <type_traits>

namespace throng::internal {

// Once anything is wrong it yields zeros, so that callers need check only where it matters.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes = {}) : rest_(bytes) {}

  std::string_view Bytes(uint64_t count) {
    Expect(count <= rest_.size());
    const std::string_view bytes = rest_.substr(0, ok_ ? count : 0);
    rest_.remove_prefix(bytes.size());
    return bytes;
  }

  // A float must be finite.
  template <typename T>
  T Fixed() {
    T value{};
    const std::string_view bytes = Bytes(sizeof(T));
    if (ok_) std::memcpy(&value, bytes.data(), sizeof(T));
    if constexpr (std::is_floating_point_v<T>) Expect(std::isfinite(value));
    return value;
  }

  // Seven bits to a byte, lowest first, with the high bit set on all but the last.
  uint64_t Varint() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const auto byte = Fixed<uint8_t>();
      value |= uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return value;
    }
    Expect(false);
    return 0;
  }

  // A count of items that follow, which cannot be more than the bytes left.
  size_t Bounded(uint64_t count) {
    Expect(count <= rest_.size());
    return ok_ ? count : 0;
  }

  void Expect(bool condition) { ok_ = ok_ && condition; }
  bool ok() const { return ok_; }
  bool done() const { return ok_ && rest_.empty(); }
  std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
  bool ok_ = true;
};

}  // namespace throng::internal
