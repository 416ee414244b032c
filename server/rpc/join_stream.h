#pragma once

#include <algorithm>
#include <deque>
#include <memory>

#include "access/rate_limit.h"
#include "rpc/ask.h"
#include "rpc/frame_stream.h"
#include "system/mutex.h"
#include "throng/v1/simulation_service.pb.h"

namespace throng::server {

// Reads a client's requests one at a time, which keeps its batches in order.
class JoinStream final : public FrameStream<v1::JoinResponse> {
 public:
  JoinStream(Backend& backend, std::shared_ptr<Transport> transport)
      : FrameStream(backend, std::move(transport)),
        rate_("max_requests_per_second", backend.limits.max_requests_per_second) {}

  void Start() {
    Attach();
    if (transport().token_comes_in_open() || Admit()) ReadNext();
  }

  void OnReadDone(bool ok) override {
    Heard();
    if (!ok) {
      if (!opened_) End(absl::InvalidArgumentError("the stream ended before its open"));
      const MutexLock lock(read_mutex_);
      half_closed_ = true;
    } else if (incoming_.Length() > kSmallRequestBytes) {
      backend().pools.large_requests.Post(tenant(), [self = Self()] { self->Handle(); });
    } else if (opened_) {
      Handle();
    } else {
      backend().pools.quick.Post([self = Self()] { self->Handle(); });
    }
  }

 private:
  // A client that sends and does not read is not listened to beyond this weight of answers. One
  // weighs about as many times 16 kB as it can come to.
  static constexpr int kMostUnanswered = 1024;
  static constexpr int kQueryWeight = 64;
  static constexpr int kChunkedQueryWeight = 384;
  static constexpr int kPlayerBatchWeight = 8;

  // Agents and walls to look at, which take about as long as a small frame.
  static constexpr uint32_t kQuickQueryWork = 1024;

  std::shared_ptr<JoinStream> Self() {
    return std::static_pointer_cast<JoinStream>(shared_from_this());
  }

  void ReadNext() {
    IfOpen([&] { transport().StartRead(incoming_); });
  }

  // Until the token in it has been read, only the transport bounds the size of an Open.
  absl::Status Parse(v1::JoinRequest& request) {
    return !opened_ && transport().token_comes_in_open()
               ? Guarded([&] { return FromWire(incoming_, request); })
               : backend().gate.Parse(principal(), incoming_, request);
  }

  void Open(v1::JoinRequest& request) {
    if (!request.has_open())
      return End(absl::InvalidArgumentError("the first request must be an open"));
    v1::Open& open = *request.mutable_open();
    if (transport().token_comes_in_open()) {
      if (!Admit(std::exchange(*open.mutable_token(), {}))) return;
      if (const absl::Status size = backend().gate.CheckSize(principal(), ToWire(request));
          !size.ok())
        return End(size);
      if (open.world().empty()) open.set_world(*transport().header().world);
    }
    runner_ = Subscribe(open);
  }

  void Handle() {
    v1::JoinRequest request;
    if (const absl::Status status = Parse(request); !status.ok()) return End(status);
    if (!std::exchange(opened_, true)) {
      Open(request);
    } else if (const std::shared_ptr<Runner> runner = runner_.lock()) {
      Dispatch(request, runner);
    }
    const MutexLock lock(read_mutex_);
    reading_ = false;
    ReadIfRoom();
  }

  void OnAnswerSent(int weight) override { Count(-weight); }

  bool ExpectsRequests() override {
    const MutexLock lock(read_mutex_);
    return reading_ && !half_closed_;
  }

  void Count(int change) {
    const MutexLock lock(read_mutex_);
    unanswered_ += change;
    ReadIfRoom();
  }

  void ReadIfRoom() ABSL_EXCLUSIVE_LOCKS_REQUIRED(read_mutex_) {
    if (unanswered_ < kMostUnanswered && !std::exchange(reading_, true)) ReadNext();
  }

  // A request counts as unanswered from here until its answer is sent, or it turns out to need
  // none.
  void Dispatch(v1::JoinRequest& request, const std::shared_ptr<Runner>& runner) {
    const uint64_t id = request.request_id();
    Count(1);
    if (request.acknowledge() != 0) {
      const absl::Status status = subscription().Acknowledge(request.acknowledge());
      if (!status.ok() || request.kind_case() == v1::JoinRequest::KIND_NOT_SET)
        return AnswerIfRefused(id, status);
      Wake();
    }
    if (request.has_heartbeat()) return Count(-1);
    absl::Status allowed = rate_.Take(backend().clock.Now());
    if (allowed.ok()) allowed = backend().gate.Continue(principal());
    if (allowed.ok() && request.has_commands())
      allowed = principal().Allow(*request.mutable_commands());
    // The client then opens a stream with a new token, and sends the request again.
    if (absl::IsUnauthenticated(allowed)) return End(allowed);
    if (!allowed.ok()) return Refuse(id, allowed);
    switch (request.kind_case()) {
      case v1::JoinRequest::kCommands:
        return Submit(*runner, id, std::move(*request.mutable_commands()));
      case v1::JoinRequest::kQueries:
        if (AnswerIfQuick(*runner, id, *request.mutable_queries())) return;
        Count((request.queries().in_chunks() ? kChunkedQueryWeight : kQueryWeight) - 1);
        return backend().pools.queries.Post(
            tenant(),
            [self = Self(), id, runner, batch = std::move(*request.mutable_queries())]() mutable {
              self->Query(*runner, id, batch);
            });
      case v1::JoinRequest::kView:
        return SetView(id, request.view());
      case v1::JoinRequest::kRenew:
        return Answer(id, Renew(request.renew().token()), &v1::JoinResponse::mutable_renew_result);
      case v1::JoinRequest::kKick:
        return Answer(id, Kick(request.kick()), &v1::JoinResponse::mutable_kick_result);
      case v1::JoinRequest::kOpen:
        return Refuse(id, absl::FailedPreconditionError("the stream is already open"));
      case v1::JoinRequest::kHeartbeat:
      case v1::JoinRequest::KIND_NOT_SET:
        break;
    }
    Refuse(id,
           absl::InvalidArgumentError("the request is empty, or of a kind that this server lacks"));
  }

