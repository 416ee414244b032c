#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace throng::internal {

// The instruction set that one simulation runs its kernels on. Highway's own choice is per process.
struct SimdTarget {
  // Empty means the widest.
  static absl::StatusOr<SimdTarget> Named(std::string_view name);

  std::string name;
  size_t index = 0;  // Into a table made by HWY_EXPORT.
};

}  // namespace throng::internal

#define THRONG_DISPATCH(target, function) HWY_DISPATCH_TABLE(function)[(target).index]
