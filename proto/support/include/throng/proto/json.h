#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "google/protobuf/message.h"
#include "throng/v1/scenario.pb.h"

namespace throng::proto {

// Reads protobuf JSON as people save it: in UTF-8 or UTF-16, with or without a byte-order mark,
// with any line ends, and with names in snake_case or camelCase. An error gives the line or the
// path of the field.
absl::Status ParseJson(std::string_view text, google::protobuf::Message& message);

// One line, with snake_case names, and zeros written out.
std::string ToJson(const google::protobuf::Message& message);

enum class Zeros : bool { kWritten, kLeftOut };
std::string ToJson(const google::protobuf::Message& message, Zeros zeros);

// Errors start with the path.
absl::StatusOr<v1::Scenario> ReadScenarioFile(const std::string& path);

}  // namespace throng::proto
