#include "access/origins.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "throng/proto/errors.h"

namespace throng::server {
namespace {

absl::string_view WithoutPort(absl::string_view origin) {
  const size_t colon = origin.rfind(':');
  const absl::string_view port = origin.substr(colon + 1);
  const bool has_port = colon != absl::string_view::npos && !port.empty() &&
                        std::all_of(port.begin(), port.end(), absl::ascii_isdigit);
  return has_port ? origin.substr(0, colon) : origin;
}

// As a browser writes it: in lower case, and without the scheme's own port.
std::string Normalized(const std::string& origin) {
  const std::string lower = absl::AsciiStrToLower(origin);
  if (lower.starts_with("http://")) return std::string(absl::StripSuffix(lower, ":80"));
  return lower.starts_with("https://") ? std::string(absl::StripSuffix(lower, ":443")) : lower;
}

bool IsOrigin(absl::string_view text) {
  const size_t scheme = text.find("://");
  if (scheme == absl::string_view::npos || scheme == 0) return false;
  const absl::string_view host = WithoutPort(text.substr(scheme + 3));
  const absl::string_view marks = absl::StartsWith(host, "[") ? "[]:." : "-_.";
  return !host.empty() && std::all_of(host.begin(), host.end(), [&](char letter) {
    return absl::ascii_isalnum(letter) || absl::StrContains(marks, letter);
  });
}

}  // namespace

absl::StatusOr<AllowedOrigins> AllowedOrigins::Parse(const std::vector<std::string>& patterns) {
  AllowedOrigins allowed;
  for (const std::string& pattern : patterns) {
    if (pattern != "*" && !IsOrigin(absl::StripSuffix(pattern, ":*"))) {
      return absl::InvalidArgumentError(absl::StrCat(
          "websocket-origins has ", proto::Quoted(pattern),
          ", but each must be *, or have no path, as https://game.example or http://localhost:*"));
    }
    allowed.patterns_.push_back(Normalized(pattern));
  }
  return allowed;
}

absl::Status AllowedOrigins::Check(std::string_view origin) const {
  const std::string asking = Normalized(std::string(origin));
  const std::string any_port = absl::StrCat(WithoutPort(asking), ":*");
  if (origin.empty() || std::ranges::any_of(patterns_, [&](const std::string& pattern) {
        return pattern == "*" || pattern == asking || pattern == any_port;
      })) {
    return absl::OkStatus();
  }
  return absl::PermissionDeniedError(
      absl::StrCat("the origin ", proto::Quoted(origin), " is not among --websocket-origins"));
}

}  // namespace throng::server
