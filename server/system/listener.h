#pragma once

#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"

namespace throng::server {

// Raises the soft limit on open files to the hard one, which it returns.
size_t RaiseFileLimit();

// Accepts TCP connections. gRPC's own listener stops for good once the process has run out of file
// descriptors. This one closes new connections while few are left, and then goes on.
class Listener {
 public:
  // So many descriptors are kept from connections, for files and metrics.
  static constexpr int kReservedFiles = 64;

  struct Handlers {
    std::function<void(int listener, int connection)> accepted;  // Takes the connection over.
    std::function<void()> refused;
  };

  // Listens on every address that `host` stands for. Port 0 picks one. A connection whose peer
  // acknowledges nothing for `timeout_ms` is broken.
  static absl::StatusOr<std::unique_ptr<Listener>> Bind(const std::string& host, int port,
                                                        int timeout_ms);
  ~Listener();

  int port() const { return port_; }
  void Start(Handlers handlers);

 private:
  explicit Listener(int port);

  void Accept(const Handlers& handlers) const;

  int port_;
  const int stop_;  // An eventfd.
  std::vector<int> sockets_;
  std::thread thread_;
};

}  // namespace throng::server
