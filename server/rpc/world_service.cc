#include <algorithm>

#include "host/await.h"
#include "rpc/blocking_call.h"
#include "rpc/grpc_responder.h"
#include "rpc/grpc_service.h"
#include "throng/v1/world_service.grpc.pb.h"
#include "world/bounded_parse.h"
#include "world/translate.h"

namespace throng::server {
namespace {

using Context = grpc::ServerContext;

constexpr uint32_t kLargestPage = 1000;

using Generated = v1::WorldService;
using ZoneMethods = Generated::WithRawMethod_CloneWorld<
    Generated::WithRawMethod_ListDepartures<Generated::Service>>;
using Methods = Generated::WithRawMethod_GetServerInfo<Generated::WithRawMethod_CreateWorld<
    Generated::WithRawMethod_GetWorld<Generated::WithRawMethod_ListWorlds<
        Generated::WithRawMethod_UpdateWorld<Generated::WithRawMethod_DeleteWorld<ZoneMethods>>>>>>;

class WorldService final : public Methods, public GrpcService {
 public:
  explicit WorldService(Backend& backend)
      : backend_(backend), registry_(backend.registry), environment_(registry_.environment()) {}

  grpc::Service* service() override { return this; }

  void Accept(EventLoop& loop) override {
    using Self = WorldService;
    const auto accept = [&](auto ask, auto handle) {
      AcceptUnary(loop, backend_, *this, ask, handle);
    };
    accept(&Self::RequestGetServerInfo, &Self::OnGetServerInfo);
    accept(&Self::RequestCreateWorld, &Self::OnCreateWorld);
    accept(&Self::RequestGetWorld, &Self::OnGetWorld);
    accept(&Self::RequestListWorlds, &Self::OnListWorlds);
    accept(&Self::RequestUpdateWorld, &Self::OnUpdateWorld);
    accept(&Self::RequestDeleteWorld, &Self::OnDeleteWorld);
    accept(&Self::RequestCloneWorld, &Self::OnCloneWorld);
    accept(&Self::RequestListDepartures, &Self::OnListDepartures);
  }

  void OnGetServerInfo(const UnaryCall& call, const v1::GetServerInfoRequest* request,
                       v1::GetServerInfoResponse* response) {
    call.Run(backend_.pools.queries, *request, [=, this] {
      response->set_version(THRONG_VERSION);
      response->set_simulation_version(kSimulationVersion);
      response->set_simd(environment_.simd);
      response->set_stores_worlds(registry_.has_store());
      response->set_threads(environment_.threads);
      ForEachLimit([&](const char* name, auto member, const char* /*help*/) {
        v1::ServerLimits::GetReflection()->SetUInt32(
            response->mutable_limits(), v1::ServerLimits::descriptor()->FindFieldByName(name),
            environment_.limits.*member);
      });
      return absl::OkStatus();
    });
  }

  void OnCreateWorld(const UnaryCall& call, const v1::CreateWorldRequest* request,
                     v1::CreateWorldResponse* response) {
    call.Run(backend_.pools.calls, *request, [=, this] {
      THRONG_RETURN_IF_ERROR(registry_.CanAdd(request->world()));
      v1::Scenario scenario;
      *scenario.mutable_world() = request->config();
      return Create(*request, scenario, *response);
    });
  }

  void OnGetWorld(const UnaryCall& call, const v1::GetWorldRequest* request,
                  v1::GetWorldResponse* response) {
    call.RunOnWorld(backend_.pools.queries, *request, [=](Runner& runner) {
      const Runner::Published latest = runner.feed()->Latest();
      *response->mutable_world() = runner.Describe(*latest);
      call.principal().Conceal(*response->mutable_world());
      if (request->include_hash())
        response->mutable_world()->set_hash(HashText(latest->state().Hash()));
      return absl::OkStatus();
    });
  }

  void OnListWorlds(const UnaryCall& call, const v1::ListWorldsRequest* request,
                    v1::ListWorldsResponse* response) {
    call.Run(backend_.pools.queries, *request, [=, this] {
      const Principal& principal = call.principal();
      const uint32_t size =
          request->page_size() == 0 ? kLargestPage : std::min(request->page_size(), kLargestPage);
      const auto entries =
          registry_.List(request->page_token(), size + 1,
                         [&](const std::string& name) { return principal.Covers(name); });
      THRONG_RETURN_IF_ERROR(entries.status());
      for (const Registry::Entry& entry : *entries)
        principal.Conceal(*response->add_worlds() = entry.Describe());
      if (entries->size() > size) {
        response->set_next_page_token(response->worlds().rbegin()->name());
        response->mutable_worlds()->RemoveLast();
      }
      return absl::OkStatus();
    });
  }

  void OnUpdateWorld(const UnaryCall& call, const v1::UpdateWorldRequest* request,
                     v1::UpdateWorldResponse* response) {
    call.RunOnWorld(backend_.pools.calls, *request, [=](Runner& runner) {
      absl::StatusOr<Runner::Published> latest = runner.feed()->Latest();
      if (request->has_paused()) {
        latest = Await<Runner::Published>(
            [&](auto reply) { runner.SetPaused(request->paused(), reply); });
      }
      if (latest.ok()) *response->mutable_world() = runner.Describe(**latest);
      return latest.status();
    });
  }

