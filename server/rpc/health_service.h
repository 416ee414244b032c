#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "grpcpp/generic/async_generic_service.h"
#include "rpc/event_loop.h"
#include "system/mutex.h"

namespace throng::server {

// The standard grpc.health.v1.Health, and UNIMPLEMENTED for any method that no service has. gRPC's
// own health service would start the callback API's threads, which then take turns with the event
// loops at every socket. Any thread may call it.
class HealthService {
 public:
  // Besides the server as a whole, whose name is empty. They start as NOT_SERVING.
  explicit HealthService(std::set<std::string> services) : services_(std::move(services)) {}

  grpc::AsyncGenericService* service() { return &generic_; }
  void Accept(EventLoop& loop);

  // Unless it has drained.
  void Serve() { Reach(Stage::kServing); }
  void Drain() { Reach(Stage::kDrained); }

 private:
  class Probe;
  enum class Stage : uint8_t { kStarting, kServing, kDrained };

  void Reach(Stage stage);

  const std::set<std::string> services_;
  grpc::AsyncGenericService generic_;
  std::atomic<Stage> stage_ = Stage::kStarting;

  Mutex mutex_;
  std::vector<std::weak_ptr<Probe>> watchers_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace throng::server
