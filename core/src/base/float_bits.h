#pragma once

#include <cstdint>
#include <limits>

namespace throng::internal {

// The bits of a float below its exponent. Adding 1 above them doubles a positive float.
inline constexpr int kMantissaBits = std::numeric_limits<float>::digits - 1;
inline constexpr uint32_t kExponentMask = 0xFFU << kMantissaBits;

}  // namespace throng::internal
