#include "rpc/server.h"

#include <algorithm>
#include <climits>
#include <condition_variable>
#include <deque>
#include <thread>

#include "grpc/support/log.h"
#include "grpcpp/ext/proto_server_reflection_plugin.h"
#include "grpcpp/grpcpp.h"
#include "grpcpp/resource_quota.h"
#include "rpc/blocking_call.h"
#include "rpc/grpc_service.h"
#include "rpc/health_service.h"
#include "rpc/metrics_endpoint.h"
#include "rpc/websocket_endpoint.h"
#include "system/listener.h"
#include "system/log.h"
#include "system/mutex.h"
#include "system/quotas.h"
#include "throng/proto/errors.h"

// From this version on, gRPC logs through Abseil.
#if GRPC_CPP_VERSION_MAJOR > 1 || GRPC_CPP_VERSION_MINOR >= 65
#include "absl/log/globals.h"
#include "absl/log/initialize.h"
#include "absl/log/log_sink_registry.h"
#endif

namespace throng::server {
namespace {

// A client that has stopped reading never hears that its stream has ended.
constexpr std::chrono::seconds kShutdownGrace{1};

constexpr int kShortestClientPingMs = 500;

// Room for a token that is too large to get an error that says so.
constexpr int kMostMetadataBytes = 64 << 10;
constexpr int kThreadsBesideTransfers = 64;

// The worlds need the rest. A lone loop also has gRPC's sockets to itself, which is cheapest.
constexpr int kCoresPerLoop = 2;

// A stored world keeps its database open, with two side files.
constexpr size_t kFilesPerWorld = 3;
// Worlds leave these, so that an admin can still connect and delete some.
constexpr size_t kFilesBesideWorlds = 2 * Listener::kReservedFiles + 32;

constexpr std::chrono::milliseconds kTendInterval{250};

absl::StatusOr<ListenAddress> CheckExposure(const char* flag, const std::string& text,
                                            const ServerOptions& options,
                                            const Credentials& credentials) {
  absl::StatusOr<ListenAddress> address = ListenAddress::Parse(flag, text);
  if (!address.ok() || address->loopback || options.insecure || credentials.identify_callers())
    return address;
  return absl::InvalidArgumentError(absl::StrCat(
      flag, " is ", proto::Quoted(text),
      ", which other machines can reach, but nothing says who may call: give --token-secret-file, "
      "--token-public-key-file or --tls-client-ca, or else --insecure"));
}

std::shared_ptr<grpc::ServerCredentials> TransportFor(const Credentials& credentials) {
  if (credentials.tls_cert.empty()) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions tls(
      credentials.tls_client_ca.empty()
          ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
          : GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  tls.pem_root_certs = credentials.tls_client_ca;
  tls.pem_key_cert_pairs.push_back({credentials.tls_key, credentials.tls_cert});
  return grpc::SslServerCredentials(tls);
}

void SetUpGrpc() {
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
#if GRPC_CPP_VERSION_MAJOR > 1 || GRPC_CPP_VERSION_MINOR >= 65
  static struct : absl::LogSink {
    void Send(const absl::LogEntry& entry) override {
      if (entry.log_severity() >= absl::LogSeverity::kError)
        LogWarning(absl::StrCat("gRPC: ", entry.text_message()));
    }
  } sink;
  absl::InitializeLog();
  absl::SetStderrThreshold(absl::LogSeverityAtLeast::kFatal);
  absl::AddLogSink(&sink);
#else
  gpr_set_log_function(
      [](gpr_log_func_args* line) { LogWarning(absl::StrCat("gRPC: ", line->message)); });
#endif
}

void FitWorldsToFileLimit(ServerOptions& options) {
  const size_t files = RaiseFileLimit();
  const size_t most =
      (std::max(files, kFilesBesideWorlds + kFilesPerWorld) - kFilesBesideWorlds) / kFilesPerWorld;
  uint32_t& worlds = options.environment.limits.max_worlds;
  if (options.data_dir.empty() || worlds <= most) return;
  worlds = most;
  LogWarning(absl::StrFormat("the limit on open files is %d, so max_worlds is %d", files, most));
}

// Fills in the automatic choices, and finds bad ones before any world needs them.
absl::Status Resolve(Environment& environment) {
  environment.threads = ThreadsFor(environment.threads);
  const absl::StatusOr<Simulation> probe =
      Simulation::Create({.threads = environment.threads, .simd = environment.simd},
                         {.max_agents = environment.limits.max_agents});
  if (!probe.ok()) return probe.status();
  environment.threads = probe->threads();
  environment.simd = probe->simd();
  return absl::OkStatus();
}

void Configure(grpc::ServerBuilder& builder, const ServerOptions& options, bool loopback) {
  const ServerLimits& limits = options.environment.limits;
  builder.AddChannelArgument(GRPC_ARG_MAX_METADATA_SIZE, kMostMetadataBytes);
  // Without pings, a frozen client would hold its streams for ever.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 1000 * options.keepalive_seconds);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 1000 * options.keepalive_seconds);
  // Newer versions of gRPC go by this instead, and would wait a minute.
  builder.AddChannelArgument("grpc.http2.ping_timeout_ms", 1000 * options.keepalive_seconds);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS,
                             kShortestClientPingMs);
  builder.AddChannelArgument(
      GRPC_ARG_MAX_CONCURRENT_STREAMS,
      static_cast<int>(
          std::min<uint64_t>(uint64_t{limits.max_streams} + BlockingCall::kMostAtOnce, INT_MAX)));
  // These pings size the windows to the network, and within one machine there is none.
  if (loopback) builder.AddChannelArgument(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  // Nothing serves its figures, and it reads the clock for each message.
  builder.AddChannelArgument(GRPC_ARG_ENABLE_CHANNELZ, 0);
  // Each stream of reflection blocks a thread too, and needs no token.
  builder.SetResourceQuota(
      grpc::ResourceQuota().SetMaxThreads(BlockingCall::kMostAtOnce + kThreadsBesideTransfers));
  builder.SetMaxReceiveMessageSize(
      static_cast<int>(std::min<uint32_t>(limits.max_message_bytes, INT_MAX)));
}

}  // namespace

struct Server::Parts {
  Parts(ServerOptions given, const Credentials& credentials, std::unique_ptr<Store> opened)
      : options(std::move(given)),
        store(std::move(opened)),
        gate(credentials.token_keys, options.environment.limits, *options.clock, meters) {}

