#pragma once

#include <string_view>

#include "absl/status/status.h"
#include "google/protobuf/descriptor.h"

namespace throng::proto {

// Checks the syntax, names and types of JSON against a message type. Protobuf's own parser gives
// no line for a mistake, and lets some pass: it takes a field twice, or a list in place of a value.
absl::Status CheckJson(std::string_view text, const google::protobuf::Descriptor& type);

}  // namespace throng::proto
