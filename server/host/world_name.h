#pragma once

#include <algorithm>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "throng/proto/errors.h"

namespace throng::server {

// A name is safe in a path, a header, a log line and a metric label.
inline absl::Status CheckWorldName(const std::string& name) {
  constexpr size_t kLongest = 63;
  const auto allowed = [](char c) {
    return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.';
  };
  if (!name.empty() && name.size() <= kLongest && absl::ascii_isalnum(name[0]) &&
      std::all_of(name.begin(), name.end(), allowed)) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(absl::StrFormat(
      "world is %s, but a name is 1 to %d letters, digits, dots, dashes and underscores, and "
      "starts with a letter or digit",
      proto::Quoted(name), kLongest));
}

}  // namespace throng::server
