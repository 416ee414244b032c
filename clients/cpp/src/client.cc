#include "throng/client/client.h"

#include <algorithm>

#include "connection.h"
#include "grpcpp/impl/client_unary_call.h"
#include "scenario_parts.h"
#include "throng/proto/errors.h"
#include "watchdog.h"

namespace throng::client {
namespace {

using Worlds = v1::WorldService::Stub;
using Moves = v1::MoveService::Stub;
using Simulation = v1::SimulationService::Stub;

constexpr size_t kUploadChunk = 512 << 10;
constexpr uint32_t kAgentsInPage = 4000;

template <typename Stub, typename Request, typename Response>
absl::StatusOr<Response> Call(const Connection& connection,
                              grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                           Response*),
                              const Request& request) {
  std::string world;
  if constexpr (requires { request.world(); }) world = request.world();
  Stub* stub = std::get<Stub*>(
      std::tuple(connection.worlds.get(), connection.simulation.get(), connection.moves.get()));
  Response response;
  THRONG_RETURN_IF_ERROR(connection.FromGrpc(
      (stub->*method)(connection.CallContext(world).get(), request, &response)));
  return response;
}

template <typename Request>
Request For(const std::string& world) {
  Request request;
  request.set_world(world);
  return request;
}

// The one field of a response that matters.
template <typename Response, typename Field>
absl::StatusOr<Field> Take(absl::StatusOr<Response> response, Field* (Response::*field)()) {
  if (!response.ok()) return response.status();
  return std::move(*((*response).*field)());
}

template <typename Request, typename Response, typename Item>
absl::StatusOr<std::vector<Item>> AllPages(
    const Connection& connection, auto method, Request request,
    google::protobuf::RepeatedPtrField<Item>* (Response::*list)()) {
  std::vector<Item> items;
  do {
    absl::StatusOr<Response> page = Call(connection, method, request);
    if (!page.ok()) return page.status();
    for (Item& item : *((*page).*list)()) items.push_back(std::move(item));
    request.set_page_token(page->next_page_token());
  } while (!request.page_token().empty());
  return items;
}

template <typename Response>
absl::StatusOr<std::string> Download(const Connection& connection,
                                     grpc::ClientReader<Response>& reader) {
  std::string bytes;
  for (Response chunk; reader.Read(&chunk);) bytes += chunk.data();
  THRONG_RETURN_IF_ERROR(connection.FromGrpc(reader.Finish()));
  return bytes;
}

template <typename Request>
absl::Status Upload(const Connection& connection, std::string_view bytes, Request request,
                    grpc::ClientWriter<Request>& writer) {
  do {
    request.set_data(std::string(bytes.substr(0, kUploadChunk)));
    bytes.remove_prefix(request.data().size());
  } while (writer.Write(request) && !bytes.empty());
  writer.WritesDone();
  return connection.FromGrpc(writer.Finish());
}

class Watcher final : public FrameReader {
 public:
  Watcher(std::shared_ptr<const Connection> connection, const v1::WatchRequest& request)
      : connection_(std::move(connection)),
        context_(Connection::StreamContext(request.world(), connection_->Token())),
        watchdog_([this] { context_->TryCancel(); }, request.heartbeat_seconds()),
        reader_(connection_->simulation->Watch(context_.get(), request)) {}

  ~Watcher() override {
    context_->TryCancel();
    if (end_.ok()) reader_->Finish();
  }

  absl::StatusOr<v1::Frame> Next() override {
    if (!end_.ok()) return end_;
    watchdog_.Waiting();
    for (v1::WatchResponse response; reader_->Read(&response); watchdog_.Waiting()) {
      watchdog_.Heard(response.has_heartbeat());
      if (response.has_heartbeat()) continue;
      if (auto frame = assembler_.Add(std::move(*response.mutable_frame())))
        return *std::move(frame);
    }
    end_ = watchdog_.verdict();
    end_.Update(connection_->FromGrpc(reader_->Finish()));
    end_.Update(absl::UnavailableError("the server ended the stream"));
    return end_;
  }

  void Cancel() override { context_->TryCancel(); }

 private:
  const std::shared_ptr<const Connection> connection_;
  const std::unique_ptr<grpc::ClientContext> context_;
  Watchdog watchdog_;
  const std::unique_ptr<grpc::ClientReader<v1::WatchResponse>> reader_;
  FrameAssembler assembler_;
  absl::Status end_;
};

}  // namespace

