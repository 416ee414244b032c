#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "grpcpp/channel.h"
#include "grpcpp/client_context.h"
#include "throng/client/client.h"
#include "throng/proto/websocket.h"
#include "throng/v1/move_service.grpc.pb.h"
#include "throng/v1/simulation_service.grpc.pb.h"
#include "throng/v1/world_service.grpc.pb.h"

namespace throng::client {

struct Connection {
  Connection(std::string server, ClientOptions given);

  std::string Token() const { return options.token ? options.token() : ""; }

  // For a stream that stays open.
  static std::unique_ptr<grpc::ClientContext> StreamContext(const std::string& world,
                                                            const std::string& token);
  // With the timeout.
  std::unique_ptr<grpc::ClientContext> CallContext(const std::string& world) const;

  // What a stream asks for, unless its caller has chosen.
  double HeartbeatSeconds(double asked) const;

  absl::Status FromGrpc(const grpc::Status& status) const;

  std::string address;
  ClientOptions options;
  std::shared_ptr<grpc::Channel> channel;
  std::shared_ptr<v1::WorldService::Stub> worlds = v1::WorldService::NewStub(channel);
  std::shared_ptr<v1::SimulationService::Stub> simulation = v1::SimulationService::NewStub(channel);
  std::shared_ptr<v1::MoveService::Stub> moves = v1::MoveService::NewStub(channel);

  // Set if sessions go over WebSocket, unless the options for that are bad.
  std::optional<proto::WebSocketUrl> websocket;
  std::shared_ptr<proto::WebSocketThreads::TlsContext> websocket_tls;
  absl::Status websocket_error;
};

// Joins chunks into frames.
class FrameAssembler {
 public:
  std::optional<v1::Frame> Add(v1::Frame chunk) {
    if (partial_) {
      partial_->MergeFrom(chunk);
    } else {
      partial_ = std::move(chunk);
    }
    return partial_->last_chunk() ? std::exchange(partial_, std::nullopt) : std::nullopt;
  }

 private:
  std::optional<v1::Frame> partial_;
};

absl::StatusOr<std::unique_ptr<Session>> OpenSession(std::shared_ptr<const Connection> connection,
                                                     v1::Open open, SessionOptions options);

}  // namespace throng::client
