#pragma once

#include <algorithm>
#include <cstdint>

#include "absl/status/status.h"
#include "absl/strings/str_format.h"
#include "system/clock.h"

namespace throng::server {

// Lets through so many requests a second, and up to a second's worth at once.
class RateLimit {
 public:
  RateLimit(const char* name, uint32_t per_second) : name_(name), per_second_(per_second) {}

  absl::Status Take(Time now) {
    const Time paid_until =
        std::max(paid_until_, now) + Duration(std::chrono::seconds(1)) / per_second_;
    if (paid_until > now + std::chrono::seconds(1)) {
      return absl::ResourceExhaustedError(
          absl::StrFormat("requests are coming too fast: %s is %d", name_, per_second_));
    }
    paid_until_ = paid_until;
    return absl::OkStatus();
  }

  // A new one would behave the same.
  bool idle(Time now) const { return paid_until_ <= now; }

 private:
  const char* name_;
  uint32_t per_second_;
  Time paid_until_ = Time::min();
};

}  // namespace throng::server
