#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace throng::server {

// The sites whose pages may open a WebSocket. A browser lets any page connect to any address, even
// on loopback, and only says which site is asking.
class AllowedOrigins {
 public:
  // Each is SCHEME://HOST, with :PORT or with :* for any port, or else * for all.
  static absl::StatusOr<AllowedOrigins> Parse(const std::vector<std::string>& patterns);

  // A program other than a browser sends no origin, and passes.
  absl::Status Check(std::string_view origin) const;

 private:
  std::vector<std::string> patterns_;
};

}  // namespace throng::server
