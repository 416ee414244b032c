#pragma once

#include <initializer_list>
#include <optional>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "throng/limits.h"

namespace throng::internal {

// Fails, naming the field and the value, unless `low <= value <= high`. NaN fails.
absl::Status CheckRange(absl::string_view field, float value, float low, float high);

// For values that are clamped at their low end, so that only the high end is an error.
absl::Status CheckAtMost(absl::string_view field, float value, float high);

absl::Status CheckSpeed(absl::string_view field, float speed);

absl::Status CheckHeight(absl::string_view field, std::optional<float> z);
absl::Status CheckId(uint64_t id);

absl::Status CheckLimits(const Limits& limits);

inline absl::Status FirstError(std::initializer_list<absl::Status> checks) {
  for (const absl::Status& check : checks) {
    if (!check.ok()) return check;
  }
  return absl::OkStatus();
}

}  // namespace throng::internal
