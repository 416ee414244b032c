#include "host/await.h"
#include "rpc/frame_stream.h"
#include "rpc/grpc_transport.h"
#include "rpc/join_stream.h"
#include "rpc/query_stream.h"
#include "rpc/unary_call.h"
#include "throng/v1/simulation_service.grpc.pb.h"
#include "world/listings.h"
#include "world/translate.h"

namespace throng::server {
namespace {

using Context = grpc::CallbackServerContext;
using Unary = grpc::ServerUnaryReactor;

using Bytes = grpc::ByteBuffer;

class WatchStream final : public FrameStream<v1::WatchResponse> {
 public:
  WatchStream(Backend& backend, std::shared_ptr<Transport> transport)
      : FrameStream(backend, std::move(transport)) {}

  void Start(const Bytes& bytes) {
    Attach();
    if (!Admit()) return;
    v1::WatchRequest request;
    if (const absl::Status status = backend().gate.Parse(principal(), bytes, request); !status.ok())
      return End(status);
    v1::Open open;
    open.set_world(request.world());
    *open.mutable_view() = request.view();
    if (request.has_resume()) *open.mutable_resume() = request.resume();
    open.set_heartbeat_seconds(request.heartbeat_seconds());
    Subscribe(open);
  }
};

using Generated = v1::SimulationService;
using Listings = Generated::WithCallbackMethod_ListAgents<
    Generated::WithCallbackMethod_ListFlocks<Generated::WithCallbackMethod_ListAreas<
        Generated::WithCallbackMethod_ListLinks<Generated::WithCallbackMethod_ListGround<
            Generated::WithCallbackMethod_ListScheduled<Generated::Service>>>>>>;
using Methods = Generated::WithRawCallbackMethod_Join<Generated::WithRawCallbackMethod_Watch<
    Generated::WithRawCallbackMethod_Submit<Generated::WithRawCallbackMethod_Query<
        Generated::WithCallbackMethod_Step<Generated::WithCallbackMethod_CancelScheduled<
            Generated::WithCallbackMethod_KickPlayer<Listings>>>>>>>;

class SimulationService final : public Generated::WithRawCallbackMethod_StreamQuery<Methods> {
 public:
  explicit SimulationService(Backend& backend) : backend_(backend) {}

  grpc::ServerBidiReactor<Bytes, Bytes>* Join(Context* context) override {
    const auto transport = std::make_shared<TwoWayGrpcTransport>(*context);
    ServeJoin(backend_, transport);
    return transport.get();
  }

  grpc::ServerWriteReactor<Bytes>* Watch(Context* context, const Bytes* request) override {
    const auto transport = std::make_shared<OneWayGrpcTransport>(*context);
    std::make_shared<WatchStream>(backend_, transport)->Start(*request);
    return transport.get();
  }

  Unary* Submit(Context* context, const Bytes* bytes, Bytes* response) override {
    const UnaryCall call(backend_, context);
    Parse<v1::SubmitRequest>(call, *context, *bytes,
                             [=](v1::SubmitRequest& request, const std::shared_ptr<Runner>& runner,
                                 const Principal& principal) {
                               v1::CommandBatch& batch = *request.mutable_batch();
                               if (const absl::Status allowed = principal.Allow(batch);
                                   !allowed.ok())
                                 return call.Finish(allowed);
                               runner->Submit(
                                   std::move(batch),
                                   [=](Outcome outcome) {
                                     Finish<v1::SubmitResponse>(call, std::move(outcome), response);
                                   },
                                   principal.identity());
                             });
    return call.reactor();
  }

  Unary* Query(Context* context, const Bytes* bytes, Bytes* response) override {
    const UnaryCall call(backend_, context);
    Parse<v1::QueryRequest>(
        call, *context, *bytes,
        [=, this](v1::QueryRequest& request, const std::shared_ptr<Runner>& runner,
                  const Principal& principal) {
          const auto batch = std::make_shared<v1::QueryBatch>(std::move(*request.mutable_batch()));
          call.Post(backend_.pools.queries, principal, request.world(), bytes->Length(), [=, this] {
            Finish<v1::QueryResponse>(call, Ask(*runner, principal, *batch, backend_.limits),
                                      response);
          });
        });
    return call.reactor();
  }

  grpc::ServerWriteReactor<Bytes>* StreamQuery(Context* context, const Bytes* bytes) override {
    auto* stream = new QueryStream(backend_, context);
    const UnaryCall call = stream->call();
    Parse<v1::StreamQueryRequest>(
        call, *context, *bytes,
        [=, this](v1::StreamQueryRequest& request, const std::shared_ptr<Runner>& runner,
                  const Principal& principal) {
          const auto batch = std::make_shared<v1::QueryBatch>(std::move(*request.mutable_batch()));
          call.Post(backend_.pools.queries, principal, request.world(), bytes->Length(),
                    [=] { stream->Answer(*runner, principal, *batch); });
        });
    return stream;
  }

  Unary* Step(Context* context, const v1::StepRequest* request,
              v1::StepResponse* response) override {
    const UnaryCall call(backend_, context);
    const absl::StatusOr<Principal> principal = backend_.gate.Admit(*context, *request);
    const auto runner =
        principal.ok() ? backend_.registry.Find(request->world()) : principal.status();
    const auto reply = [=, this](const absl::StatusOr<Runner::Published>& last) {
      if (last.ok()) response->set_tick((*last)->state().tick());
      if (!last.ok() || !request->include_hash()) return call.Finish(last.status());
      call.Post(backend_.pools.queries, *principal, request->world(), 0, [=] {
        response->set_hash(HashText((*last)->state().Hash()));
        call.Finish(absl::OkStatus());
      });
    };
    if (runner.ok()) {
      response->set_epoch((*runner)->feed()->epoch());
      (*runner)->Step(*request, reply, [context] { return context->IsCancelled(); });
    } else {
      call.Finish(runner.status());
    }
    return call.reactor();
  }

