#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "throng/client/client.h"

namespace throng::viewer {

struct ViewerOptions {
  // HOST:PORT. Port 0 picks one.
  std::string listen = "127.0.0.1:8080";
  // Permits an address other than loopback. The page has no login, so whoever reaches it can do
  // whatever the client can.
  bool insecure = false;
  // Names that a browser may call the viewer by, besides the loopback ones and that in `listen`.
  std::vector<std::string> allowed_hosts;
  // The world to open first. It need not exist yet. Default: the first by name.
  std::string world;
  // 0 is no end.
  double seconds = 0;
};

// Serves a page that shows and steers the worlds of `client`'s server, which may come and go
// meanwhile. Prints its address to stderr once it is ready, and returns on SIGINT, on SIGTERM or
// when the time is up.
absl::Status View(const client::Client& client, const ViewerOptions& options);

}  // namespace throng::viewer
