#pragma once

#include <memory>

#include "grpcpp/impl/service_type.h"
#include "host/registry.h"
#include "rpc/gate.h"
#include "stream/shared_view.h"
#include "system/thread_pool.h"

namespace throng::server {

// Work that can take long has threads of its own, so that it delays nothing small.
struct Pools {
  explicit Pools(int threads)
      : quick(threads, "streams"),
        large_frames(threads, "large frames"),
        queries(threads, "queries") {}

  // Each of these may post to any other, so all must stop before the first is destroyed.
  void Stop() {
    queries.Stop();
    large_frames.Stop();
    quick.Stop();
  }

  ThreadPool quick;  // Requests, replies and most frames.
  ThreadPool large_frames;
  ThreadPool queries;  // Also listings and hashes.
};

// What the calls of a server share.
struct Host {
  Registry& registry;
  Gate& gate;
  Pools& pools;
  Clock& clock;
  ServerMeters& meters;
  const ServerLimits& limits = registry.environment().limits;
  ViewTable views{limits.max_view_agents};
};

inline absl::StatusOr<v1::QueryBatchResult> Ask(const Runner& runner, const Pass& pass,
                                                v1::QueryBatch& batch) {
  if (absl::Status allowed = pass.Allow(batch, runner.feed()->Latest()->state()); !allowed.ok())
    return allowed;
  return runner.Query(batch);
}

std::unique_ptr<grpc::Service> MakeWorldService(Host& host);
std::unique_ptr<grpc::Service> MakeSimulationService(Host& host);
std::unique_ptr<grpc::Service> MakeMoveService(Host& host);

}  // namespace throng::server
