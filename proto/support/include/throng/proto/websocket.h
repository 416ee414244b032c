#pragma once

// WebSocket connections for the server and the C++ client. Boost.Beast does the work, in one source
// file, since it is slow to compile.

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace throng::proto {

// Each of these is PEM text.
struct WebSocketTls {
  // Who signed the other end's certificate. Without one, a server asks for no certificate, and a
  // client trusts the system's authorities.
  std::string authority;
  std::string certificate;
  std::string key;
};

struct WebSocketUrl {
  // ws://HOST:PORT or wss://HOST:PORT.
  static absl::StatusOr<WebSocketUrl> Parse(const std::string& text);

  bool tls = false;
  std::string host_and_port;
  std::string host;  // Without brackets.
  std::string port;
};

// One connection, which carries binary messages. Any thread may call it. Callbacks come on the
// connection's own thread, and never from within a call.
class WebSocket {
 public:
  struct Handlers {
    // Only for a server. Anything but OK refuses the upgrade, with that message as the body.
    std::function<absl::Status(std::string_view target, std::string_view origin)> check;
    // Comes once, and first: reads and writes may start, or the reason why they never will.
    std::function<void(const absl::Status&)> opened;
    // Comes once, when the socket has been closed, by either end.
    std::function<void()> closed;
  };

  virtual ~WebSocket() = default;

  // The other end's address and port.
  virtual const std::string& peer() const = 0;

  // Starts the handshakes. The handlers are dropped when it has closed.
  virtual void Start(Handlers handlers) = 0;

  // One at a time. A text message is INVALID_ARGUMENT, and one of over `most_bytes` is
  // RESOURCE_EXHAUSTED; after either, only writing and closing are left. CANCELLED means closed.
  virtual void Read(size_t most_bytes, std::function<void(absl::StatusOr<std::string>)> done) = 0;

  // One at a time. The message is `parts` joined, and they must last until `done`.
  virtual void Write(std::vector<std::string_view> parts, std::function<void(bool ok)> done) = 0;

  // Sends a close frame with the code 4000 + `reason.code()`, and the start of its message.
  virtual void Close(absl::Status reason) = 0;
  virtual void Abort() = 0;
};

// The threads that connections run on.
class WebSocketThreads {
 public:
  // Each thread first calls `prepare`.
  static std::unique_ptr<WebSocketThreads> Start(int count, const std::function<void()>& prepare);

  // Gives the connections a second to close, and aborts the rest.
  virtual ~WebSocketThreads() = default;

  // Parsed certificates and keys, for any number of connections.
  struct TlsContext;
  static absl::StatusOr<std::shared_ptr<TlsContext>> Prepare(const WebSocketTls& tls, bool server);

  // `tls` may be null. The handshakes may take `patience`. After that, a silent peer is pinged
  // every `patience`, and dropped if it takes as long again to answer.
  virtual std::shared_ptr<WebSocket> Accept(int socket, std::shared_ptr<TlsContext> tls,
                                            std::chrono::milliseconds patience) = 0;
  virtual std::shared_ptr<WebSocket> Connect(WebSocketUrl url, std::string target,
                                             std::shared_ptr<TlsContext> tls,
                                             std::chrono::milliseconds patience) = 0;
};

}  // namespace throng::proto