  // One short ray or small overlap costs less than waking a thread for it. Anything that needs a
  // team's sight or a mesh may not, and neither does one that runs out of kQuickQueryWork.
  bool AnswerIfQuick(const Runner& runner, uint64_t id, v1::QueryBatch& batch) {
    if (batch.queries_size() != 1 || batch.has_vision() || batch.in_chunks()) return false;
    const v1::Query& query = batch.queries(0);
    const Principal caller = principal();
    if (caller.is_player() || !(query.has_raycast() || query.has_overlap() || query.has_nearest()))
      return false;
    ServerLimits limits = backend().limits;
    limits.max_query_work = std::min(limits.max_query_work, kQuickQueryWork);
    absl::StatusOr<v1::QueryBatchResult> result = Ask(runner, caller, batch, limits);
    if (absl::IsResourceExhausted(result.status())) return false;
    Count(kQueryWeight - 1);
    Answer(id, std::move(result), &v1::JoinResponse::mutable_query_result, kQueryWeight);
    return true;
  }

  void Query(const Runner& runner, uint64_t id, v1::QueryBatch& batch) {
    constexpr auto kField = &v1::JoinResponse::mutable_query_result;
    if (!batch.in_chunks())
      return Answer(id, Ask(runner, principal(), batch, backend().limits), kField, kQueryWeight);
    // All are worked out first, so that an error comes in place of the first chunk.
    std::deque<v1::QueryBatchResult> chunks;
    const absl::Status status =
        AskInChunks(runner, principal(), batch, backend().limits,
                    [&](v1::QueryBatchResult chunk) { chunks.push_back(std::move(chunk)); });
    if (!status.ok()) return Refuse(id, status, kChunkedQueryWeight);
    for (; !chunks.empty(); chunks.pop_front()) {
      const bool more = chunks.size() > 1;
      chunks.front().set_more(more);
      Answer<v1::QueryBatchResult>(id, std::move(chunks.front()), kField,
                                   more ? 0 : kChunkedQueryWeight);
    }
  }

  // A batch that names a tick may wait long for it, and must not keep acknowledgements unread.
  // The world's own limit bounds those.
  void Submit(Runner& runner, uint64_t id, v1::CommandBatch batch) {
    const bool may_wait = batch.has_tick();
    const int weight = principal().is_player_or_viewer() ? kPlayerBatchWeight : 1;
    Count(may_wait ? -1 : weight - 1);
    const uint64_t ticket = ++last_ticket_;
    const uint64_t sequence = batch.sequence();
    const auto accepted = [self = Self(), ticket, sequence,
                           durable = batch.durable()](const v1::CommandResult& result) {
      self->inputs().Accepted(ticket, sequence, durable, result);
    };
    const auto reply = [self = Self(), id, may_wait, weight, ticket, sequence](Outcome outcome) {
      if (may_wait) self->Count(weight);
      if (may_wait && outcome.ok()) self->inputs().Succeeded(sequence, *outcome);
      self->Answer(id, std::move(outcome), &v1::JoinResponse::mutable_command_result, weight,
                   ticket);
    };
    runner.Submit(std::move(batch), reply, principal().identity(), accepted);
  }

  absl::StatusOr<v1::KickResult> Kick(const v1::Kick& kick) {
    THRONG_RETURN_IF_ERROR(principal().AllowCall(v1::KickPlayerRequest(), &tenant().world));
    return backend().gate.roster().Kick(tenant().world, kick);
  }

  void SetView(uint64_t id, const v1::View& view) {
    const absl::StatusOr<v1::ViewResult> result = ChangeView(view);
    if (id == 0) return AnswerIfRefused(id, result.status());
    Answer(id, result, &v1::JoinResponse::mutable_view_result);
  }

  template <typename T>
  void Answer(uint64_t id, absl::StatusOr<T> result, T* (v1::JoinResponse::*field)(),
              int weight = 1, uint64_t ticket = 0) {
    if (!result.ok()) return Refuse(id, result.status(), weight, ticket);
    v1::JoinResponse response;
    response.set_request_id(id);
    *(response.*field)() = *std::move(result);
    Send(response, weight, ticket);
  }

  void Refuse(uint64_t id, const absl::Status& status, int weight = 1, uint64_t ticket = 0) {
    v1::JoinResponse response;
    response.set_request_id(id);
    *response.mutable_error() = proto::ToError(status);
    backend().meters.Count(status);
    Send(response, weight, ticket);
  }

  void AnswerIfRefused(uint64_t id, const absl::Status& status) {
    if (!status.ok()) return Refuse(id, status);
    Count(-1);
    Wake();
  }

  grpc::ByteBuffer incoming_;
  RateLimit rate_;
  bool opened_ = false;
  uint64_t last_ticket_ = 0;
  std::weak_ptr<Runner> runner_;  // A stalled stream must not keep a deleted world in memory.

  Mutex read_mutex_;
  int unanswered_ ABSL_GUARDED_BY(read_mutex_) = 0;
  bool reading_ ABSL_GUARDED_BY(read_mutex_) = true;       // A request is being read or handled.
  bool half_closed_ ABSL_GUARDED_BY(read_mutex_) = false;  // The client will send no more.
};

}  // namespace throng::server
