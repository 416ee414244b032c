#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "throng/client/client.h"

namespace throng::ctl {

struct RouteOptions {
  std::vector<std::string> servers;  // In the order of HAProxy's backends.
  std::optional<uint32_t> accepting;
  std::string haproxy_socket;
  std::string map_file;
  std::string certificate;  // HAProxy's, if it has one.
  uint16_t port = 50052;    // On loopback.
};

// Runs beside HAProxy until it is signalled. It keeps HAProxy's map of worlds to servers, and
// its certificate, up to date, and answers the calls that are about the whole fleet.
absl::Status Route(const RouteOptions& options, client::ClientOptions access);

// One page of the worlds of all `servers`, each named with the server that has it.
absl::StatusOr<v1::ListWorldsResponse> ListFleet(const std::vector<client::Client>& servers,
                                                 const v1::ListWorldsRequest& request);

}  // namespace throng::ctl
