#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace throng::viewer {

// HOST or HOST:PORT, as in a URL.
struct Authority {
  // Nothing if `text` is neither.
  static std::optional<Authority> Parse(const std::string& text);

  // An IPv6 address without its brackets, and any other host as it is.
  std::string BareHost() const;
  bool IsLoopback() const;

  std::string host;  // In lower case.
  std::optional<int> port;
};

// What a request's headers say of where it comes from. Those that it lacks are empty.
struct Provenance {
  std::string host;
  std::string origin;
  std::string fetch_site;
  std::string fetch_destination;
};

// Who may reach the viewer. Any site that its user has open can send requests to loopback, either
// directly, which shows in Origin, or by pointing a name of its own there, which shows in Host.
class Access {
 public:
  // Errors name the flags that the arguments come from.
  static absl::StatusOr<Access> For(const std::string& listen, bool insecure,
                                    const std::vector<std::string>& allowed_hosts);

  // Has a port.
  const Authority& address() const { return address_; }

  absl::Status Admit(const Provenance& request) const;

 private:
  Authority address_;
  // On any port, since a container's or a tunnel's is not the one that the viewer listens on.
  std::vector<std::string> hosts_;
};

}  // namespace throng::viewer
