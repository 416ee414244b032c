#pragma once

#include <cstddef>
#include <string_view>

#include "absl/status/status.h"
#include "google/protobuf/message.h"
#include "world/limits.h"

namespace throng::server {

// Two bytes on the wire can become two hundred, so an upload is also limited in what it takes once
// parsed.
absl::Status CheckParsedSize(uint64_t bytes, const ServerLimits& limits);

// Works out what the message would take before parsing it. DATA_LOSS if it is malformed.
absl::Status ParseBounded(std::string_view bytes, const ServerLimits& limits,
                          google::protobuf::Message& message);

}  // namespace throng::server
