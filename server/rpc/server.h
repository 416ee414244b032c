#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "host/clock.h"
#include "world/world.h"

namespace throng::server {

struct ServerOptions {
  std::string listen = "127.0.0.1:50051";  // Port 0 picks one.
  Environment environment;
  std::shared_ptr<Clock> clock = std::make_shared<Clock>();
  // A connection is pinged this often, and dropped if it takes as long again to answer.
  int keepalive_seconds = 20;
};

// The worlds and the gRPC services in front of them. Destroying it ends every stream with
// UNAVAILABLE and waits briefly for clients to hear of it.
class Server {
 public:
  static absl::StatusOr<std::unique_ptr<Server>> Start(ServerOptions options);
  ~Server();

  // HOST:PORT, with the port that was bound.
  const std::string& address() const;

 private:
  struct Parts;
  explicit Server(std::unique_ptr<Parts> parts);

  std::unique_ptr<Parts> parts_;
};

}  // namespace throng::server
