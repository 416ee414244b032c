#pragma once

#include <array>
#include <memory>
#include <optional>
#include <tuple>
#include <utility>

// Boost 1.74 needs <utility> before it.
#include "boost/asio/io_context.hpp"
#include "boost/asio/ip/tcp.hpp"
#include "boost/asio/ssl.hpp"
#include "boost/beast/core/buffers_range.hpp"
#include "boost/beast/websocket/teardown.hpp"

namespace throng::proto {

namespace asio = boost::asio;
namespace beast = boost::beast;

// A TCP connection with or without TLS, as an Asio stream. It erases the types of its handlers, so
// that Beast is compiled once for both kinds, and TLS once for all of Beast's operations.
class ByteStream {
 public:
  using executor_type = asio::io_context::executor_type;
  using Socket = asio::basic_stream_socket<asio::ip::tcp, executor_type>;
  using Tls = asio::ssl::stream<Socket&>;

  ByteStream(asio::io_context& io, asio::ssl::context* tls) : socket_(io) {
    if (tls != nullptr) tls_.emplace(socket_, *tls);
  }

  Socket& socket() { return socket_; }
  Tls* tls() { return tls_ ? &*tls_ : nullptr; }

  // The rest are named by Asio and Beast.
  executor_type get_executor() { return socket_.get_executor(); }

  template <typename Buffers, typename Handler>
  void async_read_some(const Buffers& buffers, Handler&& handler) {
    const asio::mutable_buffer first = Leading<asio::mutable_buffer, 1>(buffers)[0];
    Completion done = Erase(std::forward<Handler>(handler));
    tls_ ? tls_->async_read_some(first, std::move(done))
         : socket_.async_read_some(first, std::move(done));
  }

  template <typename Buffers, typename Handler>
  void async_write_some(const Buffers& buffers, Handler&& handler) {
    const auto parts = Leading<asio::const_buffer, kMostParts>(buffers);
    Completion done = Erase(std::forward<Handler>(handler));
    tls_ ? tls_->async_write_some(parts, std::move(done))
         : socket_.async_write_some(parts, std::move(done));
  }

  template <typename Handler>
  friend void async_teardown(beast::role_type role, ByteStream& stream, Handler&& handler) {
    Completion done =
        Erase([inner = std::forward<Handler>(handler)](beast::error_code error,
                                                       size_t /*bytes*/) mutable { inner(error); });
    stream.tls_ ? stream.tls_->async_shutdown(std::move(done))
                : beast::websocket::async_teardown(role, stream.socket_, std::move(done));
  }

  friend void beast_close_socket(ByteStream& stream) {
    beast::error_code ignored;
    std::ignore = stream.socket_.close(ignored);
  }

 private:
  // Enough for a message, or the head of an HTTP response, to leave in one packet.
  static constexpr size_t kMostParts = 16;

  // Beast's handlers cannot be copied, which std::function needs.
  struct Completion {
    struct Target {
      virtual ~Target() = default;
      virtual void Call(beast::error_code error, size_t bytes) = 0;
    };

    void operator()(beast::error_code error, size_t bytes = 0) const { target->Call(error, bytes); }

    std::unique_ptr<Target> target;
  };

  template <typename Handler>
  static Completion Erase(Handler handler) {
    struct Holder final : Completion::Target {
      explicit Holder(Handler&& given) : held(std::move(given)) {}
      void Call(beast::error_code error, size_t bytes) override { held(error, bytes); }
      Handler held;
    };
    return {std::make_unique<Holder>(std::move(handler))};
  }

  // The first few that are not empty.
  template <typename Buffer, size_t kCount, typename Buffers>
  static std::array<Buffer, kCount> Leading(const Buffers& buffers) {
    std::array<Buffer, kCount> leading;
    size_t count = 0;
    for (const Buffer buffer : beast::buffers_range_ref(buffers)) {
      if (buffer.size() > 0 && count < kCount) leading[count++] = buffer;
    }
    return leading;
  }

  Socket socket_;
  std::optional<Tls> tls_;
};

}  // namespace throng::proto
