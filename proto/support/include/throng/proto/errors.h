#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "throng/v1/error.pb.h"

namespace throng::proto {

// The header in which every call names its world, for proxies to route on.
inline constexpr char kWorldHeader[] = "x-throng-world";

// Someone else's text, made safe for a message or a log: quoted, escaped and of bounded length.
inline std::string Quoted(std::string_view text) {
  constexpr size_t kLongest = 80;
  return absl::StrCat("\"", absl::CHexEscape(std::string(text.substr(0, kLongest))),
                      text.size() > kLongest ? "\"..." : "\"");
}

// `status` with `where` in front of its message.
inline absl::Status At(const absl::AlphaNum& where, const absl::Status& status) {
  return status.ok() ? status
                     : absl::Status(status.code(), absl::StrCat(where, ": ", status.message()));
}

inline v1::Error ToError(const absl::Status& status) {
  v1::Error error;
  error.set_code(static_cast<int32_t>(status.code()));
  error.set_message(std::string(status.message()));
  return error;
}

inline absl::Status ToStatus(const v1::Error& error) {
  return {
      error.code() == 0 ? absl::StatusCode::kUnknown : static_cast<absl::StatusCode>(error.code()),
      error.message()};
}

}  // namespace throng::proto

#define THRONG_RETURN_IF_ERROR(expression)                                                      \
  do {                                                                                          \
    if (::absl::Status throng_status = (expression); !throng_status.ok()) return throng_status; \
  } while (false)
