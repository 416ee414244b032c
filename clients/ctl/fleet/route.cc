#include "fleet/route.h"

#include <future>
#include <thread>

#include "absl/strings/match.h"
#include "absl/synchronization/mutex.h"
#include "fleet/haproxy.h"
#include "fleet/placement.h"
#include "grpcpp/grpcpp.h"
#include "live.h"
#include "throng/proto/errors.h"
#include "throng/v1/world_service.grpc.pb.h"

namespace throng::ctl {
namespace {

// Well within the time for which the source of a move lingers.
constexpr std::chrono::milliseconds kPollInterval{200};
constexpr std::chrono::milliseconds kSyncInterval{100};
constexpr std::chrono::seconds kCertificateInterval{1};
constexpr std::chrono::seconds kPatience{2};
constexpr uint32_t kLargestPage = 1000;

bool IsDown(const absl::Status& status) {
  return absl::IsUnavailable(status) || absl::IsDeadlineExceeded(status);
}

// It passes each caller's own token on, so the servers decide what that caller may see.
class FleetService final : public v1::WorldService::Service {
 public:
  explicit FleetService(const std::vector<client::Client>& servers) : servers_(servers) {}

  grpc::Status ListWorlds(grpc::ServerContext* context, const v1::ListWorldsRequest* request,
                          v1::ListWorldsResponse* response) override {
    return Answer(ListFleet(As(*context), *request), *response);
  }

  grpc::Status GetServerInfo(grpc::ServerContext* context,
                             const v1::GetServerInfoRequest* /*request*/,
                             v1::GetServerInfoResponse* response) override {
    absl::StatusOr<v1::GetServerInfoResponse> info;
    for (const client::Client& server : As(*context)) {
      if (info = server.GetServerInfo(); !IsDown(info.status())) break;
    }
    return Answer(info, *response);
  }

 private:
  std::vector<client::Client> As(const grpc::ServerContext& caller) const {
    constexpr absl::string_view kScheme = "Bearer ";
    const auto header = caller.client_metadata().find("authorization");
    const std::string value = header != caller.client_metadata().end()
                                  ? std::string(header->second.begin(), header->second.end())
                                  : "";
    std::vector<client::Client> clients;
    clients.reserve(servers_.size());
    for (const client::Client& server : servers_) {
      clients.push_back(server.WithToken(
          absl::StartsWithIgnoreCase(value, kScheme) ? value.substr(kScheme.size()) : ""));
    }
    return clients;
  }

  template <typename T>
  static grpc::Status Answer(const absl::StatusOr<T>& result, T& response) {
    if (result.ok()) response = *result;
    return {static_cast<grpc::StatusCode>(result.status().code()),
            std::string(result.status().message())};
  }

