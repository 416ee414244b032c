// These calls are rare and some take seconds, so each blocks a gRPC thread of its own. That keeps
// them off the pool that sends frames.

#include <algorithm>
#include <future>

#include "rpc/services.h"
#include "throng/proto/errors.h"
#include "throng/v1/world_service.grpc.pb.h"
#include "world/translate.h"

namespace throng::server {
namespace {

using Context = grpc::ServerContext;

constexpr uint32_t kLargestPage = 1000;
constexpr size_t kSnapshotChunk = 512 << 10;

// Calls `start(reply)` and waits for the reply.
template <typename T, typename Start>
absl::StatusOr<T> Await(const Start& start) {
  const auto promise = std::make_shared<std::promise<absl::StatusOr<T>>>();
  start([promise](absl::StatusOr<T> value) { promise->set_value(std::move(value)); });
  return promise->get_future().get();
}

class WorldService final : public v1::WorldService::Service {
 public:
  explicit WorldService(Host& host)
      : gate_(host.gate), registry_(host.registry), environment_(registry_.environment()) {}

  grpc::Status GetServerInfo(Context* context, const v1::GetServerInfoRequest* /*request*/,
                             v1::GetServerInfoResponse* response) override {
    if (const absl::Status status = gate_.Admit(*context, ""); !status.ok()) return ToGrpc(status);
    response->set_version(THRONG_VERSION);
    response->set_simulation_version(kSimulationVersion);
    response->set_simd(environment_.simd);
    response->set_threads(environment_.threads);
    ForEachLimit([&](const char* name, auto member, const char* /*help*/) {
      v1::ServerLimits::GetReflection()->SetUInt32(
          response->mutable_limits(), v1::ServerLimits::descriptor()->FindFieldByName(name),
          environment_.limits.*member);
    });
    return grpc::Status::OK;
  }

  grpc::Status CreateWorld(Context* context, const v1::CreateWorldRequest* request,
                           v1::CreateWorldResponse* response) override {
    v1::Scenario scenario;
    *scenario.mutable_world() = request->config();
    const absl::Status allowed = CanAdd(*context, request->world());
    return ToGrpc(allowed.ok() ? Create(*request, scenario, *response) : allowed);
  }

  grpc::Status GetWorld(Context* context, const v1::GetWorldRequest* request,
                        v1::GetWorldResponse* response) override {
    const auto runner = Find(*context, request->world());
    if (!runner.ok()) return ToGrpc(runner.status());
    const Runner::Published latest = (*runner)->feed()->Latest();
    *response->mutable_world() = (*runner)->Describe(*latest);
    if (request->include_hash())
      response->mutable_world()->set_hash(HashText(latest->state().Hash()));
    return grpc::Status::OK;
  }

  grpc::Status ListWorlds(Context* context, const v1::ListWorldsRequest* request,
                          v1::ListWorldsResponse* response) override {
    if (const absl::Status status = gate_.Admit(*context, ""); !status.ok()) return ToGrpc(status);
    const uint32_t size =
        request->page_size() == 0 ? kLargestPage : std::min(request->page_size(), kLargestPage);
    for (const auto& runner : registry_.List(request->page_token(), size + 1)) {
      *response->add_worlds() = runner->Describe(*runner->feed()->Latest());
    }
    if (static_cast<uint32_t>(response->worlds_size()) > size) {
      response->set_next_page_token(response->worlds().rbegin()->name());
      response->mutable_worlds()->RemoveLast();
    }
    return grpc::Status::OK;
  }

  grpc::Status UpdateWorld(Context* context, const v1::UpdateWorldRequest* request,
                           v1::UpdateWorldResponse* response) override {
    const auto runner = Find(*context, request->world());
    if (!runner.ok()) return ToGrpc(runner.status());
    absl::StatusOr<Runner::Published> latest = (*runner)->feed()->Latest();
    if (request->has_paused()) {
      latest = Await<Runner::Published>(
          [&](auto reply) { (*runner)->SetPaused(request->paused(), reply); });
    }
    if (latest.ok()) *response->mutable_world() = (*runner)->Describe(**latest);
    return ToGrpc(latest.status());
  }

  grpc::Status DeleteWorld(Context* context, const v1::DeleteWorldRequest* request,
                           v1::DeleteWorldResponse* response) override {
    const absl::Status admitted = gate_.Admit(*context, request->world());
    const auto runner = admitted.ok() ? registry_.Remove(request->world()) : admitted;
    if (!runner.ok()) return ToGrpc(runner.status());
    response->set_epoch((*runner)->feed()->epoch());
    response->set_tick((*runner)->feed()->Latest()->state().tick());
    return grpc::Status::OK;
  }

