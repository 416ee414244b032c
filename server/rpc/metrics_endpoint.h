#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "rpc/backend.h"

namespace throng::server {

// Serves /metrics over HTTP for Prometheus, until it is destroyed.
class MetricsEndpoint {
 public:
  // `listen` is HOST:PORT, with the host as a number.
  static absl::StatusOr<std::unique_ptr<MetricsEndpoint>> Start(const std::string& listen,
                                                                Backend& backend);
  virtual ~MetricsEndpoint() = default;

  virtual int port() const = 0;
};

}  // namespace throng::server