Client::Client(const std::string& address, const ClientOptions& options)
    : connection_(std::make_shared<Connection>(address, options)) {}

Client Client::WithTimeout(std::chrono::milliseconds timeout) const {
  Client other = *this;
  other.connection_ = std::make_shared<Connection>(*connection_);
  other.connection_->options.timeout = timeout;
  return other;
}

Client Client::WithToken(const std::string& token) const {
  Client other = *this;
  other.connection_ = std::make_shared<Connection>(*connection_);
  other.connection_->options.token = [token] { return token; };
  return other;
}

const std::string& Client::address() const { return connection_->address; }

absl::Status Client::CheckHealth() const {
  // The request is empty and the answer one field, which is not worth a second copy of
  // health.proto.
  constexpr std::string_view kServing = "\x08\x01";
  const grpc::Slice empty;
  grpc::ByteBuffer answer;
  THRONG_RETURN_IF_ERROR(connection_->FromGrpc(grpc::internal::BlockingUnaryCall(
      connection_->channel.get(),
      {"/grpc.health.v1.Health/Check", grpc::internal::RpcMethod::NORMAL_RPC},
      connection_->CallContext("").get(), grpc::ByteBuffer(&empty, 1), &answer)));
  grpc::Slice bytes;
  if (answer.DumpToSingleSlice(&bytes).ok() && std::string(bytes.begin(), bytes.end()) == kServing)
    return absl::OkStatus();
  return absl::UnavailableError(absl::StrCat("the server at ", address(), " is not serving"));
}

Client Client::WithOwnConnection() const {
  return Client(connection_->address, connection_->options);
}

absl::StatusOr<v1::GetServerInfoResponse> Client::GetServerInfo() const {
  return Call(*connection_, &Worlds::GetServerInfo, v1::GetServerInfoRequest());
}

absl::StatusOr<v1::CreateWorldResponse> Client::CreateWorld(const std::string& world,
                                                            const v1::WorldConfig& config,
                                                            bool paused) const {
  auto request = For<v1::CreateWorldRequest>(world);
  *request.mutable_config() = config;
  request.set_paused(paused);
  return Call(*connection_, &Worlds::CreateWorld, request);
}

absl::StatusOr<v1::LoadScenarioResponse> Client::LoadScenario(const std::string& world,
                                                              const v1::Scenario& scenario,
                                                              bool paused) const {
  const auto context = connection_->CallContext(world);
  v1::LoadScenarioResponse response;
  const auto writer = connection_->worlds->LoadScenario(context.get(), &response);
  auto request = For<v1::LoadScenarioRequest>(world);
  request.set_paused(paused);
  bool open = true;
  ForEachPart(scenario, kUploadChunk, [&](v1::Scenario part, bool more) {
    *request.mutable_part() = std::move(part);
    request.set_more(more);
    open = open && writer->Write(request);
  });
  writer->WritesDone();
  THRONG_RETURN_IF_ERROR(connection_->FromGrpc(writer->Finish()));
  return response;
}

absl::StatusOr<v1::World> Client::GetWorld(const std::string& world, bool include_hash) const {
  auto request = For<v1::GetWorldRequest>(world);
  request.set_include_hash(include_hash);
  return Take(Call(*connection_, &Worlds::GetWorld, request), &v1::GetWorldResponse::mutable_world);
}

absl::StatusOr<v1::ListWorldsResponse> Client::ListWorlds() const {
  v1::ListWorldsResponse all;
  v1::ListWorldsRequest request;
  do {
    const auto page = ListWorlds(request);
    if (!page.ok()) return page.status();
    all.mutable_worlds()->MergeFrom(page->worlds());
    for (const std::string& server : page->unreachable()) {
      if (std::count(all.unreachable().begin(), all.unreachable().end(), server) == 0)
        all.add_unreachable(server);
    }
    request.set_page_token(page->next_page_token());
  } while (!request.page_token().empty());
  return all;
}

absl::StatusOr<v1::ListWorldsResponse> Client::ListWorlds(
    const v1::ListWorldsRequest& request) const {
  return Call(*connection_, &Worlds::ListWorlds, request);
}

