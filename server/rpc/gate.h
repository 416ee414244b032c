#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "access/principal.h"
#include "access/rate_limit.h"
#include "access/roster.h"
#include "grpcpp/support/byte_buffer.h"
#include "host/meters.h"
#include "rpc/call_header.h"
#include "system/mutex.h"
#include "world/limits.h"

namespace throng::server {

// The one place that every call passes, before anything is done for it and when it ends.
class Gate {
 public:
  // With no keys, it asks for no token.
  Gate(std::vector<proto::TokenKey> keys, const ServerLimits& limits, Clock& clock,
       ServerMeters& meters)
      : keys_(std::move(keys)), limits_(limits), clock_(clock), meters_(meters), roster_(clock) {}

  // Who is calling. A stream asks this as soon as it has the token.
  absl::StatusOr<Principal> Identify(const CallHeader& header);

  // Whether they may make the call that starts with `request`.
  template <typename Request>
  absl::Status Admit(const CallHeader& header, const Principal& principal, const Request& request) {
    if constexpr (requires { request.world(); }) {
      return Admit(header, principal, request, &request.world());
    } else {
      return Admit(header, principal, request, nullptr);
    }
  }

  // Both of those.
  template <typename Request>
  absl::StatusOr<Principal> Admit(const CallHeader& header, const Request& request) {
    absl::StatusOr<Principal> principal = Identify(header);
    if (absl::Status status =
            principal.ok() ? Admit(header, *principal, request) : principal.status();
        !status.ok())
      return status;
    return principal;
  }

  // A message can take forty times its bytes, so a large one is parsed only for those who are
  // trusted.
  absl::Status CheckSize(const Principal& principal, const grpc::ByteBuffer& bytes) const;
  absl::Status Parse(const Principal& principal, const grpc::ByteBuffer& bytes,
                     google::protobuf::Message& request) const;

  // For each further request of a stream.
  absl::Status Continue(const Principal& principal);

  // Who a stream of `world` is for from now on, if `token` may replace the one that `current` has.
  absl::StatusOr<Principal> Renew(const Principal& current, const std::string& token,
                                  const std::string& world) const;

  // The stream counts against the limits while the result is held.
  absl::StatusOr<std::shared_ptr<void>> OpenStream(const Principal& principal);
  uint32_t open_streams() const;

  Roster& roster() { return roster_; }

  absl::Status Close(const absl::Status& outcome) {
    meters_.Count(outcome);
    return outcome;
  }

 private:
  absl::Status Admit(const CallHeader& header, const Principal& principal,
                     const google::protobuf::Message& request, const std::string* world);
  absl::Status CheckRate(const std::string& who, const RateLimit& limit);

  const std::vector<proto::TokenKey> keys_;
  const ServerLimits limits_;
  Clock& clock_;
  ServerMeters& meters_;
  Roster roster_;

  mutable Mutex mutex_;
  absl::flat_hash_map<std::string, RateLimit> rates_
      ABSL_GUARDED_BY(mutex_);  // By peer, and by Principal::identity.
  size_t next_sweep_ ABSL_GUARDED_BY(mutex_) = 0;
  uint32_t open_streams_ ABSL_GUARDED_BY(mutex_) = 0;
  absl::flat_hash_map<std::string, uint32_t> streams_by_identity_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace throng::server
