#include "throng/proto/websocket.h"

#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <thread>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "absl/synchronization/mutex.h"
#include "byte_stream.h"
// After that, for the sake of <utility>:
#include "boost/asio/connect.hpp"
#include "boost/beast/core/buffers_to_string.hpp"
#include "boost/beast/websocket.hpp"
#include "throng/proto/errors.h"

namespace throng::proto {

struct WebSocketThreads::TlsContext {
  asio::ssl::context context{asio::ssl::context::tls};
};

namespace {

namespace http = beast::http;
namespace websocket = beast::websocket;
using asio::ip::tcp;
using beast::error_code;
using std::chrono::milliseconds;
using TlsContext = WebSocketThreads::TlsContext;

// A browser sends the site's cookies along.
constexpr uint32_t kMostHeaderBytes = 32 << 10;
// RFC 6455 leaves the close codes from here on to applications, and this much room for a reason.
constexpr int kFirstCloseCode = 4000;
constexpr size_t kLongestCloseReason = 123;
constexpr absl::Duration kStopGrace = absl::Seconds(1);
// For the owners of aborted connections to let go of them.
constexpr absl::Duration kReleaseGrace = absl::Seconds(5);

std::string_view View(beast::string_view text) { return {text.data(), text.size()}; }

// Each has one thread, so a connection needs no lock.
using Loop = std::shared_ptr<asio::io_context>;

class Connection final : public WebSocket, public std::enable_shared_from_this<Connection> {
 public:
  Connection(Loop loop, std::shared_ptr<TlsContext> tls, milliseconds patience)
      : loop_(std::move(loop)),
        tls_(std::move(tls)),
        patience_(patience),
        stream_(*loop_, tls_ != nullptr ? &tls_->context : nullptr),
        deadline_(*loop_) {
    stream_.binary(true);
    stream_.auto_fragment(false);
    // Beast's own limit would close the socket before the reason could be sent.
    stream_.read_message_max(0);
    stream_.set_option(websocket::stream_base::timeout{patience, 2 * patience, true});
  }

  void Adopt(int handle) {
    tcp::endpoint local;
    auto size = static_cast<socklen_t>(local.capacity());
    getsockname(handle, local.data(), &size);
    error_code error;
    if (socket().assign(local.protocol(), handle, error); error) close(handle);
    const tcp::endpoint remote = socket().remote_endpoint(error);
    peer_ = absl::StrCat(remote.address().to_string(), ":", remote.port());
  }

  void Aim(WebSocketUrl url, std::string target) {
    peer_ = url.host_and_port;
    url_ = std::move(url);
    target_ = std::move(target);
  }

  const std::string& peer() const override { return peer_; }

  void Start(Handlers handlers) override {
    Post([this, handlers = std::move(handlers)] {
      handlers_ = handlers;
      deadline_.expires_after(patience_);
      deadline_.async_wait([self = shared_from_this()](error_code cancelled) {
        if (!cancelled) self->Drop("the handshake timed out");
      });
      url_ ? Dial() : Secure();
    });
  }

  void Read(size_t most_bytes, std::function<void(absl::StatusOr<std::string>)> done) override {
    Post([this, most_bytes, done = std::move(done)] { ReadMore(most_bytes, done); });
  }

  void Write(std::vector<std::string_view> parts, std::function<void(bool)> done) override {
    Post([this, parts = std::move(parts), done = std::move(done)] {
      std::vector<asio::const_buffer> buffers;
      buffers.reserve(parts.size());
      for (const std::string_view part : parts) buffers.emplace_back(part.data(), part.size());
      stream_.async_write(buffers, [self = shared_from_this(), done](error_code error, size_t) {
        done(!error);
        if (error) self->Drop(error.message());
      });
    });
  }