  void OnDeleteWorld(const UnaryCall& call, const v1::DeleteWorldRequest* request,
                     v1::DeleteWorldResponse* response) {
    call.Run(backend_.pools.calls, *request, [=, this] {
      const absl::StatusOr<v1::World> last = registry_.Remove(request->world());
      THRONG_RETURN_IF_ERROR(last.status());
      response->set_epoch(last->epoch());
      response->set_tick(last->tick());
      return absl::OkStatus();
    });
  }

  void OnCloneWorld(const UnaryCall& call, const v1::CloneWorldRequest* request,
                    v1::CloneWorldResponse* response) {
    call.Run(backend_.pools.calls, *request,
             [=, this] { return Put(registry_.Clone(*request), response->mutable_world()); });
  }

  // It may wait long for a failing disk, so it holds no thread meanwhile.
  void OnListDepartures(const UnaryCall& call, const v1::ListDeparturesRequest* request,
                        v1::ListDeparturesResponse* response) {
    const std::shared_ptr<Runner> runner = call.FindWorld(*request);
    if (runner == nullptr) return;
    call.Post(backend_.pools.queries, request->world(), [=] {
      runner->ListDepartures(*request, [=](absl::StatusOr<v1::ListDeparturesResponse> page) {
        call.Finish(Put(std::move(page), response));
      });
    });
  }

  grpc::Status LoadScenario(Context* context, grpc::ServerReader<v1::LoadScenarioRequest>* reader,
                            v1::LoadScenarioResponse* response) override {
    v1::Scenario scenario;
    uint64_t parsed_bytes = 0;
    bool more = false;
    const auto take = [&](const v1::LoadScenarioRequest& request) {
      THRONG_RETURN_IF_ERROR(
          proto::At("the scenario",
                    CheckParsedSize(parsed_bytes += request.SpaceUsedLong(), backend_.limits)));
      scenario.MergeFrom(request.part());
      more = request.more();
      return CheckLimit("the number of agents", scenario.agents_size(), "max_agents",
                        backend_.limits.max_agents);
    };
    return BlockingCall(backend_, context)
        .Upload(
            *reader, [&](const auto& first) { return registry_.CanAdd(first.world()); }, take,
            [&](const auto& first) {
              return more ? absl::InvalidArgumentError("more is set on the last part")
                          : Create(first, scenario, *response);
            });
  }

  grpc::Status ExportSnapshot(Context* context, const v1::ExportSnapshotRequest* request,
                              grpc::ServerWriter<v1::ExportSnapshotResponse>* writer) override {
    BlockingCall call(backend_, context);
    return call.Run(*request, [&](const Principal& principal) {
      const absl::StatusOr<std::shared_ptr<Runner>> found = registry_.Find(request->world());
      THRONG_RETURN_IF_ERROR(found.status());
      Runner& runner = **found;
      const auto checkpoint = Await<Checkpoint>([&](auto reply) { runner.Save(reply); });
      const absl::StatusOr<std::string> bytes =
          checkpoint.ok() ? checkpoint->Encode() : checkpoint.status();
      THRONG_RETURN_IF_ERROR(bytes.status());
      v1::ExportSnapshotResponse chunk;
      chunk.set_epoch(runner.feed()->epoch());
      chunk.set_tick(checkpoint->state.tick());
      return call.Download(principal, *bytes, chunk, *writer);
    });
  }

  grpc::Status ImportSnapshot(Context* context,
                              grpc::ServerReader<v1::ImportSnapshotRequest>* reader,
                              v1::ImportSnapshotResponse* response) override {
    std::string bytes;
    return BlockingCall(backend_, context)
        .Upload(
            *reader, [&](const auto& first) { return registry_.CanAdd(first.world()); },
            AppendTo(bytes),
            [&](const auto& first) {
              absl::StatusOr<WorldInstance> world = WorldInstance::Restore(bytes, environment_);
              THRONG_RETURN_IF_ERROR(world.ok() ? world->CheckMemory() : world.status());
              if (!registry_.has_store()) world->StopRecording();
              return Add(first, std::move(world), *response);
            });
  }

 private:
  template <typename Request, typename Response>
  absl::Status Create(const Request& request, const v1::Scenario& scenario, Response& response) {
    std::vector<std::string> warnings;
    THRONG_RETURN_IF_ERROR(
        Add(request, WorldInstance::Create(scenario, environment_, warnings), response));
    response.mutable_warnings()->Add(warnings.begin(), warnings.end());
    return absl::OkStatus();
  }

  template <typename Request, typename Response>
  absl::Status Add(const Request& request, absl::StatusOr<WorldInstance> world,
                   Response& response) {
    THRONG_RETURN_IF_ERROR(world.status());
    return Put(registry_.Add(request.world(), *std::move(world), request.paused()),
               response.mutable_world());
  }

  Backend& backend_;
  Registry& registry_;
  const Environment& environment_;
};

}  // namespace

std::unique_ptr<GrpcService> MakeWorldService(Backend& backend) {
  return std::make_unique<WorldService>(backend);
}

}  // namespace throng::server
