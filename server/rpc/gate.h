#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "access/pass.h"
#include "access/rate_limit.h"
#include "grpcpp/server_context.h"
#include "grpcpp/support/byte_buffer.h"
#include "host/meters.h"
#include "world/limits.h"

namespace throng::server {

// The one place that every call passes, before anything is done for it and when it ends.
class Gate {
 public:
  // With no keys, it asks for no token.
  Gate(std::vector<proto::TokenKey> keys, const ServerLimits& limits, Clock& clock,
       ServerMeters& meters)
      : keys_(std::move(keys)), limits_(limits), clock_(clock), meters_(meters) {}

  // Who is calling. A stream asks this before it reads anything.
  absl::StatusOr<Pass> Identify(const grpc::ServerContextBase& context);

  // Whether they may make the call that starts with `request`.
  template <typename Request>
  absl::Status Admit(const grpc::ServerContextBase& context, const Pass& pass,
                     const Request& request) {
    if constexpr (requires { request.world(); }) {
      return Admit(context, pass, request, &request.world());
    } else {
      return Admit(context, pass, request, nullptr);
    }
  }

  // Both of those.
  template <typename Request>
  absl::StatusOr<Pass> Admit(const grpc::ServerContextBase& context, const Request& request) {
    absl::StatusOr<Pass> pass = Identify(context);
    if (absl::Status status = pass.ok() ? Admit(context, *pass, request) : pass.status();
        !status.ok())
      return status;
    return pass;
  }

  // A message can take forty times its bytes, so a large one is parsed only for those who are
  // trusted.
  absl::Status CheckSize(const Pass& pass, const grpc::ByteBuffer& bytes) const;
  absl::Status Parse(const Pass& pass, const grpc::ByteBuffer& bytes,
                     google::protobuf::Message& request) const;

  // For each further request of a stream.
  absl::Status Continue(const Pass& pass);

  // The stream counts against the limits while the result is held.
  absl::StatusOr<std::shared_ptr<void>> OpenStream(const Pass& pass);
  uint32_t open_streams() const;

  grpc::Status Close(const absl::Status& outcome) {
    meters_.Count(outcome);
    return {static_cast<grpc::StatusCode>(outcome.code()), std::string(outcome.message())};
  }

 private:
  absl::Status Admit(const grpc::ServerContextBase& context, const Pass& pass,
                     const google::protobuf::Message& request, const std::string* world);
  absl::Status CheckRate(const std::string& who, const RateLimit& limit);

  const std::vector<proto::TokenKey> keys_;
  const ServerLimits limits_;
  Clock& clock_;
  ServerMeters& meters_;

  mutable std::mutex mutex_;
  absl::flat_hash_map<std::string, RateLimit> rates_;  // By peer and by guest.
  size_t next_sweep_ = 0;
  uint32_t open_streams_ = 0;
  absl::flat_hash_map<std::string, uint32_t> guest_streams_;
};

}  // namespace throng::server
