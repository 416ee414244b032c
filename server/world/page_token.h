#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "throng/proto/errors.h"

namespace throng::server {

inline absl::Status UnknownPageToken(const std::string& token) {
  return absl::InvalidArgumentError(
      absl::StrCat("page_token is ", proto::Quoted(token), ", which no page has given"));
}

// For a token that is the id or the index at which its page starts. The first page's is empty.
inline absl::StatusOr<uint64_t> FirstOfPage(const std::string& token) {
  uint64_t first = 0;
  if (token.empty() || absl::SimpleAtoi(token, &first)) return first;
  return UnknownPageToken(token);
}

}  // namespace throng::server