absl::StatusOr<v1::World> Client::SetPaused(const std::string& world, bool paused) const {
  auto request = For<v1::UpdateWorldRequest>(world);
  request.set_paused(paused);
  return Take(Call(*connection_, &Worlds::UpdateWorld, request),
              &v1::UpdateWorldResponse::mutable_world);
}

absl::Status Client::DeleteWorld(const std::string& world) const {
  return Call(*connection_, &Worlds::DeleteWorld, For<v1::DeleteWorldRequest>(world)).status();
}

absl::StatusOr<std::string> Client::ExportSnapshot(const std::string& world) const {
  const auto context = connection_->CallContext(world);
  return Download(*connection_, *connection_->worlds->ExportSnapshot(
                                    context.get(), For<v1::ExportSnapshotRequest>(world)));
}

absl::StatusOr<v1::World> Client::ImportSnapshot(const std::string& world,
                                                 std::string_view snapshot, bool paused) const {
  const auto context = connection_->CallContext(world);
  auto request = For<v1::ImportSnapshotRequest>(world);
  request.set_paused(paused);
  v1::ImportSnapshotResponse response;
  THRONG_RETURN_IF_ERROR(Upload(*connection_, snapshot, request,
                                *connection_->worlds->ImportSnapshot(context.get(), &response)));
  return response.world();
}

absl::StatusOr<v1::World> Client::BeginMove(const std::string& world,
                                            const std::string& destination) const {
  auto request = For<v1::BeginMoveRequest>(world);
  request.set_destination(destination);
  return Take(Call(*connection_, &Moves::BeginMove, request),
              &v1::BeginMoveResponse::mutable_world);
}

absl::StatusOr<std::string> Client::ExportMove(const std::string& world) const {
  const auto context = connection_->CallContext(world);
  return Download(*connection_, *connection_->moves->ExportMove(context.get(),
                                                                For<v1::ExportMoveRequest>(world)));
}

absl::StatusOr<v1::World> Client::ImportMove(const std::string& world,
                                             std::string_view bytes) const {
  const auto context = connection_->CallContext(world);
  v1::ImportMoveResponse response;
  THRONG_RETURN_IF_ERROR(Upload(*connection_, bytes, For<v1::ImportMoveRequest>(world),
                                *connection_->moves->ImportMove(context.get(), &response)));
  return response.world();
}

absl::StatusOr<v1::World> Client::CloneWorld(const v1::CloneWorldRequest& request) const {
  return Take(Call(*connection_, &Worlds::CloneWorld, request),
              &v1::CloneWorldResponse::mutable_world);
}

absl::StatusOr<std::vector<v1::Departure>> Client::ListDepartures(
    const std::string& world, const std::optional<v1::Ticket>& ticket) const {
  auto request = For<v1::ListDeparturesRequest>(world);
  if (ticket) *request.mutable_ticket() = *ticket;
  return AllPages(*connection_, &Worlds::ListDepartures, request,
                  &v1::ListDeparturesResponse::mutable_departures);
}

absl::Status Client::AdvanceMove(const std::string& world, uint64_t transfer_id,
                                 v1::MoveStep step) const {
  auto request = For<v1::AdvanceMoveRequest>(world);
  request.set_transfer_id(transfer_id);
  request.set_step(step);
  return Call(*connection_, &Moves::AdvanceMove, request).status();
}

absl::StatusOr<v1::CommandResult> Client::Submit(const std::string& world,
                                                 v1::CommandBatch batch) const {
  auto request = For<v1::SubmitRequest>(world);
  *request.mutable_batch() = std::move(batch);
  return Take(Call(*connection_, &Simulation::Submit, request),
              &v1::SubmitResponse::mutable_result);
}

absl::StatusOr<v1::QueryBatchResult> Client::Query(const std::string& world,
                                                   v1::QueryBatch batch) const {
  auto request = For<v1::StreamQueryRequest>(world);
  *request.mutable_batch() = std::move(batch);
  const auto context = connection_->CallContext(world);
  const auto reader = connection_->simulation->StreamQuery(context.get(), request);
  v1::QueryBatchResult whole;
  for (v1::StreamQueryResponse chunk; reader->Read(&chunk);) whole.MergeFrom(chunk.result());
  THRONG_RETURN_IF_ERROR(connection_->FromGrpc(reader->Finish()));
  return whole;
}

