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
    if (const absl::Status status = host().gate.Parse(pass(), bytes, request); !status.ok())
      return End(status);
    v1::Open open;
    open.set_world(request.world());
    *open.mutable_view() = request.view();
    if (request.has_resume()) *open.mutable_resume() = request.resume();
    Subscribe(open);
  }
};

using Generated = v1::SimulationService;
using Methods = Generated::WithRawCallbackMethod_Join<Generated::WithRawCallbackMethod_Watch<
    Generated::WithRawCallbackMethod_Submit<Generated::WithRawCallbackMethod_Query<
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

  Unary* Submit(Context* context, const Bytes* bytes, Bytes* response) override {
    return Unparsed<v1::SubmitRequest>(
        host_.pools.quick, *context, *bytes,
        [=, this](v1::SubmitRequest& request, Runner& runner, const Pass& pass, Unary* call) {
          const auto batch =
              std::make_shared<v1::CommandBatch>(std::move(*request.mutable_batch()));
          if (const absl::Status allowed = pass.Allow(*batch); !allowed.ok())
            return Finish(call, allowed);
          runner.Submit(
              batch,
              [=, this](Outcome outcome) {
                Finish<v1::SubmitResponse>(call, std::move(outcome), response);
              },
              pass.guest());
        });
  }

  Unary* Query(Context* context, const Bytes* bytes, Bytes* response) override {
    return Unparsed<v1::QueryRequest>(
        host_.pools.queries, *context, *bytes,
        [=, this](v1::QueryRequest& request, Runner& runner, const Pass& pass, Unary* call) {
          Finish<v1::QueryResponse>(call, Ask(runner, pass, *request.mutable_batch()), response);
        });
  }

  Unary* Step(Context* context, const v1::StepRequest* request,
              v1::StepResponse* response) override {
    return OnPool(host_.pools.quick, *context, *request,
                  [=, this](Runner& runner, const Pass& /*pass*/, Unary* call) {
                    response->set_epoch(runner.feed()->epoch());
                    runner.Step(*request, [=, this](const absl::StatusOr<Runner::Published>& last) {
                      if (last.ok()) response->set_tick((*last)->state().tick());
                      if (!last.ok() || !request->include_hash())
                        return Finish(call, last.status());
                      host_.pools.queries.Post([=] {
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
    return OnPool(host_.pools.queries, context, *request,
                  [=, this](Runner& runner, const Pass& /*pass*/, Unary* call) {
                    auto page = List(*request, runner.feed()->Latest()->state());
                    if (page.ok()) page->set_epoch(runner.feed()->epoch());
                    if (page.ok()) *response = *page;
                    Finish(call, page.status());
                  });
  }

  // gRPC's own threads must not be kept busy, so `work(runner, pass, call)` runs on a pool.
  template <typename Request, typename Work>
  Unary* OnPool(ThreadPool& pool, Context& context, const Request& request, Work work) {
    Unary* call = context.DefaultReactor();
    const absl::StatusOr<Pass> pass = host_.gate.Admit(context, request);
    const auto runner = pass.ok() ? host_.registry.Find(request.world()) : pass.status();
    if (runner.ok()) {
      pool.Post([runner = *runner, pass = *pass, call, work] { work(*runner, pass, call); });
    } else {
      Finish(call, runner.status());
    }
    return call;
  }

  void Finish(Unary* call, const absl::Status& status) { call->Finish(host_.gate.Close(status)); }

  // As OnPool, for a request that is not parsed until the caller is known.
  template <typename Request, typename Work>
  Unary* Unparsed(ThreadPool& pool, Context& context, const Bytes& bytes, Work work) {
    Unary* call = context.DefaultReactor();
    pool.Post([this, &context, &bytes, call, work] {
      const absl::StatusOr<Pass> pass = host_.gate.Identify(context);
      Request request;
      absl::Status status = pass.ok() ? host_.gate.Parse(*pass, bytes, request) : pass.status();
      if (status.ok()) status = host_.gate.Admit(context, *pass, request);
      const auto runner = status.ok() ? host_.registry.Find(request.world()) : status;
      runner.ok() ? work(request, **runner, *pass, call) : Finish(call, runner.status());
    });
    return call;
  }

  // Ends a call with a Response that holds `result`, or with its error.
  template <typename Response, typename T>
  void Finish(Unary* call, absl::StatusOr<T> result, Bytes* bytes) {
    if (!result.ok()) return Finish(call, result.status());
    Response response;
    *response.mutable_result() = *std::move(result);
    *bytes = ToWire(response);
    Finish(call, absl::OkStatus());
  }

  Host& host_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeSimulationService(Host& host) {
  return std::make_unique<SimulationService>(host);
}

}  // namespace throng::server
