#pragma once

#include <atomic>
#include <memory>

#include "absl/status/statusor.h"
#include "access/exposure.h"
#include "access/origins.h"
#include "rpc/backend.h"
#include "system/listener.h"
#include "throng/proto/websocket.h"

namespace throng::server {

// Serves Join at ws://HOST:PORT/v1/worlds/NAME/join. Destroying it closes its connections, and
// needs the backend's pools still to be running.
class WebSocketEndpoint {
 public:
  struct Options {
    AllowedOrigins origins;
    int keepalive_seconds;
    int threads;
  };

  static absl::StatusOr<std::unique_ptr<WebSocketEndpoint>> Start(const ListenAddress& address,
                                                                  const Credentials& credentials,
                                                                  Options options,
                                                                  Backend& backend);

  int port() const { return listener_->port(); }

 private:
  WebSocketEndpoint(Options options, Backend& backend)
      : options_(std::move(options)), backend_(backend) {}

  void Accept(int socket);

  const Options options_;
  Backend& backend_;
  std::atomic<uint64_t> sockets_ = 0;
  std::shared_ptr<proto::WebSocketThreads::TlsContext> tls_;
  std::unique_ptr<proto::WebSocketThreads> threads_;
  std::unique_ptr<Listener> listener_;
};

}  // namespace throng::server
