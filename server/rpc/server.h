#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "access/exposure.h"
#include "storage/journal.h"
#include "system/clock.h"
#include "world/world_instance.h"

namespace throng::server {

struct ServerOptions {
  std::string listen = "127.0.0.1:50051";  // Port 0 picks one.
  Environment environment;
  std::shared_ptr<Clock> clock = std::make_shared<Clock>();
  // A connection is pinged this often, and dropped if it takes as long again to answer.
  int keepalive_seconds = 20;

  std::string data_dir;  // Without one, worlds are only in memory.
  Retention retention;

  CredentialFiles credentials;
  bool insecure = false;  // Lets it listen beyond loopback without knowing who calls.

  std::string metrics_listen;  // Empty serves none.

  std::string websocket_listen;                // Empty serves none.
  std::vector<std::string> websocket_origins;  // See AllowedOrigins.
};

// The worlds and the gRPC services in front of them.
class Server {
 public:
  // It listens, but is NOT_SERVING and refuses calls until Recover.
  static absl::StatusOr<std::unique_ptr<Server>> Listen(ServerOptions options);
  ~Server();

  // Starts the stored worlds, and then serves.
  absl::Status Recover();

  // Turns NOT_SERVING, so that proxies send it nothing new, but goes on as before.
  void Drain();

  // Ends every stream with UNAVAILABLE, stores the worlds, and waits briefly for clients to hear of
  // it. It fails if a world could not be stored.
  absl::Status Stop();

  // HOST:PORT, with the port that was bound.
  const std::string& address() const;
  const std::string& metrics_address() const;
  const std::string& websocket_address() const;

 private:
  struct Parts;
  explicit Server(std::unique_ptr<Parts> parts);

  std::unique_ptr<Parts> parts_;
};

}  // namespace throng::server
