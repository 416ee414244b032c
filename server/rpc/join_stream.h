#pragma once

#include <memory>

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
    // If that took the last place, the next answer sent starts the read.
    if (--places_ >= 0) ReadNext();
  }

  void OnAnswerSent() override { FreePlace(); }

  void FreePlace() {
    if (++places_ == 0) ReadNext();
  }

  // Every request frees its place: at once, or when its answer is sent.
  void Dispatch() {
    const uint64_t id = request_.request_id();
    const std::shared_ptr<Runner> runner = runner_.lock();
    if (runner == nullptr) return;
    switch (request_.kind_case()) {
      case v1::JoinRequest::kCommands:
        return runner->Submit(
            Batch(request_.release_commands()), [self = Self(), id](Outcome outcome) {
              self->Answer(id, std::move(outcome), &v1::JoinResponse::mutable_command_result);
            });
      case v1::JoinRequest::kQueries:
        return Answer(id, runner->Query(request_.queries()),
                      &v1::JoinResponse::mutable_query_result);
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
    FreePlace();
    Wake();
  }

  v1::JoinRequest request_;
  bool opened_ = false;
  std::weak_ptr<Runner> runner_;  // A stalled stream must not keep a deleted world in memory.
  std::atomic<int> places_ = kMostUnanswered;
};

}  // namespace throng::server