  Environment Observed() {
    Environment environment = options.environment;
    if (!options.metrics_listen.empty()) environment.observer = &meters;
    return environment;
  }

  absl::Status StartGrpc(const Credentials& credentials, bool loopback) {
    grpc::ServerBuilder builder;
    Configure(builder, options, loopback);
    acceptor = builder.experimental().AddExternalConnectionAcceptor(
        grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD,
        TransportFor(credentials));
    for (const auto& service : services) builder.RegisterService(service->service());
    builder.RegisterAsyncGenericService(health.service());
    for (int i = 0; i < std::max(options.environment.threads / kCoresPerLoop, 1); ++i)
      loops.emplace_back(builder.AddCompletionQueue());
    grpc = builder.BuildAndStart();
    if (grpc == nullptr) return absl::UnavailableError("gRPC did not start");
    for (EventLoop& loop : loops) {
      for (const auto& service : services) service->Accept(loop);
      health.Accept(loop);
      loop.Start();
    }
    return absl::OkStatus();
  }

  absl::Status ListenForWebSockets(const ListenAddress& where, const Credentials& credentials,
                                   const AllowedOrigins& origins) {
    auto started = WebSocketEndpoint::Start(
        where, credentials, {origins, options.keepalive_seconds, options.environment.threads},
        backend);
    THRONG_RETURN_IF_ERROR(
        proto::At("cannot listen on " + proto::Quoted(options.websocket_listen), started.status()));
    websocket = *std::move(started);
    websocket_address = absl::StrCat(where.host, ":", websocket->port());
    return absl::OkStatus();
  }

  void Tend(const std::stop_token& stop) {
    Mutex mutex;  // It guards nothing, but the wait needs one.
    MutexLock lock(mutex);
    std::condition_variable_any stopped;
    while (!stopped.wait_for<std::unique_lock<std::mutex>>(lock, stop, kTendInterval,
                                                           [&] { return stop.stop_requested(); }))
      registry.Tend();
  }

