#pragma once

#include <memory>

#include "grpcpp/impl/service_type.h"
#include "rpc/backend.h"
#include "rpc/event_loop.h"

namespace throng::server {

// One service of the contract. Its uploads and downloads block threads of gRPC's, and all its other
// calls come through the event loops.
class GrpcService {
 public:
  virtual ~GrpcService() = default;

  virtual grpc::Service* service() = 0;
  // Takes calls on `loop` until the server shuts down.
  virtual void Accept(EventLoop& loop) = 0;
};

std::unique_ptr<GrpcService> MakeWorldService(Backend& backend);
std::unique_ptr<GrpcService> MakeSimulationService(Backend& backend);
std::unique_ptr<GrpcService> MakeMoveService(Backend& backend);

}  // namespace throng::server
