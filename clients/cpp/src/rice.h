#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "throng/v1/frame.pb.h"

namespace throng::client {

// The residuals in Steps.blocks and Steps.changes. Empty if those are malformed.
std::optional<std::vector<int64_t>> UnpackResiduals(const v1::Steps& steps);

}  // namespace throng::client
