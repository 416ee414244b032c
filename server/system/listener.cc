#include "system/listener.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "system/log.h"

namespace throng::server {
namespace {

// While there is no descriptor even to refuse a connection with.
constexpr int kPauseMs = 50;

rlimit FileLimit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return limit;
}

// Returns the socket, or -1 with errno set. Its connections inherit the options.
int Listen(const addrinfo& address, int timeout_ms) {
  const int handle = socket(address.ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (handle < 0) return handle;
  const auto set = [&](int level, int option, int value) {
    setsockopt(handle, level, option, &value, sizeof(value));
  };
  set(SOL_SOCKET, SO_REUSEADDR, 1);
  set(IPPROTO_IPV6, IPV6_V6ONLY, 0);
  set(IPPROTO_TCP, TCP_NODELAY, 1);
  set(IPPROTO_TCP, TCP_USER_TIMEOUT, timeout_ms);
  if (bind(handle, address.ai_addr, address.ai_addrlen) == 0 && listen(handle, SOMAXCONN) == 0)
    return handle;
  const int cause = errno;
  close(handle);
  errno = cause;
  return -1;
}

}  // namespace

size_t RaiseFileLimit() {
  rlimit limit = FileLimit();
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
  return FileLimit().rlim_cur;
}

Listener::Listener(int port) : port_(port), stop_(eventfd(0, EFD_CLOEXEC)) {}

Listener::~Listener() {
  eventfd_write(stop_, 1);
  if (thread_.joinable()) thread_.join();
  for (const int socket : sockets_) close(socket);
  close(stop_);
}

absl::StatusOr<std::unique_ptr<Listener>> Listener::Bind(const std::string& host, int port,
                                                         int timeout_ms) {
  std::unique_ptr<Listener> listener(new Listener(port));
  int cause = EADDRNOTAVAIL;
  // Either wildcard stands for both families, where the machine has both.
  const bool any = host == "0.0.0.0" || host == "::";
  for (const std::string& name :
       any ? std::vector<std::string>{"::", "0.0.0.0"} : std::vector{host}) {
    const addrinfo wanted{.ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    if (!listener->sockets_.empty() || getaddrinfo(name.c_str(), nullptr, &wanted, &found) != 0)
      continue;
    for (const addrinfo* address = found; address != nullptr; address = address->ai_next) {
      // The port is at the same place in both families.
      in_port_t& own_port = reinterpret_cast<sockaddr_in*>(address->ai_addr)->sin_port;
      own_port = htons(listener->port_);
      const int handle = Listen(*address, timeout_ms);
      if (handle < 0) {
        cause = errno;
        continue;
      }
      listener->sockets_.push_back(handle);
      socklen_t size = address->ai_addrlen;
      getsockname(handle, address->ai_addr, &size);
      listener->port_ = ntohs(own_port);
    }
    freeaddrinfo(found);
  }
  if (!listener->sockets_.empty()) return listener;
  return absl::UnavailableError(std::generic_category().message(cause));
}

void Listener::Start(Handlers handlers) {
  thread_ = std::thread([this, handlers = std::move(handlers)] { Accept(handlers); });
}

void Listener::Accept(const Handlers& handlers) const {
  pthread_setname_np(pthread_self(), "listener");
  std::vector<pollfd> watched = {{stop_, POLLIN}};
  for (const int socket : sockets_) watched.push_back({socket, POLLIN});
  bool warned = false;
  while (watched[0].revents == 0) {
    poll(watched.data(), watched.size(), -1);
    for (const int socket : sockets_) {
      const int connection = accept4(socket, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
      if (connection < 0) {
        if (errno != EAGAIN && errno != ECONNABORTED) poll(watched.data(), 1, kPauseMs);
        continue;
      }
      // The kernel hands out the lowest free number, so all below this one are in use.
      const rlim_t limit = FileLimit().rlim_cur;
      if (static_cast<rlim_t>(connection) + kReservedFiles < limit) {
        handlers.accepted(socket, connection);
        continue;
      }
      close(connection);
      handlers.refused();
      if (std::exchange(warned, true)) continue;
      LogWarning(absl::StrCat("connections are being refused: the limit on open files is ", limit));
    }
  }
}

}  // namespace throng::server
