#pragma once

#include <memory>

#include "rpc/frame_stream.h"
#include "throng/v1/simulation_service.pb.h"

namespace throng::server {

// Frames for a client that only listens.
class WatchStream final : public FrameStream<v1::WatchResponse> {
 public:
  WatchStream(Backend& backend, std::shared_ptr<Transport> transport)
      : FrameStream(backend, std::move(transport)) {}

  void Start(const grpc::ByteBuffer& bytes) {
    Attach();
    if (!Admit()) return;
    v1::WatchRequest request;
    if (const absl::Status status = backend().gate.Parse(principal(), bytes, request); !status.ok())
      return End(status);
    v1::Open open;
    open.set_world(request.world());
    *open.mutable_view() = request.view();
    if (request.has_resume()) *open.mutable_resume() = request.resume();
    open.set_heartbeat_seconds(request.heartbeat_seconds());
    Subscribe(open);
  }
};

}  // namespace throng::server