absl::StatusOr<v1::QueryBatchResult> Client::QueryOnce(const std::string& world,
                                                       v1::QueryBatch batch) const {
  auto request = For<v1::QueryRequest>(world);
  *request.mutable_batch() = std::move(batch);
  return Take(Call(*connection_, &Simulation::Query, request), &v1::QueryResponse::mutable_result);
}

absl::StatusOr<v1::StepResponse> Client::Step(const v1::StepRequest& request) const {
  return Call(*connection_, &Simulation::Step, request);
}

absl::StatusOr<v1::StepResponse> Client::Step(const std::string& world, uint32_t ticks) const {
  auto request = For<v1::StepRequest>(world);
  request.set_ticks(ticks);
  return Step(request);
}

absl::StatusOr<std::vector<v1::Agent>> Client::ListAgents(const std::string& world,
                                                          const std::vector<uint64_t>& ids) const {
  std::vector<v1::Agent> agents;
  auto request = For<v1::ListAgentsRequest>(world);
  request.set_page_size(kAgentsInPage);
  auto next_id = ids.begin();
  do {
    if (request.page_token().empty()) {
      request.clear_ids();
      while (next_id != ids.end() && request.ids_size() < int{kAgentsInPage})
        request.add_ids(*next_id++);
    }
    const auto page = Call(*connection_, &Simulation::ListAgents, request);
    if (!page.ok()) return page.status();
    agents.insert(agents.end(), page->agents().begin(), page->agents().end());
    request.set_page_token(page->next_page_token());
  } while (!request.page_token().empty() || next_id != ids.end());
  return agents;
}

absl::StatusOr<std::vector<v1::Flock>> Client::ListFlocks(const std::string& world) const {
  return AllPages(*connection_, &Simulation::ListFlocks, For<v1::ListFlocksRequest>(world),
                  &v1::ListFlocksResponse::mutable_flocks);
}

absl::StatusOr<std::vector<v1::Area>> Client::ListAreas(const std::string& world) const {
  return AllPages(*connection_, &Simulation::ListAreas, For<v1::ListAreasRequest>(world),
                  &v1::ListAreasResponse::mutable_areas);
}

absl::StatusOr<std::vector<v1::Link>> Client::ListLinks(const std::string& world) const {
  return AllPages(*connection_, &Simulation::ListLinks, For<v1::ListLinksRequest>(world),
                  &v1::ListLinksResponse::mutable_links);
}

absl::StatusOr<std::vector<v1::GroundPiece>> Client::ListGround(const std::string& world) const {
  return AllPages(*connection_, &Simulation::ListGround, For<v1::ListGroundRequest>(world),
                  &v1::ListGroundResponse::mutable_pieces);
}

absl::StatusOr<std::vector<v1::ScheduledBatch>> Client::ListScheduled(
    const std::string& world, const v1::ScheduleFilter& filter) const {
  auto request = For<v1::ListScheduledRequest>(world);
  *request.mutable_filter() = filter;
  return AllPages(*connection_, &Simulation::ListScheduled, request,
                  &v1::ListScheduledResponse::mutable_batches);
}

absl::StatusOr<uint32_t> Client::CancelScheduled(const std::string& world,
                                                 const v1::ScheduleFilter& filter) const {
  auto request = For<v1::CancelScheduledRequest>(world);
  *request.mutable_filter() = filter;
  const auto response = Call(*connection_, &Simulation::CancelScheduled, request);
  if (!response.ok()) return response.status();
  return response->cancelled();
}

absl::StatusOr<v1::KickResult> Client::KickPlayer(const std::string& world,
                                                  const v1::Kick& kick) const {
  auto request = For<v1::KickPlayerRequest>(world);
  *request.mutable_kick() = kick;
  const auto response = Call(*connection_, &Simulation::KickPlayer, request);
  if (!response.ok()) return response.status();
  return response->result();
}

std::unique_ptr<FrameReader> Client::Watch(const v1::WatchRequest& request) const {
  v1::WatchRequest beating = request;
  beating.set_heartbeat_seconds(connection_->HeartbeatSeconds(request.heartbeat_seconds()));
  return std::make_unique<Watcher>(connection_, beating);
}

absl::StatusOr<std::unique_ptr<Session>> Client::Join(v1::Open open, SessionOptions options) const {
  return OpenSession(connection_, std::move(open), std::move(options));
}

}  // namespace throng::client
