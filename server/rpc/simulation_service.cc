#include "host/await.h"
#include "rpc/ask.h"
#include "rpc/grpc_responder.h"
#include "rpc/grpc_service.h"
#include "rpc/grpc_transport.h"
#include "rpc/join_stream.h"
#include "rpc/query_stream.h"
#include "rpc/watch_stream.h"
#include "throng/v1/simulation_service.grpc.pb.h"
#include "world/listings.h"
#include "world/translate.h"

namespace throng::server {
namespace {

using Bytes = grpc::ByteBuffer;

using Generated = v1::SimulationService;
using Listings = Generated::WithRawMethod_ListAgents<
    Generated::WithRawMethod_ListFlocks<Generated::WithRawMethod_ListAreas<
        Generated::WithRawMethod_ListLinks<Generated::WithRawMethod_ListGround<
            Generated::WithRawMethod_ListScheduled<Generated::Service>>>>>>;
using Methods = Generated::WithRawMethod_Join<
    Generated::WithRawMethod_Watch<Generated::WithRawMethod_Submit<Generated::WithRawMethod_Query<
        Generated::WithRawMethod_Step<Generated::WithRawMethod_CancelScheduled<
            Generated::WithRawMethod_KickPlayer<Listings>>>>>>>;

class SimulationService final : public Generated::WithRawMethod_StreamQuery<Methods>,
                                public GrpcService {
 public:
  explicit SimulationService(Backend& backend) : backend_(backend) {}

  grpc::Service* service() override { return this; }

  void Accept(EventLoop& loop) override {
    using Self = SimulationService;
    const auto accept = [&](auto ask, auto handle) {
      AcceptUnary(loop, backend_, *this, ask, handle);
    };
    accept(&Self::RequestSubmit, &Self::OnSubmit);
    accept(&Self::RequestQuery, &Self::OnQuery);
    accept(&Self::RequestStep, &Self::OnStep);
    accept(&Self::RequestListScheduled, &Self::OnListScheduled);
    accept(&Self::RequestCancelScheduled, &Self::OnCancelScheduled);
    accept(&Self::RequestKickPlayer, &Self::OnKickPlayer);
    accept(&Self::RequestListAgents, &Self::OnList<v1::ListAgentsRequest, v1::ListAgentsResponse>);
    accept(&Self::RequestListFlocks, &Self::OnList<v1::ListFlocksRequest, v1::ListFlocksResponse>);
    accept(&Self::RequestListAreas, &Self::OnList<v1::ListAreasRequest, v1::ListAreasResponse>);
    accept(&Self::RequestListLinks, &Self::OnList<v1::ListLinksRequest, v1::ListLinksResponse>);
    accept(&Self::RequestListGround, &Self::OnList<v1::ListGroundRequest, v1::ListGroundResponse>);
    AcceptOneWay(loop, &Self::RequestWatch, &Self::OnWatch);
    AcceptOneWay(loop, &Self::RequestStreamQuery, &Self::OnStreamQuery);
    GrpcTransport<TwoWayCall<>>::Accept(
        loop,
        [this](auto& call, auto* queue, Completion* tag) {
          RequestJoin(&call.context, &call.stream, queue, queue, tag);
        },
        [this](const auto& transport, const auto& /*call*/) { ServeJoin(backend_, transport); });
  }

 private:
  template <typename Ask, typename Handle>
  void AcceptOneWay(EventLoop& loop, Ask ask, Handle handle) {
    GrpcTransport<OneWayCall>::Accept(
        loop,
        [this, ask](OneWayCall& call, auto* queue, Completion* tag) {
          (this->*ask)(&call.context, &call.request, &call.stream, queue, queue, tag);
        },
        [this, handle](const auto& transport, const OneWayCall& call) {
          (this->*handle)(transport, call.request);
        });
  }

  void OnWatch(const std::shared_ptr<Transport>& transport, const Bytes& bytes) {
    std::make_shared<WatchStream>(backend_, transport)->Start(bytes);
  }

  void OnSubmit(const UnaryCall& call, v1::SubmitRequest* request, v1::SubmitResponse* response) {
    const std::shared_ptr<Runner> runner = call.FindWorld(*request);
    if (runner == nullptr) return;
    v1::CommandBatch& batch = *request->mutable_batch();
    if (const absl::Status allowed = call.principal().Allow(batch); !allowed.ok())
      return call.Finish(allowed);
    runner->Submit(
        std::move(batch),
        [=](Outcome outcome) { call.Finish(Put(std::move(outcome), response->mutable_result())); },
        call.principal().identity());
  }

  void OnQuery(const UnaryCall& call, v1::QueryRequest* request, v1::QueryResponse* response) {
    call.RunOnWorld(backend_.pools.queries, *request, [=, this](Runner& runner) {
      return Put(Ask(runner, call.principal(), *request->mutable_batch(), backend_.limits),
                 response->mutable_result());
    });
  }

  void OnStreamQuery(const std::shared_ptr<Transport>& transport, const Bytes& bytes) {
    std::make_shared<QueryStream>(backend_, transport)->Start(bytes);
  }

  void OnStep(const UnaryCall& call, const v1::StepRequest* request, v1::StepResponse* response) {
    const std::shared_ptr<Runner> runner = call.FindWorld(*request);
    if (runner == nullptr) return;
    const auto reply = [=, this](const absl::StatusOr<Runner::Published>& last) {
      if (last.ok()) response->set_tick((*last)->state().tick());
      if (!last.ok() || !request->include_hash()) return call.Finish(last.status());
      call.Run(backend_.pools.queries, *request, [=] {
        response->set_hash(HashText((*last)->state().Hash()));
        return absl::OkStatus();
      });
    };
    response->set_epoch(runner->feed()->epoch());
    runner->Step(*request, reply, [call] { return call.cancelled(); });
  }

  void OnListScheduled(const UnaryCall& call, const v1::ListScheduledRequest* request,
                       v1::ListScheduledResponse* response) {
    call.RunOnWorld(backend_.pools.calls, *request, [=](Runner& runner) {
      return Put(Await<v1::ListScheduledResponse>(
                     [&](auto reply) { runner.ListScheduled(*request, reply); }),
                 response);
    });
  }

  void OnCancelScheduled(const UnaryCall& call, const v1::CancelScheduledRequest* request,
                         v1::CancelScheduledResponse* response) {
    call.RunOnWorld(backend_.pools.calls, *request, [=](Runner& runner) {
      v1::CommandBatch batch;
      *batch.mutable_cancel() = request->filter();
      batch.set_durable(runner.journal() != nullptr);
      const Outcome outcome =
          Await<v1::CommandResult>([&](auto reply) { runner.Submit(batch, reply); });
      if (outcome.ok()) response->set_cancelled(outcome->cancelled());
      return outcome.status();
    });
  }

  void OnKickPlayer(const UnaryCall& call, const v1::KickPlayerRequest* request,
                    v1::KickPlayerResponse* response) {
    call.RunOnWorld(backend_.pools.calls, *request, [=, this](Runner& /*runner*/) {
      return Put(backend_.gate.roster().Kick(request->world(), request->kick()),
                 response->mutable_result());
    });
  }

  template <typename Request, typename Response>
  void OnList(const UnaryCall& call, const Request* request, Response* response) {
    call.RunOnWorld(backend_.pools.queries, *request, [=](Runner& runner) {
      const Principal& principal = call.principal();
      const Runner::Published latest = runner.feed()->Latest();
      auto page = List(*request, latest->state());
      if constexpr (std::is_same_v<Response, v1::ListAgentsResponse>) {
        if (page.ok() && principal.is_player()) {
          ConcealTargets(latest->timeline.sights()->For(principal.vision()), latest->state(),
                         *page);
        }
      }
      if (page.ok()) page->set_epoch(runner.feed()->epoch());
      return Put(std::move(page), response);
    });
  }

  Backend& backend_;
};

}  // namespace

void ServeJoin(Backend& backend, std::shared_ptr<Transport> transport) {
  std::make_shared<JoinStream>(backend, std::move(transport))->Start();
}

std::unique_ptr<GrpcService> MakeSimulationService(Backend& backend) {
  return std::make_unique<SimulationService>(backend);
}

}  // namespace throng::server