  void Close(absl::Status reason) override {
    Post([this, reason = std::move(reason)] {
      if (!stream_.is_open()) return Drop("it was closed");
      // It must be valid UTF-8, wherever it is cut.
      std::string text(reason.message().substr(0, kLongestCloseReason));
      std::ranges::replace_if(text, std::not_fn(absl::ascii_isprint), '?');
      const auto code =
          static_cast<websocket::close_code>(kFirstCloseCode + static_cast<int>(reason.code()));
      stream_.async_close({code, text}, [self = shared_from_this()](error_code /*error*/) {
        self->Drop("it was closed");
      });
    });
  }

  void Abort() override {
    Post([this] { Drop("it was closed"); });
  }

 private:
  ByteStream::Socket& socket() { return stream_.next_layer().socket(); }

  void Post(std::function<void()> job) {
    asio::post(*loop_, [self = shared_from_this(), job = std::move(job)] { job(); });
  }

  // The handler of one step of the opening, which goes on to `next`.
  auto Then(void (Connection::*next)()) {
    return [self = shared_from_this(), next](error_code error, auto&&... /*results*/) {
      error ? self->Drop(error.message()) : ((*self).*next)();
    };
  }

  void Dial() {
    const auto resolver = std::make_shared<tcp::resolver>(*loop_);
    resolver->async_resolve(url_->host, url_->port,
                            [this, self = shared_from_this(), resolver](
                                error_code error, const tcp::resolver::results_type& found) {
                              if (error || !handlers_) return Drop(error.message());
                              asio::async_connect(socket(), found, Then(&Connection::Secure));
                            });
  }

  void Secure() {
    error_code ignored;
    std::ignore = socket().set_option(tcp::no_delay(true), ignored);
    const auto next = url_ ? &Connection::SendUpgrade : &Connection::ReadUpgrade;
    ByteStream::Tls* tls = stream_.next_layer().tls();
    if (tls == nullptr) return (this->*next)();
    if (SSL* ssl = tls->native_handle();
        url_ && X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl), url_->host.c_str()) != 1) {
      SSL_set_tlsext_host_name(ssl, url_->host.c_str());
      SSL_set1_host(ssl, url_->host.c_str());
    }
    tls->async_handshake(url_ ? ByteStream::Tls::client : ByteStream::Tls::server, Then(next));
  }

  void SendUpgrade() {
    stream_.async_handshake(
        response_, url_->host_and_port, target_,
        [this, self = shared_from_this()](error_code error) {
          if (error != websocket::error::upgrade_declined)
            return error ? Drop(error.message()) : Opened();
          Drop(absl::StrCat("HTTP ", response_.result_int(), ": ", Quoted(response_.body())));
        });
  }

  void ReadUpgrade() {
    request_.emplace().header_limit(kMostHeaderBytes);
    http::async_read(
        stream_.next_layer(), buffer_, *request_,
        [this, self = shared_from_this()](error_code error, size_t /*bytes*/) {
          if (!handlers_) return;
          if (error) return Refuse(absl::InvalidArgumentError("bad HTTP: " + error.message()));
          const auto& request = request_->get();
          absl::Status allowed =
              handlers_->check(View(request.target()), View(request[http::field::origin]));
          if (!websocket::is_upgrade(request))
            allowed.Update(absl::InvalidArgumentError("this address is only for WebSocket"));
          allowed.ok() ? stream_.async_accept(request, Then(&Connection::Opened)) : Refuse(allowed);
        });
  }

  void Refuse(const absl::Status& reason) {
    response_.result(absl::IsPermissionDenied(reason) ? http::status::forbidden
                     : absl::IsNotFound(reason)       ? http::status::not_found
                                                      : http::status::bad_request);
    response_.set(http::field::content_type, "text/plain");
    response_.keep_alive(false);
    response_.body() = absl::StrCat(reason.message(), "\n");
    response_.prepare_payload();
    refusal_ = reason;
    http::async_write(stream_.next_layer(), response_, Then(&Connection::HangUp));
  }

  // Closing with bytes unread would reset the connection, and could lose the response.
  void HangUp() {
    async_teardown(beast::role_type::server, stream_.next_layer(),
                   [self = shared_from_this()](error_code /*error*/) { self->Drop("refused"); });
  }