  const std::vector<client::Client>& servers_;
};

// Says when something stops or starts working.
void Report(const std::string& what, const absl::Status& now, std::optional<absl::Status>& last) {
  if (std::exchange(last, now) == now) return;
  absl::FPrintF(stderr, "throngctl: %s: %s\n", what,
                now.ok() ? "answering" : absl::CHexEscape(now.message()));
}

}  // namespace

absl::StatusOr<v1::ListWorldsResponse> ListFleet(const std::vector<client::Client>& servers,
                                                 const v1::ListWorldsRequest& request) {
  std::vector<std::future<absl::StatusOr<v1::ListWorldsResponse>>> pages;
  pages.reserve(servers.size());
  for (const client::Client& server : servers)
    pages.push_back(std::async(std::launch::async, [&] { return server.ListWorlds(request); }));

  v1::ListWorldsResponse all;
  std::map<std::string, v1::World> worlds;
  for (size_t i = 0; i < servers.size(); ++i) {
    const absl::StatusOr<v1::ListWorldsResponse> page = pages[i].get();
    if (IsDown(page.status())) {
      all.add_unreachable(servers[i].address());
      continue;
    }
    THRONG_RETURN_IF_ERROR(page.status());
    // A server with more has filled a page, so its next name can only be where a later one starts.
    if (!page->next_page_token().empty()) worlds.try_emplace(page->next_page_token());
    for (const v1::World& world : page->worlds()) {
      v1::World& listed = worlds[world.name()];
      if (!listed.name().empty() && ClaimOn(listed) >= ClaimOn(world)) continue;
      listed = world;
      listed.set_server(servers[i].address());
    }
  }
  if (static_cast<size_t>(all.unreachable_size()) == servers.size())
    return absl::UnavailableError("no server of the fleet answers");
  const uint32_t size =
      request.page_size() == 0 ? kLargestPage : std::min(request.page_size(), kLargestPage);
  for (auto& [name, world] : worlds) {
    if (static_cast<uint32_t>(all.worlds_size()) == size) {
      all.set_next_page_token(name);
      break;
    }
    *all.add_worlds() = std::move(world);
  }
  return all;
}

absl::Status Route(const RouteOptions& options, client::ClientOptions access) {
  const size_t accepting = options.accepting.value_or(options.servers.size());
  if (accepting == 0 || accepting > options.servers.size()) {
    return absl::InvalidArgumentError(
        absl::StrFormat("--accepting is %d, but must be from 1 to the %d servers", accepting,
                        options.servers.size()));
  }
  access.timeout = kPatience;
  std::vector<client::Client> servers;
  servers.reserve(options.servers.size());
  for (const std::string& address : options.servers) servers.emplace_back(address, access);

  const LiveView signals(0);
  FleetService service(servers);
  grpc::EnableDefaultHealthCheckService(true);
  int port = 0;
  const std::unique_ptr<grpc::Server> listener =
      grpc::ServerBuilder()
          .AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0)
          .AddListeningPort(absl::StrCat("127.0.0.1:", options.port),
                            grpc::InsecureServerCredentials(), &port)
          .RegisterService(&service)
          .BuildAndStart();
  if (listener == nullptr || port == 0)
    return absl::UnavailableError(absl::StrCat("cannot listen on port ", options.port));
  absl::FPrintF(stderr, "throngctl: routing, and listening on 127.0.0.1:%d\n", port);

  struct {
    absl::Mutex mutex;
    Placement placement ABSL_GUARDED_BY(mutex);
  } shared{.placement = Placement(servers.size(), accepting)};
  std::vector<std::jthread> pollers;
  pollers.reserve(servers.size());
  for (size_t i = 0; i < servers.size(); ++i) {
    pollers.emplace_back([&, i] {
      for (std::optional<absl::Status> last; !LiveView::interrupted();
           std::this_thread::sleep_for(kPollInterval)) {
        const absl::StatusOr<v1::ListWorldsResponse> list = servers[i].ListWorlds();
        const absl::MutexLock lock(&shared.mutex);
        Report(servers[i].address(), list.status(), last);
        list.ok() ? shared.placement.Heard(i, *list) : shared.placement.Missed(i);
      }
    });
  }
  if (!options.certificate.empty()) {
    pollers.emplace_back([&] {
      std::string loaded;
      for (std::optional<absl::Status> last; !LiveView::interrupted();
           std::this_thread::sleep_for(kCertificateInterval)) {
        Report("HAProxy's certificate",
               SyncHaproxyCertificate(options.haproxy_socket, options.certificate, loaded), last);
      }
    });
  }
  for (std::optional<absl::Status> last; !LiveView::interrupted();
       std::this_thread::sleep_for(kSyncInterval)) {
    absl::ReleasableMutexLock lock(&shared.mutex);
    const std::map<std::string, std::string> map = shared.placement.Map();
    lock.Release();
    // Until then, what an earlier router left in the map is better.
    if (!map.contains("~ready")) continue;
    Report("HAProxy", SyncHaproxyMap(options.haproxy_socket, options.map_file, map), last);
  }
  listener->Shutdown(std::chrono::system_clock::now() + kPatience);
  return absl::OkStatus();
}

}  // namespace throng::ctl
