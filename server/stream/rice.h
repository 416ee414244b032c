#pragma once

#include <cstdint>
#include <span>

#include "throng/v1/frame.pb.h"

namespace throng::server {

inline constexpr size_t kMostBlockResiduals = 2048;
// The most that one can add to a message: its low bits, its high part and a varint.
inline constexpr size_t kResidualBytes = 3 + 2 + 10;

// Adds one of Steps.blocks, and the outliers to Steps.changes.
void AddRiceBlock(std::span<const int64_t> residuals, v1::Steps& out);

}  // namespace throng::server
