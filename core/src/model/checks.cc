#include "model/checks.h"

#include <cmath>

#include "absl/strings/str_format.h"

namespace throng::internal {

absl::Status CheckRange(absl::string_view field, float value, float low, float high) {
  if (value >= low && value <= high) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrFormat("%s is %.7g, but must be from %g to %g", field, value, low, high));
}

absl::Status CheckAtMost(absl::string_view field, float value, float high) {
  if (std::isfinite(value) && value <= high) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrFormat("%s is %.7g, but must be finite and at most %g", field, value, high));
}

absl::Status CheckLimits(const Limits& limits) {
  // Rows and slots are signed 32-bit lanes, and a tick can hold several slots for one agent.
  constexpr uint32_t kMostAgents = 1 << 28;
  constexpr uint32_t kMostFlockmates = 1 << 20;
  if (limits.max_flockmates > kMostFlockmates) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "max_flockmates is %d, but must be at most %d", limits.max_flockmates, kMostFlockmates));
  }
  constexpr uint32_t kLeastRouteWork = 1000;
  if (limits.route_work < kLeastRouteWork) {
    return absl::InvalidArgumentError(absl::StrFormat("route_work is %d, but must be at least %d",
                                                      limits.route_work, kLeastRouteWork));
  }
  if (limits.max_agents <= kMostAgents) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrFormat("max_agents is %d, but must be at most %d", limits.max_agents, kMostAgents));
}

absl::Status CheckSpeed(absl::string_view field, float speed) {
  if (speed > 0 && speed <= kMaxSpeed) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrFormat("%s is %.7g, but must be above 0 and at most %g", field, speed, kMaxSpeed));
}

absl::Status CheckHeight(absl::string_view field, std::optional<float> z) {
  return CheckRange(field, z.value_or(0), -kMaxCoordinate, kMaxCoordinate);
}

absl::Status CheckId(uint64_t id) {
  return id != 0 ? absl::OkStatus() : absl::InvalidArgumentError("id is 0, but must be 1 or more");
}

}  // namespace throng::internal
