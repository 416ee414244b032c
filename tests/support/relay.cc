#include "support/relay.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <stdexcept>

namespace throng::testing {
namespace {

sockaddr_in Loopback(int port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

int WithoutDelay(int socket) {
  const int on = 1;
  setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));
  return socket;
}

int NewSocket() { return socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0); }

}  // namespace

Relay::Relay(const std::string& server)
    : server_port_(std::stoi(server.substr(server.rfind(':') + 1))), listener_(NewSocket()) {
  sockaddr_in own = Loopback(0);
  socklen_t size = sizeof(own);
  auto* name = reinterpret_cast<sockaddr*>(&own);
  if (bind(listener_, name, size) != 0 || listen(listener_, SOMAXCONN) != 0 ||
      getsockname(listener_, name, &size) != 0) {
    throw std::runtime_error("the relay cannot listen");
  }
  address_ = "127.0.0.1:" + std::to_string(ntohs(own.sin_port));
  acceptor_ = std::thread(&Relay::Accept, this);
}

Relay::~Relay() {
  shutdown(listener_, SHUT_RDWR);
  acceptor_.join();
  close(listener_);
  Cut();
  for (Link& link : links_) {
    link.up.join();
    link.down.join();
    close(link.client);
    close(link.server);
  }
}

void Relay::Accept() {
  for (int client; (client = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
    const std::lock_guard lock(mutex_);
    const int server = NewSocket();
    const sockaddr_in name = Loopback(server_port_);
    if (down_ || connect(server, reinterpret_cast<const sockaddr*>(&name), sizeof(name)) != 0) {
      close(client);
      close(server);
      continue;
    }
    Link& link = links_.emplace_back(Link{WithoutDelay(client), WithoutDelay(server)});
    link.up = std::jthread([&] { Pump(link.client, link.server, link.requests_pass); });
    link.down = std::jthread([&] { Pump(link.server, link.client, link.replies_pass); });
  }
}

void Relay::Pump(int from, int to, const bool& passes) {
  const auto open = [&] {
    const std::lock_guard lock(mutex_);
    return passes;
  };
  std::array<char, 1 << 16> buffer;
  for (ssize_t size; (size = read(from, buffer.data(), buffer.size())) > 0;) {
    if (open() && send(to, buffer.data(), size, MSG_NOSIGNAL) != size) break;
  }
  if (open()) shutdown(to, SHUT_RDWR);
}

void Relay::Cut() {
  const std::lock_guard lock(mutex_);
  for (const Link& link : links_) {
    shutdown(link.client, SHUT_RDWR);
    shutdown(link.server, SHUT_RDWR);
  }
}

void Relay::Freeze() {
  const std::lock_guard lock(mutex_);
  for (Link& link : links_) link.requests_pass = link.replies_pass = false;
}

void Relay::DropReplies() {
  const std::lock_guard lock(mutex_);
  for (Link& link : links_) link.replies_pass = false;
}

void Relay::SetDown(bool down) {
  {
    const std::lock_guard lock(mutex_);
    down_ = down;
  }
  if (down) Cut();
}

}  // namespace throng::testing
