#pragma once

// Any line of a reader can find that its file is unusable. It throws this, and Import catches it.

#include <stdexcept>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

namespace throng::maps {

class Refusal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The way out for a file that no editor would have written.
inline constexpr char kSaveAgain[] = "save it again from its editor, or copy it again";

template <typename... Arguments>
[[noreturn]] void Refuse(const absl::FormatSpec<Arguments...>& format,
                         const Arguments&... arguments) {
  throw Refusal(absl::StrFormat(format, arguments...));
}

template <typename T>
T OrRefuse(absl::StatusOr<T> result) {
  if (!result.ok()) Refuse("%s", absl::Utf8SafeCHexEscape(result.status().message()));
  return *std::move(result);
}

// Runs `read`, and puts `where` in front of any refusal.
auto Within(const std::string& where, const auto& read) {
  try {
    return read();
  } catch (const Refusal& refusal) {
    Refuse("%s: %s", where, refusal.what());
  }
}

// Text from a file, safe to print. Unlike proto::Quoted, it keeps the letters of every script, so
// that a name can be copied from a message into a flag.
inline std::string Name(std::string_view text) {
  constexpr size_t kLongest = 120;
  return absl::StrCat("\"", absl::Utf8SafeCHexEscape(std::string(text.substr(0, kLongest))), "\"");
}

inline std::string Names(const std::vector<std::string>& names) {
  constexpr size_t kMost = 40;
  if (names.empty()) return "none";
  return absl::StrJoin(names.begin(), names.begin() + std::min(names.size(), kMost), ", ",
                       [](std::string* out, const std::string& name) { *out += Name(name); }) +
         (names.size() > kMost ? absl::StrFormat(" and %d more", names.size() - kMost) : "");
}

}  // namespace throng::maps
