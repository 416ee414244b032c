#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "throng/v1/simulation_service.pb.h"

namespace throng::testing {

// A WebSocket client written from RFC 6455, which can also send what a library would not, and
// answers no ping. Every read waits for the server.
class RawWebSocket {
 public:
  enum Opcode : uint8_t { kContinuation = 0, kText = 1, kBinary = 2, kClose = 8, kPing = 9 };

  struct Message {
    Opcode opcode;
    std::string payload;

    int close_code() const {
      return static_cast<uint8_t>(payload.at(0)) << 8 | static_cast<uint8_t>(payload.at(1));
    }
  };

  // Only opens the TCP connection, to a port of 127.0.0.1.
  explicit RawWebSocket(const std::string& address);
  RawWebSocket(const RawWebSocket&) = delete;
  ~RawWebSocket();

  // The head of the response, and after a refusal its body too.
  std::string Upgrade(const std::string& target, const std::string& extra_headers = "");

  void SendBytes(const std::string& bytes) const;
  void SendFrame(Opcode opcode, const std::string& payload, bool last = true) const;
  // A JoinRequest, given as JSON.
  void Send(const std::string& request) const;

  // Until the server hangs up.
  std::string Rest() const { return Read(SIZE_MAX); }
  // The next that is not a ping. Empty if the server hangs up first.
  std::optional<Message> NextMessage() const;
  v1::JoinResponse Next() const;
  // Passes over responses of other kinds.
  v1::JoinResponse Next(v1::JoinResponse::KindCase kind) const;

 private:
  std::string Read(size_t bytes) const;

  int socket_;
};

}  // namespace throng::testing
