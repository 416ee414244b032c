#pragma once

#include <memory>
#include <mutex>

#include "rpc/frame_stream.h"
#include "throng/v1/simulation_service.pb.h"

namespace throng::server {

// Reads a client's requests one at a time, which keeps its batches in order.
class JoinStream final
    : public FrameStream<grpc::ServerBidiReactor<v1::JoinRequest, v1::JoinResponse>,
                         v1::JoinResponse> {
 public:
  JoinStream(StreamHost& host, grpc::CallbackServerContext& context) : FrameStream(host, context) {}

  void Start() {
    if (Admit()) ReadNext();
  }

  void OnReadDone(bool ok) override {
    if (ok) {
      host().pool.Post([self = Self()] { self->Handle(); });
    } else if (!opened_) {
      End(absl::InvalidArgumentError("the stream ended before its open"));
    }
  }

 private:
  // A client that sends and does not read is not listened to beyond this many answers.
  static constexpr int kMostUnanswered = 1024;

  std::shared_ptr<JoinStream> Self() {
    return std::static_pointer_cast<JoinStream>(shared_from_this());
  }

  void ReadNext() {
    IfOpen([&] { StartRead(&request_); });
  }

  void Handle() {
    if (std::exchange(opened_, true)) {
      Dispatch();
    } else if (request_.has_open()) {
      runner_ = Subscribe(request_.open());
    } else {
      End(absl::InvalidArgumentError("the first request must be an open"));
    }
    const std::lock_guard lock(read_mutex_);
    reading_ = false;
    ReadIfRoom();
  }

  void OnAnswerSent() override { Count(-1); }

  void Count(int change) {
    const std::lock_guard lock(read_mutex_);
    unanswered_ += change;
    ReadIfRoom();
  }

  void ReadIfRoom() {
    if (unanswered_ < kMostUnanswered && !std::exchange(reading_, true)) ReadNext();
  }

  // A request counts as unanswered from here until its answer is sent, or it turns out to need
  // none.
  void Dispatch() {
    const uint64_t id = request_.request_id();
    const std::shared_ptr<Runner> runner = runner_.lock();
    if (runner == nullptr) return;
    Count(1);
    switch (request_.kind_case()) {
      case v1::JoinRequest::kCommands:
        return Submit(*runner, id, Batch(request_.release_commands()));
      case v1::JoinRequest::kQueries:
        return host().query_pool.Post(
            [self = Self(), id, runner, batch = std::move(*request_.mutable_queries())] {
              self->Answer(id, runner->Query(batch), &v1::JoinResponse::mutable_query_result);
            });
      case v1::JoinRequest::kView:
        return AnswerIfRefused(id, subscription().SetView(request_.view()));
      case v1::JoinRequest::kAcknowledge:
        return AnswerIfRefused(id, subscription().Acknowledge(request_.acknowledge()));
      case v1::JoinRequest::kOpen:
        return Refuse(id, absl::FailedPreconditionError("the stream is already open"));
      case v1::JoinRequest::KIND_NOT_SET:
        break;
    }
    Refuse(id,
           absl::InvalidArgumentError("the request is empty, or of a kind that this server lacks"));
  }

  // A batch that names a tick may wait long for it, and must not keep acknowledgements unread.
  // The world's own limit bounds those.
  void Submit(Runner& runner, uint64_t id, const Batch& batch) {
    const bool may_wait = batch->has_tick();
    if (may_wait) Count(-1);
    runner.Submit(batch, [self = Self(), id, may_wait](Outcome outcome) {
      if (may_wait) self->Count(1);
      self->Answer(id, std::move(outcome), &v1::JoinResponse::mutable_command_result);
    });
  }

  template <typename T>
  void Answer(uint64_t id, absl::StatusOr<T> result, T* (v1::JoinResponse::*field)()) {
    if (!result.ok()) return Refuse(id, result.status());
    v1::JoinResponse response;
    response.set_request_id(id);
    *(response.*field)() = *std::move(result);
    Send(std::move(response));
  }

  void Refuse(uint64_t id, const absl::Status& status) {
    v1::JoinResponse response;
    response.set_request_id(id);
    *response.mutable_error() = proto::ToError(status);
    Send(std::move(response));
  }

  void AnswerIfRefused(uint64_t id, const absl::Status& status) {
    if (!status.ok()) return Refuse(id, status);
    Count(-1);
    Wake();
  }

  v1::JoinRequest request_;
  bool opened_ = false;
  std::weak_ptr<Runner> runner_;  // A stalled stream must not keep a deleted world in memory.

  std::mutex read_mutex_;
  int unanswered_ = 0;
  bool reading_ = true;  // A request is being read or handled.
};

}  // namespace throng::server
