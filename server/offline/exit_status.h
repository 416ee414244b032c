#pragma once

#include "absl/status/status.h"
#include "absl/strings/str_format.h"

namespace throng::server {

inline constexpr int kExitFailure = 1;
inline constexpr int kExitBadInput = 2;
// A replay got to the end, but another simulation version made some of it.
inline constexpr int kExitUnchecked = 3;

inline void Warn(absl::string_view message) {
  absl::FPrintF(stderr, "throng: warning: %s\n", message);
}

inline int Fail(int exit_status, const absl::Status& status) {
  absl::FPrintF(stderr, "throng: %s\n", status.message());
  return exit_status;
}

}  // namespace throng::server
