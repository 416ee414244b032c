#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace throng::proto {

// Errors name the path and the cause.
absl::StatusOr<std::string> ReadFile(const std::string& path);

// Text as editors save it, in UTF-8 or UTF-16, as UTF-8 without a byte-order mark. The result may
// point into `buffer`.
absl::StatusOr<std::string_view> AsUtf8(std::string_view bytes, std::string& buffer);
absl::StatusOr<std::string> ReadTextFile(const std::string& path);

// An existing file is replaced only once all of the new one is written.
absl::Status WriteFile(const std::string& path, std::string_view bytes);

// The error in errno, as "cannot `action` `path`: cause".
absl::Status FileError(const char* action, const std::string& path);

}  // namespace throng::proto