  void Opened() {
    if (!handlers_) return;
    deadline_.cancel();
    request_.reset();
    buffer_ = {};
    std::exchange(handlers_->opened, nullptr)(absl::OkStatus());
  }

  void ReadMore(size_t most_bytes, std::function<void(absl::StatusOr<std::string>)> done) {
    // Memory grows with the bytes that have come, not with what a header announces.
    constexpr size_t kLeastRead = 1024;
    stream_.async_read_some(
        buffer_.prepare(std::max(buffer_.size(), kLeastRead)),
        [this, self = shared_from_this(), most_bytes, done = std::move(done)](error_code error,
                                                                              size_t bytes) {
          if (error) {
            done(absl::CancelledError(error.message()));
            return Drop(error.message());
          }
          buffer_.commit(bytes);
          if (stream_.got_text())
            return done(absl::InvalidArgumentError("a message is text, but must be binary"));
          if (buffer_.size() > most_bytes) {
            return done(absl::ResourceExhaustedError(
                absl::StrCat("a message has more than ", most_bytes, " bytes")));
          }
          if (!stream_.is_message_done()) return ReadMore(most_bytes, done);
          done(beast::buffers_to_string(std::exchange(buffer_, {}).data()));
        });
  }

  void Drop(const std::string& why) {
    deadline_.cancel();
    // This stops Beast's timer, which would keep the thread from ending.
    stream_.set_option(websocket::stream_base::timeout{websocket::stream_base::none(),
                                                       websocket::stream_base::none(), false});
    beast_close_socket(stream_.next_layer());
    const std::optional<Handlers> handlers = std::exchange(handlers_, std::nullopt);
    if (!handlers) return;
    if (handlers->opened) handlers->opened(refusal_.ok() ? absl::UnavailableError(why) : refusal_);
    handlers->closed();
  }

  const Loop loop_;
  const std::shared_ptr<TlsContext> tls_;
  const milliseconds patience_;
  std::string peer_;
  std::optional<WebSocketUrl> url_;  // Only for a client.
  std::string target_;

  websocket::stream<ByteStream, /*deflateSupported=*/false> stream_;
  asio::steady_timer deadline_;
  std::optional<Handlers> handlers_;  // From Start until it is closed.
  beast::flat_buffer buffer_;
  std::optional<http::request_parser<http::empty_body>> request_;
  websocket::response_type response_;
  absl::Status refusal_;
};

class Threads final : public WebSocketThreads {
 public:
  Threads(int count, const std::function<void()>& prepare) {
    for (int i = 0; i < count; ++i) {
      const Loop loop = loops_.emplace_back(std::make_shared<asio::io_context>(1));
      threads_.emplace_back([loop, prepare] {
        prepare();
        const auto busy = asio::make_work_guard(*loop);
        loop->run();
      });
    }
  }

  ~Threads() override {
    AwaitNone(kStopGrace);
    for (const std::shared_ptr<Connection>& connection : Living()) connection->Abort();
    AwaitNone(kReleaseGrace);
    for (const Loop& loop : loops_) loop->stop();
    for (std::thread& thread : threads_) thread.join();
  }

  std::shared_ptr<WebSocket> Accept(int socket, std::shared_ptr<TlsContext> tls,
                                    milliseconds patience) override {
    const std::shared_ptr<Connection> connection = Add(std::move(tls), patience);
    connection->Adopt(socket);
    return connection;
  }

  std::shared_ptr<WebSocket> Connect(WebSocketUrl url, std::string target,
                                     std::shared_ptr<TlsContext> tls,
                                     milliseconds patience) override {
    const std::shared_ptr<Connection> connection = Add(std::move(tls), patience);
    connection->Aim(std::move(url), std::move(target));
    return connection;
  }

 private:
  struct Census {
    absl::Mutex mutex;
    std::map<Connection*, std::weak_ptr<Connection>> living ABSL_GUARDED_BY(mutex);