  grpc::Status LoadScenario(Context* context, grpc::ServerReader<v1::LoadScenarioRequest>* reader,
                            v1::LoadScenarioResponse* response) override {
    v1::Scenario scenario;
    bool more = false;
    const auto first = ReadUpload(*context, *reader, [&](const v1::LoadScenarioRequest& request) {
      scenario.MergeFrom(request.part());
      more = request.more();
      return CheckLimit("the number of agents", scenario.agents_size(), "max_agents",
                        environment_.limits.max_agents);
    });
    if (first.ok() && more)
      return ToGrpc(absl::InvalidArgumentError("more is set on the last part"));
    return ToGrpc(first.ok() ? Create(*first, scenario, *response) : first.status());
  }

  grpc::Status ExportSnapshot(Context* context, const v1::ExportSnapshotRequest* request,
                              grpc::ServerWriter<v1::ExportSnapshotResponse>* writer) override {
    const auto runner = Find(*context, request->world());
    if (!runner.ok()) return ToGrpc(runner.status());
    const auto checkpoint = Await<Checkpoint>([&](auto reply) { (*runner)->Save(reply); });
    if (!checkpoint.ok()) return ToGrpc(checkpoint.status());
    const absl::StatusOr<std::string> bytes = checkpoint->Encode();
    if (!bytes.ok()) return ToGrpc(bytes.status());
    v1::ExportSnapshotResponse chunk;
    chunk.set_epoch((*runner)->feed()->epoch());
    chunk.set_tick(checkpoint->state.tick());
    for (size_t offset = 0; offset < bytes->size(); offset += kSnapshotChunk) {
      chunk.set_data(bytes->substr(offset, kSnapshotChunk));
      if (!writer->Write(chunk)) return grpc::Status::CANCELLED;
    }
    return grpc::Status::OK;
  }

  grpc::Status ImportSnapshot(Context* context,
                              grpc::ServerReader<v1::ImportSnapshotRequest>* reader,
                              v1::ImportSnapshotResponse* response) override {
    std::string bytes;
    const auto first = ReadUpload(*context, *reader, [&](const v1::ImportSnapshotRequest& request) {
      bytes += request.data();
      return absl::OkStatus();
    });
    return ToGrpc(first.ok() ? Add(*first, World::Restore(bytes, environment_), *response)
                             : first.status());
  }

 private:
  absl::StatusOr<std::shared_ptr<Runner>> Find(const Context& context,
                                               const std::string& name) const {
    THRONG_RETURN_IF_ERROR(gate_.Admit(context, name));
    return registry_.Find(name);
  }

  absl::Status CanAdd(const Context& context, const std::string& name) const {
    THRONG_RETURN_IF_ERROR(gate_.Admit(context, name));
    return registry_.CanAdd(name);
  }

  // Passes each message to `take`, and returns the first.
  template <typename Request, typename Take>
  absl::StatusOr<Request> ReadUpload(Context& context, grpc::ServerReader<Request>& reader,
                                     const Take& take) const {
    Request first;
    reader.Read(&first);
    THRONG_RETURN_IF_ERROR(CanAdd(context, first.world()));
    size_t bytes = 0;
    Request request = first;
    do {
      bytes += request.ByteSizeLong();
      THRONG_RETURN_IF_ERROR(CheckLimit("the bytes uploaded", bytes, "max_upload_bytes",
                                        environment_.limits.max_upload_bytes));
      THRONG_RETURN_IF_ERROR(take(request));
    } while (reader.Read(&request));
    // A read also fails when the client has gone, and half a scenario must not become a world.
    if (context.IsCancelled()) return absl::CancelledError("the upload was broken off");
    return first;
  }

  template <typename Request, typename Response>
  absl::Status Create(const Request& request, const v1::Scenario& scenario, Response& response) {
    std::vector<std::string> warnings;
    THRONG_RETURN_IF_ERROR(Add(request, World::Create(scenario, environment_, warnings), response));
    response.mutable_warnings()->Add(warnings.begin(), warnings.end());
    return absl::OkStatus();
  }

  template <typename Request, typename Response>
  absl::Status Add(const Request& request, absl::StatusOr<World> world, Response& response) {
    if (!world.ok()) return world.status();
    absl::StatusOr<v1::World> added =
        registry_.Add(request.world(), *std::move(world), request.paused());
    if (added.ok()) *response.mutable_world() = *added;
    return added.status();
  }

  Gate& gate_;
  Registry& registry_;
  const Environment& environment_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeWorldService(Host& host) {
  return std::make_unique<WorldService>(host);
}

}  // namespace throng::server
