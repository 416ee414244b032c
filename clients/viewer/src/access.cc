#include "access.h"

#include <arpa/inet.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "throng/proto/errors.h"

namespace throng::viewer {
namespace {

constexpr int kHighestPort = 65535;

bool IsHostName(const std::string& host) {
  return !host.empty() && std::all_of(host.begin(), host.end(), [](char c) {
    return absl::ascii_isalnum(c) || c == '.' || c == '-' || c == '_';
  });
}

std::optional<in6_addr> AsIpv6(const Authority& authority) {
  in6_addr address{};
  const bool valid = authority.host.starts_with('[') &&
                     inet_pton(AF_INET6, authority.BareHost().c_str(), &address) == 1;
  return valid ? std::optional(address) : std::nullopt;
}

}  // namespace

std::optional<Authority> Authority::Parse(const std::string& text) {
  const size_t colon = text.ends_with(']') ? std::string::npos : text.rfind(':');
  Authority authority{absl::AsciiStrToLower(text.substr(0, colon))};
  if (!IsHostName(authority.host) && !AsIpv6(authority)) return std::nullopt;
  if (colon == std::string::npos) return authority;

  const std::string digits = text.substr(colon + 1);
  int port = 0;
  if (!std::all_of(digits.begin(), digits.end(), absl::ascii_isdigit) ||
      !absl::SimpleAtoi(digits, &port) || port > kHighestPort) {
    return std::nullopt;
  }
  authority.port = port;
  return authority;
}

std::string Authority::BareHost() const {
  return host.starts_with('[') && host.ends_with(']') ? host.substr(1, host.size() - 2) : host;
}

bool Authority::IsLoopback() const {
  if (const auto address = AsIpv6(*this)) return IN6_IS_ADDR_LOOPBACK(&*address);
  if (in_addr address{}; inet_pton(AF_INET, host.c_str(), &address) == 1) {
    return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  }
  return host == "localhost";
}

absl::StatusOr<Access> Access::For(const std::string& listen, bool insecure,
                                   const std::vector<std::string>& allowed_hosts) {
  const std::optional<Authority> address = Authority::Parse(listen);
  if (!address || !address->port) {
    return absl::InvalidArgumentError(
        absl::StrCat("--listen is ", proto::Quoted(listen),
                     ", but must be HOST:PORT, with a port from 0 to ", kHighestPort));
  }
  if (!address->IsLoopback() && !insecure) {
    return absl::InvalidArgumentError(
        absl::StrCat("--listen is ", proto::Quoted(listen),
                     ", which is not loopback. The viewer has no login, so whoever reaches it "
                     "controls the server's worlds; add --insecure to accept that"));
  }
  Access access;
  access.address_ = *address;
  access.hosts_ = {"localhost", "127.0.0.1", "[::1]", address->host};
  for (const std::string& name : allowed_hosts) {
    const std::optional<Authority> allowed = Authority::Parse(name);
    if (!allowed || allowed->port) {
      return absl::InvalidArgumentError(
          absl::StrCat("--allow-host is ", proto::Quoted(name),
                       ", but must be a host name or an address, with no scheme or port"));
    }
    access.hosts_.push_back(allowed->host);
  }
  return access;
}

absl::Status Access::Admit(const Provenance& request) const {
  const std::optional<Authority> called = Authority::Parse(request.host);
  if (!called || std::find(hosts_.begin(), hosts_.end(), called->host) == hosts_.end()) {
    return absl::PermissionDeniedError(
        absl::StrCat("Host is ", proto::Quoted(request.host),
                     ", which is not one of the viewer's names; --allow-host adds one"));
  }
  // A proxy in front of the viewer may speak TLS.
  if (!request.origin.empty() && request.origin != "http://" + request.host &&
      request.origin != "https://" + request.host) {
    return absl::PermissionDeniedError(absl::StrCat("Origin is ", proto::Quoted(request.origin),
                                                    ", but Host is ", proto::Quoted(request.host)));
  }
  // Scripts, images and frames are fetched without an Origin.
  if (request.fetch_site.ends_with("-site") && request.fetch_destination != "document") {
    return absl::PermissionDeniedError("another site may link to the viewer, but not embed it");
  }
  return absl::OkStatus();
}

}  // namespace throng::viewer
