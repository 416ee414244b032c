#include "support/raw_websocket.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include <stdexcept>

#include "support/messages.h"

namespace throng::testing {

RawWebSocket::RawWebSocket(const std::string& address)
    : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const int on = 1;
  setsockopt(socket_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));
  const sockaddr_in server{
      AF_INET, htons(std::stoi(address.substr(address.rfind(':') + 1))), {htonl(INADDR_LOOPBACK)}};
  EXPECT_EQ(connect(socket_, reinterpret_cast<const sockaddr*>(&server), sizeof(server)), 0);
}

RawWebSocket::~RawWebSocket() { close(socket_); }

std::string RawWebSocket::Upgrade(const std::string& target, const std::string& extra_headers) {
  SendBytes(absl::StrCat("GET ", target,
                         " HTTP/1.1\r\nHost: throng\r\nUpgrade: websocket\r\n"
                         "Connection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
                         "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n",
                         extra_headers, "\r\n"));
  std::string head;
  for (std::string byte; !head.ends_with("\r\n\r\n") && !(byte = Read(1)).empty();) head += byte;
  return head.starts_with("HTTP/1.1 101") ? head : head + Rest();
}

void RawWebSocket::SendBytes(const std::string& bytes) const {
  send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

void RawWebSocket::SendFrame(Opcode opcode, const std::string& payload, bool last) const {
  const size_t size = payload.size();
  const int extra = size < 126 ? 0 : size < 65'536 ? 2 : 8;
  std::string frame = {static_cast<char>((last ? 0x80 : 0) | opcode),
                       static_cast<char>(0x80 | (extra == 0   ? size
                                                 : extra == 2 ? 126
                                                              : 127))};
  for (int byte = extra - 1; byte >= 0; --byte) frame += static_cast<char>(size >> 8 * byte);
  constexpr std::string_view kMask = "mask";
  frame += kMask;
  for (size_t i = 0; i < size; ++i) frame += static_cast<char>(payload[i] ^ kMask[i % 4]);
  SendBytes(frame);
}

void RawWebSocket::Send(const std::string& request) const {
  SendFrame(kBinary, Json<v1::JoinRequest>(request).SerializeAsString());
}

std::optional<RawWebSocket::Message> RawWebSocket::NextMessage() const {
  for (;;) {
    const std::string head = Read(2);
    if (head.size() < 2) return std::nullopt;
    size_t size = head[1] & 0x7F;
    if (size >= 126) {
      for (const uint8_t byte : Read(std::exchange(size, 0) == 126 ? 2 : 8))
        size = size << 8 | byte;
    }
    Message message{static_cast<Opcode>(head[0] & 0x0F), Read(size)};
    if (message.payload.size() < size) return std::nullopt;
    if (message.opcode != kPing) return message;
  }
}

v1::JoinResponse RawWebSocket::Next() const {
  const Message message = NextMessage().value();
  v1::JoinResponse response;
  if (message.opcode != kBinary || !response.ParseFromString(message.payload))
    throw std::runtime_error("the message is not a JoinResponse: " + message.payload);
  return response;
}

v1::JoinResponse RawWebSocket::Next(v1::JoinResponse::KindCase kind) const {
  for (;;) {
    if (v1::JoinResponse response = Next(); response.kind_case() == kind) return response;
  }
}

std::string RawWebSocket::Read(size_t bytes) const {
  std::string all;
  std::array<char, 1 << 16> some;
  while (all.size() < bytes) {
    const ssize_t got = recv(socket_, some.data(), std::min(some.size(), bytes - all.size()), 0);
    if (got <= 0) break;
    all.append(some.data(), got);
  }
  return all;
}

}  // namespace throng::testing