    bool empty() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex) { return living.empty(); }
  };

  std::shared_ptr<Connection> Add(std::shared_ptr<TlsContext> tls, milliseconds patience) {
    const std::shared_ptr<Connection> connection(
        new Connection(loops_[next_loop_++ % loops_.size()], std::move(tls), patience),
        [census = census_](Connection* last) {
          const std::unique_ptr<Connection> owned(last);
          const absl::MutexLock lock(&census->mutex);
          census->living.erase(last);
        });
    const absl::MutexLock lock(&census_->mutex);
    census_->living.emplace(connection.get(), connection);
    return connection;
  }

  std::vector<std::shared_ptr<Connection>> Living() const {
    std::vector<std::shared_ptr<Connection>> all;
    const absl::MutexLock lock(&census_->mutex);
    for (const auto& [address, weak] : census_->living) {
      if (auto connection = weak.lock()) all.push_back(std::move(connection));
    }
    return all;
  }

  void AwaitNone(absl::Duration longest) const {
    const absl::MutexLock lock(&census_->mutex);
    census_->mutex.AwaitWithTimeout(absl::Condition(census_.get(), &Census::empty), longest);
  }

  const std::shared_ptr<Census> census_ = std::make_shared<Census>();
  std::vector<Loop> loops_;
  std::vector<std::thread> threads_;
  std::atomic<size_t> next_loop_ = 0;
};

}  // namespace

absl::StatusOr<WebSocketUrl> WebSocketUrl::Parse(const std::string& text) {
  absl::string_view rest = absl::StripSuffix(text, "/");
  const bool tls = absl::ConsumePrefix(&rest, "wss://");
  const bool known = tls || absl::ConsumePrefix(&rest, "ws://");
  const size_t colon = rest.rfind(':');
  uint32_t port = 0;
  if (!known || colon == absl::string_view::npos || colon == 0 ||
      !absl::SimpleAtoi(rest.substr(colon + 1), &port) || port > UINT16_MAX) {
    return absl::InvalidArgumentError(
        absl::StrCat("the WebSocket address is ", Quoted(text),
                     ", but must be ws://HOST:PORT or wss://HOST:PORT"));
  }
  const absl::string_view host =
      absl::StripSuffix(absl::StripPrefix(rest.substr(0, colon), "["), "]");
  return WebSocketUrl{tls, std::string(rest), std::string(host), absl::StrCat(port)};
}

std::unique_ptr<WebSocketThreads> WebSocketThreads::Start(int count,
                                                          const std::function<void()>& prepare) {
  return std::make_unique<Threads>(count, prepare);
}

absl::StatusOr<std::shared_ptr<TlsContext>> WebSocketThreads::Prepare(const WebSocketTls& tls,
                                                                      bool server) {
  try {
    auto prepared = std::make_shared<TlsContext>();
    asio::ssl::context& context = prepared->context;
    SSL_CTX_set_min_proto_version(context.native_handle(), TLS1_2_VERSION);
    if (!tls.certificate.empty()) {
      context.use_certificate_chain(asio::buffer(tls.certificate));
      context.use_private_key(asio::buffer(tls.key), asio::ssl::context::pem);
    }
    if (!tls.authority.empty()) {
      context.add_certificate_authority(asio::buffer(tls.authority));
    } else if (!server) {
      context.set_default_verify_paths();
    }
    if (!server || !tls.authority.empty())
      context.set_verify_mode(asio::ssl::verify_peer | asio::ssl::verify_fail_if_no_peer_cert);
    // Without a name, OpenSSL fails a client that has a certificate and resumes a session.
    constexpr unsigned char kSessionName[] = "throng";
    SSL_CTX_set_session_id_context(context.native_handle(), kSessionName, sizeof(kSessionName));
    return prepared;
  } catch (const boost::system::system_error& error) {
    return absl::InvalidArgumentError(absl::StrCat("TLS cannot be set up: ", error.what()));
  }
}

}  // namespace throng::proto
