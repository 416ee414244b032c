
#include "rpc/frame_stream.h"
#include "rpc/join_stream.h"
#include "rpc/services.h"
#include "throng/v1/simulation_service.grpc.pb.h"
#include "world/listings.h"
#include "world/translate.h"

namespace throng::server {
namespace {

using Context = grpc::CallbackServerContext;
using Unary = grpc::ServerUnaryReactor;

using Bytes = grpc::ByteBuffer;

class WatchStream final : public FrameStream<grpc::ServerWriteReactor<Bytes>, v1::WatchResponse> {
 public:
  WatchStream(Host& host, Context& context) : FrameStream(host, context) {}

  void Start(const Bytes& bytes) {
    if (!Admit()) return;
    v1::WatchRequest request;
    if (const absl::Status status = FromWire(bytes, request); !status.ok()) return End(status);
    v1::Open open;
    open.set_world(request.world());
    *open.mutable_view() = request.view();
    if (request.has_resume()) *open.mutable_resume() = request.resume();
    Subscribe(open);
  }
};

// Ends a call with `result` in `field`, or with its error.
template <typename T>
void Finish(Unary* call, absl::StatusOr<T> result, T* field) {
  const grpc::Status status = ToGrpc(result.status());
  if (result.ok()) *field = *std::move(result);
  call->Finish(status);
}

using Generated = v1::SimulationService;
using Methods = Generated::WithRawCallbackMethod_Join<Generated::WithRawCallbackMethod_Watch<
    Generated::WithCallbackMethod_Submit<Generated::WithCallbackMethod_Query<
        Generated::WithCallbackMethod_Step<Generated::WithCallbackMethod_ListAgents<
            Generated::WithCallbackMethod_ListFlocks<Generated::Service>>>>>>>;

class SimulationService final : public Methods {
 public:
  explicit SimulationService(Host& host) : host_(host) {}

  grpc::ServerBidiReactor<Bytes, Bytes>* Join(Context* context) override {
    const auto stream = std::make_shared<JoinStream>(host_, *context);
    stream->Start();
    return stream.get();
  }

  grpc::ServerWriteReactor<Bytes>* Watch(Context* context, const Bytes* request) override {
    const auto stream = std::make_shared<WatchStream>(host_, *context);
    stream->Start(*request);
    return stream.get();
  }

  Unary* Submit(Context* context, const v1::SubmitRequest* request,
                v1::SubmitResponse* response) override {
    return OnPool(host_.pools.quick, *context, request->world(), [=](Runner& runner, Unary* call) {
      runner.Submit(
          std::make_shared<const v1::CommandBatch>(request->batch()),
          [=](Outcome outcome) { Finish(call, std::move(outcome), response->mutable_result()); });
    });
  }

  Unary* Query(Context* context, const v1::QueryRequest* request,
               v1::QueryResponse* response) override {
    return OnPool(host_.pools.queries, *context, request->world(),
                  [=](Runner& runner, Unary* call) {
                    Finish(call, runner.Query(request->batch()), response->mutable_result());
                  });
  }

  Unary* Step(Context* context, const v1::StepRequest* request,
              v1::StepResponse* response) override {
    ThreadPool* hasher = &host_.pools.queries;
    return OnPool(host_.pools.quick, *context, request->world(), [=](Runner& runner, Unary* call) {
      response->set_epoch(runner.feed()->epoch());
      runner.Step(*request, [=](const absl::StatusOr<Runner::Published>& last) {
        if (last.ok()) response->set_tick((*last)->state().tick());
        if (!last.ok() || !request->include_hash()) return call->Finish(ToGrpc(last.status()));
        hasher->Post([=] {
          response->set_hash(HashText((*last)->state().Hash()));
          call->Finish(grpc::Status::OK);
        });
      });
    });
  }

  Unary* ListAgents(Context* context, const v1::ListAgentsRequest* request,
                    v1::ListAgentsResponse* response) override {
    return Page(*context, request, response);
  }

  Unary* ListFlocks(Context* context, const v1::ListFlocksRequest* request,
                    v1::ListFlocksResponse* response) override {
    return Page(*context, request, response);
  }

 private:
  template <typename Request, typename Response>
  Unary* Page(Context& context, const Request* request, Response* response) {
    return OnPool(host_.pools.queries, context, request->world(), [=](Runner& runner, Unary* call) {
      auto page = List(*request, runner.feed()->Latest()->state());
      if (page.ok()) page->set_epoch(runner.feed()->epoch());
      Finish(call, std::move(page), response);
    });
  }

  // gRPC's own threads must not be kept busy, so `work(runner, call)` runs on a pool.
  template <typename Work>
  Unary* OnPool(ThreadPool& pool, Context& context, const std::string& world, Work work) {
    Unary* call = context.DefaultReactor();
    const absl::Status admitted = host_.gate.Admit(context, world);
    const auto runner = admitted.ok() ? host_.registry.Find(world) : admitted;
    if (runner.ok()) {
      pool.Post([runner = *runner, call, work] { work(*runner, call); });
    } else {
      call->Finish(ToGrpc(runner.status()));
    }
    return call;
  }

  Host& host_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeSimulationService(Host& host) {
  return std::make_unique<SimulationService>(host);
}

}  // namespace throng::server
