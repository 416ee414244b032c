#include "rpc/websocket_endpoint.h"

#include <unistd.h>

#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "rpc/transport.h"

namespace throng::server {
namespace {

// All that someone unknown can make the server hold: as much as gRPC's headers, with room for a
// token that is too large to get an error that says so.
constexpr size_t kMostOpenBytes = 64 << 10;

// Beyond max_streams, for those that are opening, closing or being told that there is no room.
constexpr uint64_t kSpareSockets = 1024;

absl::StatusOr<std::string> WorldIn(std::string_view target) {
  absl::string_view name(target.data(), target.size());
  if (absl::ConsumePrefix(&name, "/v1/worlds/") && absl::ConsumeSuffix(&name, "/join") &&
      !name.empty() && name.find_first_of("/?") == absl::string_view::npos) {
    return std::string(name);
  }
  // The target is not repeated, since someone may have put a token in it.
  return absl::NotFoundError(
      "the address must be /v1/worlds/NAME/join, with no query: a token goes in Open.token");
}

class WebSocketTransport final : public Transport,
                                 public std::enable_shared_from_this<WebSocketTransport> {
 public:
  WebSocketTransport(std::shared_ptr<proto::WebSocket> socket, Backend& backend,
                     int patience_seconds)
      : socket_(std::move(socket)), backend_(backend), patience_seconds_(patience_seconds) {
    header_.peer = "websocket:" + socket_->peer();
    header_.token = absl::UnauthenticatedError("this server needs a token, in Open.token");
    header_.world_source = "the world in the address";
  }

  void set_world(std::string world) { header_.world = std::move(world); }

  void Break(const absl::Status& reason) {
    if (const std::shared_ptr<Listener> held = listener()) held->OnBroken(reason);
  }

  void Attach(std::shared_ptr<Listener> listener) override {
    const MutexLock lock(mutex_);
    listener_ = std::move(listener);
    deadline_ = backend_.timers.At(
        absl::Now() + absl::Seconds(patience_seconds_), [weak = weak_from_this()] {
          const auto self = weak.lock();
          if (self == nullptr) return;
          self->Break(absl::DeadlineExceededError(
              absl::StrFormat("no open came within %d s", self->patience_seconds_)));
        });
  }

  const CallHeader& header() const override { return header_; }
  bool token_comes_in_open() const override { return true; }

  void OnIdentified(size_t bytes, const char* limit_name) override {
    const MutexLock lock(mutex_);
    deadline_.reset();
    most_bytes_ = bytes;
    limit_name_ = limit_name;
  }

  void Post(std::function<void()> job) override { backend_.pools.quick.Post(std::move(job)); }

  void StartRead(grpc::ByteBuffer& into) override {
    const MutexLock lock(mutex_);
    socket_->Read(most_bytes_, [&into, held = listener_,
                                limit = limit_name_](const absl::StatusOr<std::string>& message) {
      if (absl::IsResourceExhausted(message.status())) {
        return held->OnBroken(absl::ResourceExhaustedError(
            absl::StrCat(message.status().message(), ", which is ", limit)));
      }
      if (absl::IsCancelled(message.status()))
        return held->OnBroken(absl::CancelledError("the client has gone"));
      if (!message.ok()) return held->OnBroken(message.status());
      const grpc::Slice slice(*message);
      into = grpc::ByteBuffer(&slice, 1);
      held->OnReadDone(true);
    });
  }

  // The slices refer to the bytes that other streams share, so nothing is copied.
  void StartWrite(const grpc::ByteBuffer& message, Flush /*flush*/) override {
    const auto slices = std::make_shared<std::vector<grpc::Slice>>();
    static_cast<void>(message.Dump(slices.get()));
    std::vector<std::string_view> parts;
    for (const grpc::Slice& slice : *slices)
      parts.emplace_back(reinterpret_cast<const char*>(slice.begin()), slice.size());
    socket_->Write(std::move(parts),
                   [slices, held = listener()](bool ok) { held->OnWriteDone(ok); });
  }

  void Finish(const absl::Status& reason) override {
    socket_->Close(reason);
    std::shared_ptr<Listener> last;  // Freed after the lock is released.
    const MutexLock lock(mutex_);
    deadline_.reset();
    last.swap(listener_);
  }

  void Abort() override { socket_->Abort(); }

 private:
  std::shared_ptr<Listener> listener() {
    const MutexLock lock(mutex_);
    return listener_;
  }

  const std::shared_ptr<proto::WebSocket> socket_;
  Backend& backend_;
  const int patience_seconds_;
  CallHeader header_;

  Mutex mutex_;
  std::shared_ptr<Listener> listener_ ABSL_GUARDED_BY(mutex_);
  Timer deadline_ ABSL_GUARDED_BY(mutex_);
  size_t most_bytes_ ABSL_GUARDED_BY(mutex_) = kMostOpenBytes;
  const char* limit_name_ ABSL_GUARDED_BY(mutex_) = "the most for an open";
};

}  // namespace

absl::StatusOr<std::unique_ptr<WebSocketEndpoint>> WebSocketEndpoint::Start(
    const ListenAddress& address, const Credentials& credentials, Options options,
    Backend& backend) {
  std::unique_ptr<WebSocketEndpoint> endpoint(new WebSocketEndpoint(std::move(options), backend));
  if (!credentials.tls_cert.empty()) {
    auto tls = proto::WebSocketThreads::Prepare(
        {credentials.tls_client_ca, credentials.tls_cert, credentials.tls_key}, /*server=*/true);
    THRONG_RETURN_IF_ERROR(tls.status());
    endpoint->tls_ = *std::move(tls);
  }
  auto listener =
      Listener::Bind(address.name, address.port, 1000 * endpoint->options_.keepalive_seconds);
  THRONG_RETURN_IF_ERROR(listener.status());
  endpoint->threads_ = proto::WebSocketThreads::Start(endpoint->options_.threads,
                                                      [] { BecomeBackgroundThread("websocket"); });
  endpoint->listener_ = *std::move(listener);
  endpoint->listener_->Start(
      {.accepted = [&self = *endpoint](int /*listener*/, int socket) { self.Accept(socket); },
       .refused = [&backend] { backend.meters.refused_connections.Increment(); }});
  return endpoint;
}

void WebSocketEndpoint::Accept(int socket) {
  if (sockets_ >= backend_.limits.max_streams + kSpareSockets) {
    close(socket);
    return backend_.meters.refused_connections.Increment();
  }
  ++sockets_;
  const std::shared_ptr<proto::WebSocket> connection =
      threads_->Accept(socket, tls_, std::chrono::seconds(options_.keepalive_seconds));
  const auto transport =
      std::make_shared<WebSocketTransport>(connection, backend_, options_.keepalive_seconds);
  connection->Start({.check =
                         [this, transport](std::string_view target, std::string_view origin) {
                           THRONG_RETURN_IF_ERROR(options_.origins.Check(origin));
                           const absl::StatusOr<std::string> world = WorldIn(target);
                           if (world.ok()) transport->set_world(*world);
                           return world.status();
                         },
                     .opened =
                         [this, transport](const absl::Status& status) {
                           status.ok() ? ServeJoin(backend_, transport)
                                       : backend_.meters.refused_connections.Increment();
                         },
                     .closed =
                         [this, transport] {
                           transport->Break(absl::CancelledError("the client has gone"));
                           --sockets_;
                         }});
}

}  // namespace throng::server
