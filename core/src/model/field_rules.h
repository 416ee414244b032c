#pragma once

// The rules that the table of agent fields can name. Each has `Check`, whose error names the field
// and its range, and `Clamp`, which gives the value to store.

#include <algorithm>
#include <cstdint>

#include "absl/strings/str_format.h"
#include "base/angle.h"
#include "model/checks.h"
#include "throng/agent.h"

namespace throng::internal {

struct AnyValue {
  static absl::Status Check(const char* /*field*/, const auto& /*value*/) { return {}; }
  static auto Clamp(const auto& value) { return value; }
};

struct WithinMaxSpeed : AnyValue {
  static absl::Status Check(const char* field, Vec2 value) {
    return ValidateVelocity(field, value);
  }
};

template <typename T>
class Between : public AnyValue {
 public:
  Between(T low, T high) : low_(low), high_(high) {}

  absl::Status Check(const char* field, float value) const {
    return CheckRange(field, value, low_, high_);
  }
  absl::Status Check(const char* field, std::integral auto value) const {
    if (value >= low_ && value <= high_) return absl::OkStatus();
    return absl::InvalidArgumentError(
        absl::StrFormat("%s is %d, but must be from %d to %d", field, value, low_, high_));
  }

 private:
  T low_;
  T high_;
};

// A value above `high` is an error, but one below `low` is clamped.
class ClampedBelow {
 public:
  ClampedBelow(float low, float high) : low_(low), high_(high) {}

  absl::Status Check(const char* field, float value) const {
    return CheckAtMost(field, value, high_);
  }
  float Clamp(float value) const { return std::max(low_, value); }

 private:
  float low_;
  float high_;
};

// A limit, which may be infinite.
struct AboveZero : AnyValue {
  static absl::Status Check(const char* field, float value) {
    if (value > 0) return absl::OkStatus();
    return absl::InvalidArgumentError(
        absl::StrFormat("%s is %g, but must be above 0, or infinity for no limit", field, value));
  }
};

struct AnyAngle {
  static absl::Status Check(const char* field, std::optional<float> value) {
    constexpr float kLargest = 1e6F;
    return CheckRange(field, value.value_or(0), -kLargest, kLargest);
  }
  static std::optional<float> Clamp(std::optional<float> value) {
    return value ? std::optional(Wrapped(*value)) : value;
  }
};

// A valid agent, with each field as it is to be stored.
Agent Clamped(Agent agent);

}  // namespace throng::internal
