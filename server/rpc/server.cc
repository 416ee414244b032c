#include "rpc/server.h"

#include <algorithm>
#include <climits>
#include <mutex>

#include "absl/strings/numbers.h"
#include "grpcpp/ext/proto_server_reflection_plugin.h"
#include "grpcpp/grpcpp.h"
#include "grpcpp/health_check_service_interface.h"
#include "rpc/services.h"
#include "throng/proto/errors.h"

namespace throng::server {
namespace {

// A client that has stopped reading never hears that its stream has ended.
constexpr std::chrono::seconds kShutdownGrace{1};

constexpr int kShortestClientPingMs = 500;

// Each WorldService call in progress has one.
constexpr int kMostBlockingThreads = 256;

absl::StatusOr<std::string> HostOf(const std::string& address) {
  const size_t colon = address.rfind(':');
  uint32_t port = 0;
  if (colon != std::string::npos && colon > 0 &&
      absl::SimpleAtoi(address.substr(colon + 1), &port) && port <= 65535) {
    return address.substr(0, colon);
  }
  return absl::InvalidArgumentError(absl::StrCat(
      "listen is ", proto::Quoted(address), ", but must be HOST:PORT with a port from 0 to 65535"));
}

// Fills in the automatic choices, and finds bad ones before any world needs them.
absl::Status Resolve(Environment& environment) {
  const absl::StatusOr<Simulation> probe =
      Simulation::Create({.threads = environment.threads, .simd = environment.simd},
                         {.max_agents = environment.limits.max_agents});
  if (!probe.ok()) return probe.status();
  environment.threads = probe->threads();
  environment.simd = probe->simd();
  return absl::OkStatus();
}

void Configure(grpc::ServerBuilder& builder, const ServerOptions& options) {
  const ServerLimits& limits = options.environment.limits;
  // With it, a second server on the same port would start and take half the connections.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  // Without pings, a frozen client would hold its streams for ever.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 1000 * options.keepalive_seconds);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 1000 * options.keepalive_seconds);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS,
                             kShortestClientPingMs);
  builder.SetMaxReceiveMessageSize(
      static_cast<int>(std::min<uint32_t>(limits.max_message_bytes, INT_MAX)));
  builder.SetResourceQuota(grpc::ResourceQuota().SetMaxThreads(kMostBlockingThreads));
}

}  // namespace

struct Server::Parts {
  explicit Parts(ServerOptions given) : options(std::move(given)) {}

  const ServerOptions options;
  // Two at least, so that one large chunk does not hold up every small answer.
  Pools pools{std::max(options.environment.threads, 2)};
  Registry registry{options.environment, *options.clock, pools.quick};
  Gate gate{options.environment.limits.max_requests_per_second, *options.clock};
  Host host{registry, gate, pools, *options.clock};
  const std::unique_ptr<grpc::Service> worlds = MakeWorldService(host);
  const std::unique_ptr<grpc::Service> simulation = MakeSimulationService(host);
  std::unique_ptr<grpc::Server> grpc;
  std::string address;
};

absl::StatusOr<std::unique_ptr<Server>> Server::Start(ServerOptions options) {
  const absl::StatusOr<std::string> host = HostOf(options.listen);
  if (!host.ok()) return host.status();
  THRONG_RETURN_IF_ERROR(Resolve(options.environment));
  static std::once_flag plugins;
  std::call_once(plugins, [] {
    grpc::EnableDefaultHealthCheckService(true);
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  });

  auto parts = std::make_unique<Parts>(std::move(options));
  grpc::ServerBuilder builder;
  Configure(builder, parts->options);
  int port = 0;
  builder.AddListeningPort(parts->options.listen, grpc::InsecureServerCredentials(), &port);
  builder.RegisterService(parts->worlds.get()).RegisterService(parts->simulation.get());
  parts->grpc = builder.BuildAndStart();
  if (parts->grpc == nullptr || port == 0) {
    return absl::UnavailableError(
        absl::StrCat("cannot listen on ", proto::Quoted(parts->options.listen),
                     ": the port is taken or not allowed, or the host is not this machine"));
  }
  for (const char* service : {"throng.v1.WorldService", "throng.v1.SimulationService"}) {
    parts->grpc->GetHealthCheckService()->SetServingStatus(service, true);
  }
  parts->address = absl::StrCat(*host, ":", port);
  return std::unique_ptr<Server>(new Server(std::move(parts)));
}

Server::Server(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

Server::~Server() {
  parts_->grpc->GetHealthCheckService()->Shutdown();
  parts_->registry.Close();
  parts_->grpc->Shutdown(std::chrono::system_clock::now() + kShutdownGrace);
  parts_->grpc.reset();
  // Their last jobs may still refer to the services.
  parts_->pools.Stop();
}

const std::string& Server::address() const { return parts_->address; }

}  // namespace throng::server
