#pragma once

#include <mutex>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "grpcpp/server_context.h"
#include "host/rate_limit.h"

namespace throng::server {

inline grpc::Status ToGrpc(const absl::Status& status) {
  return {static_cast<grpc::StatusCode>(status.code()), std::string(status.message())};
}

// The one place that every call passes before anything is done for it.
class Gate {
 public:
  Gate(uint32_t requests_per_second, Clock& clock)
      : requests_per_second_(requests_per_second), clock_(clock) {}

  // `world` is empty for a call about the server.
  absl::Status Admit(const grpc::ServerContextBase& context, const std::string& world);

 private:
  absl::Status CheckRate(const std::string& peer);

  const uint32_t requests_per_second_;
  Clock& clock_;

  std::mutex mutex_;
  absl::flat_hash_map<std::string, RateLimit> peers_;
  size_t next_sweep_ = 0;
};

}  // namespace throng::server
