#include "connection.h"

#include <algorithm>
#include <array>
#include <climits>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "grpcpp/create_channel.h"
#include "grpcpp/security/credentials.h"
#include "throng/proto/errors.h"

namespace throng::client {
namespace {

// By default gRPC waits from one second to two minutes before it connects again.
constexpr int kFirstReconnectMs = 100;
constexpr int kLongestReconnectMs = 1000;
constexpr std::chrono::milliseconds kReconnectPatience{250};

bool IsThisMachine(const std::string& address) {
  constexpr std::array kStarts = {"localhost:", "127.", "0.0.0.0:", "[::1]:", "[::]:"};
  return std::ranges::any_of(kStarts,
                             [&](const char* start) { return address.starts_with(start); });
}

std::shared_ptr<grpc::Channel> ChannelTo(const std::string& address, const ClientOptions& options) {
  grpc::ChannelArguments arguments;
  // Without pings, a stream from a server that has vanished would wait for ever.
  const auto keepalive =
      static_cast<int>(std::clamp<int64_t>(options.keepalive.count(), 1000, INT_MAX));
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, keepalive);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, keepalive);
  // Newer versions of gRPC go by this instead, and would wait a minute.
  arguments.SetInt("grpc.http2.ping_timeout_ms", keepalive);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, kFirstReconnectMs);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, kLongestReconnectMs);
  // A server that restarts in a cluster comes back at another address.
  arguments.SetInt(GRPC_ARG_DNS_MIN_TIME_BETWEEN_RESOLUTIONS_MS, kLongestReconnectMs);
  // A session does its own retrying, and gRPC's costs time for each message.
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  // Otherwise all the clients of a process share one connection, and one another's stalls.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  if (IsThisMachine(address)) {
    // A proxy named by https_proxy would take this address for its own.
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    // These pings size the windows to the network, and there is none.
    arguments.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  }
  const std::optional<Tls>& tls = options.tls;
  return grpc::CreateCustomChannel(
      address,
      tls ? grpc::SslCredentials({tls->authority, tls->key, tls->certificate})
          : grpc::InsecureChannelCredentials(),
      arguments);
}

// gRPC aborts on a header that is not plain text. No such name or token is valid, and the server
// then says so.
bool FitsHeader(const std::string& text) {
  return !text.empty() && std::all_of(text.begin(), text.end(), absl::ascii_isgraph);
}

}  // namespace

Connection::Connection(std::string server, ClientOptions given)
    : address(std::move(server)), options(std::move(given)), channel(ChannelTo(address, options)) {
  if (options.websocket.empty()) return;
  const absl::StatusOr<proto::WebSocketUrl> url = proto::WebSocketUrl::Parse(options.websocket);
  websocket_error = url.status();
  if (url.ok()) websocket = *url;
  if (!url.ok() || !url->tls) return;
  const Tls tls = options.tls.value_or(Tls());
  const auto prepared =
      proto::WebSocketThreads::Prepare({tls.authority, tls.certificate, tls.key}, /*server=*/false);
  websocket_error = prepared.status();
  websocket_tls = prepared.value_or(nullptr);
}

std::unique_ptr<grpc::ClientContext> Connection::StreamContext(const std::string& world,
                                                               const std::string& token) {
  constexpr size_t kLongestName = 256;
  auto context = std::make_unique<grpc::ClientContext>();
  if (world.size() <= kLongestName && FitsHeader(world))
    context->AddMetadata(proto::kWorldHeader, world);
  // One that was read from a file ends in a newline.
  const std::string bare(absl::StripAsciiWhitespace(token));
  if (FitsHeader(bare)) context->AddMetadata("authorization", "Bearer " + bare);
  return context;
}

std::unique_ptr<grpc::ClientContext> Connection::CallContext(const std::string& world) const {
  // Nothing drives an idle channel's attempts to connect, so it would go on failing for seconds
  // after its server was back.
  if (channel->GetState(false) == GRPC_CHANNEL_TRANSIENT_FAILURE) {
    grpc::experimental::ChannelResetConnectionBackoff(channel.get());
    channel->WaitForConnected(std::chrono::system_clock::now() +
                              std::min(kReconnectPatience, options.timeout));
  }
  std::unique_ptr<grpc::ClientContext> context = StreamContext(world, Token());
  context->set_deadline(std::chrono::system_clock::now() + options.timeout);
  return context;
}

double Connection::HeartbeatSeconds(double asked) const {
  const double keepalive = std::chrono::duration<double>(options.keepalive).count();
  return asked != 0 ? asked : std::clamp(keepalive / 2, 0.5, 3600.0);
}

absl::Status Connection::FromGrpc(const grpc::Status& status) const {
  if (status.ok()) return absl::OkStatus();
  const std::string message = status.error_message();
  if (!absl::StartsWith(message, "failed to connect"))
    return {static_cast<absl::StatusCode>(status.error_code()), message};
  const char* hint =
      options.tls ? ", or TLS with it failed: check the certificates" : ", or it needs TLS";
  return absl::UnavailableError(absl::StrCat("cannot reach a server at ", address,
                                             absl::StrContains(message, "refused") ? "" : hint));
}

}  // namespace throng::client