  Unary* ListScheduled(Context* context, const v1::ListScheduledRequest* request,
                       v1::ListScheduledResponse* response) override {
    return UnaryCall(backend_, context)
        .RunOnWorld(backend_.pools.calls, *request, [=](Runner& runner) {
          return Put(Await<v1::ListScheduledResponse>(
                         [&](auto reply) { runner.ListScheduled(*request, reply); }),
                     response);
        });
  }

  Unary* CancelScheduled(Context* context, const v1::CancelScheduledRequest* request,
                         v1::CancelScheduledResponse* response) override {
    return UnaryCall(backend_, context)
        .RunOnWorld(backend_.pools.calls, *request, [=](Runner& runner) {
          v1::CommandBatch batch;
          *batch.mutable_cancel() = request->filter();
          batch.set_durable(runner.journal() != nullptr);
          const Outcome outcome =
              Await<v1::CommandResult>([&](auto reply) { runner.Submit(batch, reply); });
          if (outcome.ok()) response->set_cancelled(outcome->cancelled());
          return outcome.status();
        });
  }

  Unary* KickPlayer(Context* context, const v1::KickPlayerRequest* request,
                    v1::KickPlayerResponse* response) override {
    return UnaryCall(backend_, context)
        .RunOnWorld(backend_.pools.calls, *request, [=, this](Runner& /*runner*/) {
          return Put(backend_.gate.roster().Kick(request->world(), request->kick()),
                     response->mutable_result());
        });
  }

  Unary* ListAgents(Context* context, const v1::ListAgentsRequest* request,
                    v1::ListAgentsResponse* response) override {
    return Page(context, request, response);
  }

  Unary* ListFlocks(Context* context, const v1::ListFlocksRequest* request,
                    v1::ListFlocksResponse* response) override {
    return Page(context, request, response);
  }

  Unary* ListAreas(Context* context, const v1::ListAreasRequest* request,
                   v1::ListAreasResponse* response) override {
    return Page(context, request, response);
  }

  Unary* ListLinks(Context* context, const v1::ListLinksRequest* request,
                   v1::ListLinksResponse* response) override {
    return Page(context, request, response);
  }

  Unary* ListGround(Context* context, const v1::ListGroundRequest* request,
                    v1::ListGroundResponse* response) override {
    return Page(context, request, response);
  }

 private:
  template <typename Request, typename Response>
  Unary* Page(Context* context, const Request* request, Response* response) {
    return UnaryCall(backend_, context)
        .RunOnWorld(backend_.pools.queries, *request,
                    [=](Runner& runner, const Principal& principal) {
                      const Runner::Published latest = runner.feed()->Latest();
                      auto page = List(*request, latest->state());
                      if constexpr (std::is_same_v<Response, v1::ListAgentsResponse>) {
                        if (page.ok() && principal.is_player()) {
                          ConcealTargets(latest->timeline.sights()->For(principal.vision()),
                                         latest->state(), *page);
                        }
                      }
                      if (page.ok()) page->set_epoch(runner.feed()->epoch());
                      return Put(std::move(page), response);
                    });
  }

  // A request is not parsed until its caller is known. If the call is then admitted,
  // `start(request, runner, pass)` must see to its end.
  template <typename Request, typename Start>
  void Parse(const UnaryCall& call, Context& context, const Bytes& bytes, Start start) {
    const absl::StatusOr<Principal> principal = backend_.gate.Identify(context);
    if (const absl::Status status =
            principal.ok() ? backend_.gate.CheckSize(*principal, bytes) : principal.status();
        !status.ok()) {
      return call.Finish(status);
    }
    const auto parse = [this, call, &context, &bytes, principal = *principal, start] {
      Request request;
      absl::Status status = backend_.gate.Parse(principal, bytes, request);
      if (status.ok()) status = backend_.gate.Admit(context, principal, request);
      const auto runner = status.ok() ? backend_.registry.Find(request.world()) : status;
      runner.ok() ? start(request, *runner, principal) : call.Finish(runner.status());
    };
    if (bytes.Length() <= kSmallRequestBytes) return backend_.pools.quick.Post(parse);
    // Its world is not known yet, so each caller counts as one.
    call.Post(backend_.pools.large_requests, *principal, CallerOf(*principal, context),
              bytes.Length(), parse);
  }

  // Ends a call with a Response that holds `result`, or with its error.
  template <typename Response, typename T>
  static void Finish(const UnaryCall& call, absl::StatusOr<T> result, Bytes* bytes) {
    if (!result.ok()) return call.Finish(result.status());
    Response response;
    *response.mutable_result() = *std::move(result);
    *bytes = ToWire(response);
    call.Finish(absl::OkStatus());
  }

  Backend& backend_;
};

}  // namespace

void ServeJoin(Backend& backend, std::shared_ptr<Transport> transport) {
  std::make_shared<JoinStream>(backend, std::move(transport))->Start();
}

std::unique_ptr<grpc::Service> MakeSimulationService(Backend& backend) {
  return std::make_unique<SimulationService>(backend);
}

}  // namespace throng::server
