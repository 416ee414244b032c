#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "grpcpp/server_context.h"

namespace throng::server {

// What is known of a call before its first message, whatever carries it.
struct CallHeader {
  CallHeader() = default;
  // Implicit, so that a gRPC call can pass its context.
  CallHeader(const grpc::ServerContextBase& context);

  std::string peer;
  absl::StatusOr<std::string> token;  // Or how to send one.
  // The world that a proxy would have routed on, and where the call says so.
  std::optional<std::string> world;
  std::string world_source;
};

}  // namespace throng::server