  const ServerOptions options;
  const std::unique_ptr<Store> store;
  ServerMeters meters;
  Gate gate;
  // Two at least, so that one large chunk does not hold up every small answer.
  Pools pools{std::max(options.environment.threads, 2)};
  std::deque<EventLoop> loops;
  Registry registry{Observed(), store.get(), *options.clock, pools.quick};
  Timers timers;
  Backend backend{registry, gate, pools, *options.clock, timers, meters};
  const std::array<std::unique_ptr<GrpcService>, 3> services = {
      MakeWorldService(backend), MakeSimulationService(backend), MakeMoveService(backend)};
  HealthService health{
      {"throng.v1.WorldService", "throng.v1.SimulationService", "throng.v1.MoveService"}};
  std::unique_ptr<MetricsEndpoint> metrics;
  std::unique_ptr<grpc::Server> grpc;
  std::unique_ptr<grpc::experimental::ExternalConnectionAcceptor> acceptor;
  std::unique_ptr<Listener> listener;
  std::unique_ptr<WebSocketEndpoint> websocket;
  std::jthread tender;
  std::string address;
  std::string metrics_address;
  std::string websocket_address;
};

absl::StatusOr<std::unique_ptr<Server>> Server::Listen(ServerOptions options) {
  const absl::StatusOr<Credentials> credentials = Credentials::Load(options.credentials);
  THRONG_RETURN_IF_ERROR(credentials.status());
  const absl::StatusOr<ListenAddress> address =
      CheckExposure("listen", options.listen, options, *credentials);
  THRONG_RETURN_IF_ERROR(address.status());
  const absl::StatusOr<ListenAddress> metrics_address =
      options.metrics_listen.empty()
          ? ListenAddress()
          : CheckExposure("metrics-listen", options.metrics_listen, options, *credentials);
  THRONG_RETURN_IF_ERROR(metrics_address.status());
  const absl::StatusOr<ListenAddress> websocket_address =
      options.websocket_listen.empty()
          ? ListenAddress()
          : CheckExposure("websocket-listen", options.websocket_listen, options, *credentials);
  THRONG_RETURN_IF_ERROR(websocket_address.status());
  const absl::StatusOr<AllowedOrigins> origins = AllowedOrigins::Parse(options.websocket_origins);
  THRONG_RETURN_IF_ERROR(origins.status());
  THRONG_RETURN_IF_ERROR(Resolve(options.environment));
  FitWorldsToFileLimit(options);
  absl::StatusOr<std::unique_ptr<Store>> store = std::unique_ptr<Store>();
  if (!options.data_dir.empty())
    store = Store::Open(options.data_dir, options.retention, options.environment.threads);
  THRONG_RETURN_IF_ERROR(store.status());
  static std::once_flag once;
  std::call_once(once, SetUpGrpc);

  auto parts = std::make_unique<Parts>(std::move(options), *credentials, *std::move(store));
  if (!parts->options.metrics_listen.empty()) {
    auto metrics = MetricsEndpoint::Start(metrics_address->numeric, parts->backend);
    THRONG_RETURN_IF_ERROR(metrics.status());
    parts->metrics = *std::move(metrics);
    parts->metrics_address = absl::StrCat(metrics_address->host, ":", parts->metrics->port());
  }
  auto listener =
      Listener::Bind(address->name, address->port, 1000 * parts->options.keepalive_seconds);
  THRONG_RETURN_IF_ERROR(
      proto::At("cannot listen on " + proto::Quoted(parts->options.listen), listener.status()));
  parts->listener = *std::move(listener);
  if (!parts->options.websocket_listen.empty())
    THRONG_RETURN_IF_ERROR(parts->ListenForWebSockets(*websocket_address, *credentials, *origins));
  THRONG_RETURN_IF_ERROR(parts->StartGrpc(*credentials, address->loopback));
  parts->listener->Start(
      {.accepted =
           [&acceptor = *parts->acceptor](int socket, int connection) {
             grpc::experimental::ExternalConnectionAcceptor::NewConnectionParameters taken;
             taken.listener_fd = socket;
             taken.fd = connection;
             acceptor.HandleNewConnection(&taken);
           },
       .refused = [&meters = parts->meters] { meters.refused_connections.Increment(); }});
  parts->address = absl::StrCat(address->host, ":", parts->listener->port());
  const bool exposed = !address->loopback || !websocket_address->loopback;
  if (exposed && !credentials->identify_callers()) {
    LogWarning("anyone who can reach this server can do anything on it");
  } else if (exposed && credentials->tls_cert.empty()) {
    LogWarning(
        "there is no TLS, so anyone who can read the traffic to this server can take its tokens");
  }
  return std::unique_ptr<Server>(new Server(std::move(parts)));
}

Server::Server(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

Server::~Server() { Stop().IgnoreError(); }

absl::Status Server::Recover() {
  THRONG_RETURN_IF_ERROR(parts_->registry.Recover());
  parts_->health.Serve();
  parts_->tender = std::jthread([this](const std::stop_token& stop) { parts_->Tend(stop); });
  return absl::OkStatus();
}

void Server::Drain() { parts_->health.Drain(); }

absl::Status Server::Stop() {
  if (parts_->grpc == nullptr) return absl::OkStatus();
  Drain();
  parts_->tender = {};
  absl::Status stored = parts_->registry.Close();
  parts_->listener.reset();
  parts_->websocket.reset();
  parts_->grpc->Shutdown(std::chrono::system_clock::now() + kShutdownGrace);
  for (EventLoop& loop : parts_->loops) loop.Stop();
  parts_->grpc.reset();
  // Their last jobs may still refer to the services.
  parts_->pools.Stop();
  return stored;
}

const std::string& Server::address() const { return parts_->address; }
const std::string& Server::metrics_address() const { return parts_->metrics_address; }
const std::string& Server::websocket_address() const { return parts_->websocket_address; }

}  // namespace throng::server
