#include "rpc/blocking_call.h"
#include "rpc/grpc_responder.h"
#include "rpc/grpc_service.h"
#include "throng/v1/move_service.grpc.pb.h"
#include "world/bounded_parse.h"

namespace throng::server {
namespace {

using Context = grpc::ServerContext;
using Generated = v1::MoveService;
using Methods =
    Generated::WithRawMethod_BeginMove<Generated::WithRawMethod_AdvanceMove<Generated::Service>>;

class MoveService final : public Methods, public GrpcService {
 public:
  explicit MoveService(Backend& backend) : backend_(backend), registry_(backend.registry) {}

  grpc::Service* service() override { return this; }

  void Accept(EventLoop& loop) override {
    using Self = MoveService;
    AcceptUnary(loop, backend_, *this, &Self::RequestBeginMove, &Self::OnBeginMove);
    AcceptUnary(loop, backend_, *this, &Self::RequestAdvanceMove, &Self::OnAdvanceMove);
  }

  void OnBeginMove(const UnaryCall& call, const v1::BeginMoveRequest* request,
                   v1::BeginMoveResponse* response) {
    call.Run(backend_.pools.calls, *request, [=, this] {
      return Put(registry_.BeginMove(request->world(), request->destination()),
                 response->mutable_world());
    });
  }

  grpc::Status ExportMove(Context* context, const v1::ExportMoveRequest* request,
                          grpc::ServerWriter<v1::ExportMoveResponse>* writer) override {
    BlockingCall call(backend_, context);
    return call.Run(*request, [&](const Principal& principal) {
      const absl::StatusOr<Registry::Entry> entry = registry_.Lookup(request->world());
      THRONG_RETURN_IF_ERROR(entry.status());
      if (entry->description.transfer().stage() != v1::TRANSFER_STAGE_LEAVING) {
        return absl::FailedPreconditionError(
            absl::StrCat("world ", request->world(), " is not leaving"));
      }
      return call.Download(principal, entry->handover->SerializeAsString(), {}, *writer);
    });
  }

  grpc::Status ImportMove(Context* context, grpc::ServerReader<v1::ImportMoveRequest>* reader,
                          v1::ImportMoveResponse* response) override {
    std::string bytes;
    // The name may be taken by an earlier try of this same move.
    const auto any_name = [](const auto& /*first*/) { return absl::OkStatus(); };
    return BlockingCall(backend_, context)
        .Upload(*reader, any_name, AppendTo(bytes), [&](const auto& first) {
          v1::Handover handover;
          THRONG_RETURN_IF_ERROR(proto::At(
              "the upload", ParseBounded(std::exchange(bytes, {}), backend_.limits, handover)));
          return Put(registry_.ImportMove(first.world(), std::move(handover)),
                     response->mutable_world());
        });
  }

  void OnAdvanceMove(const UnaryCall& call, const v1::AdvanceMoveRequest* request,
                     v1::AdvanceMoveResponse* /*response*/) {
    call.Run(backend_.pools.calls, *request, [=, this] { return registry_.AdvanceMove(*request); });
  }

 private:
  Backend& backend_;
  Registry& registry_;
};

}  // namespace

std::unique_ptr<GrpcService> MakeMoveService(Backend& backend) {
  return std::make_unique<MoveService>(backend);
}

}  // namespace throng::server
