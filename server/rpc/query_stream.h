#pragma once

#include <atomic>
#include <deque>
#include <memory>

#include "rpc/ask.h"
#include "rpc/unary_call.h"
#include "rpc/wire.h"
#include "throng/v1/simulation_service.pb.h"

namespace throng::server {

// The response of StreamQuery. The whole answer is encoded first, so an error comes before any
// chunk, and a slow reader holds bytes but no state of the world.
class QueryStream final : public Transport::Listener,
                          private Responder,
                          public std::enable_shared_from_this<QueryStream> {
 public:
  QueryStream(Backend& backend, std::shared_ptr<Transport> transport)
      : backend_(backend), transport_(std::move(transport)) {}

  // `bytes` must last as long as the transport's call.
  void Start(const grpc::ByteBuffer& bytes) {
    transport_->Attach(shared_from_this());
    UnaryCall::Admit(backend_, *this, bytes, request_, [this](const UnaryCall& call) {
      const std::shared_ptr<Runner> runner = call.FindWorld(request_);
      if (runner == nullptr) return;
      call.Post(backend_.pools.queries, request_.world(),
                [self = shared_from_this(), runner, call] {
                  const absl::Status status =
                      Guarded([&] { return self->Encode(*runner, call.principal()); });
                  status.ok() ? self->WriteNext() : self->End(status);
                });
    });
  }

  void OnWriteDone(bool ok) override {
    chunks_.pop_front();
    ok ? WriteNext() : End(absl::CancelledError("the client has gone"));
  }

  void OnBroken(const absl::Status& /*reason*/) override { cancelled_ = true; }

 private:
  const CallHeader& header() const override { return transport_->header(); }
  bool cancelled() const override { return cancelled_; }
  void Finish(const absl::Status& outcome) override {
    place_.reset();
    transport_->Finish(outcome);
  }

  void End(const absl::Status& outcome) { Finish(backend_.gate.Close(outcome)); }

  absl::Status Encode(const Runner& runner, const Principal& principal) {
    v1::QueryBatch batch = std::move(*request_.mutable_batch());
    THRONG_RETURN_IF_ERROR(
        AskInChunks(runner, principal, batch, backend_.limits, [&](v1::QueryBatchResult chunk) {
          v1::StreamQueryResponse response;
          *response.mutable_result() = std::move(chunk);
          chunks_.push_back(ToWire(response));
        }));
    // One chunk is no more than any unary call can leave unread.
    if (chunks_.size() == 1) return absl::OkStatus();
    return Put(backend_.gate.OpenStream(principal), &place_);
  }

  void WriteNext() {
    chunks_.empty() ? End(absl::OkStatus())
                    : transport_->StartWrite(chunks_.front(), Transport::Flush::kNow);
  }

  Backend& backend_;
  const std::shared_ptr<Transport> transport_;
  v1::StreamQueryRequest request_;
  std::atomic<bool> cancelled_ = false;
  std::deque<grpc::ByteBuffer> chunks_;
  std::shared_ptr<void> place_;  // Among the open streams.
};

}  // namespace throng::server
