#pragma once

#include <deque>
#include <memory>

#include "rpc/unary_call.h"
#include "rpc/wire.h"
#include "throng/v1/simulation_service.pb.h"

namespace throng::server {

// The response of StreamQuery. The whole answer is encoded first, so an error comes before any
// chunk, and a slow reader holds bytes but no state of the world. It deletes itself.
class QueryStream final : public grpc::ServerWriteReactor<grpc::ByteBuffer> {
 public:
  QueryStream(Backend& backend, grpc::CallbackServerContext* context)
      : backend_(backend), call_(backend, context, this) {}

  const UnaryCall& call() const { return call_; }

  // Ends the call.
  void Answer(const Runner& runner, const Principal& principal, v1::QueryBatch& batch) {
    const absl::Status status = Guarded([&] { return Encode(runner, principal, batch); });
    status.ok() ? WriteNext() : call_.Finish(status);
  }

  void OnWriteDone(bool ok) override {
    chunks_.pop_front();
    ok ? WriteNext() : call_.Finish(absl::CancelledError("the client has gone"));
  }

  void OnDone() override { delete this; }

 private:
  // About 5 MB, for each stream that such a caller may open.
  static constexpr size_t kMostUntrustedHits = 131'072;
  // About 150 MB. Listing hits costs work, so the default max_query_work comes first.
  static constexpr size_t kMostTrustedHits = 4'194'304;

  absl::Status Encode(const Runner& runner, const Principal& principal, v1::QueryBatch& batch) {
    const Runner::Published latest = runner.feed()->Latest();
    THRONG_RETURN_IF_ERROR(principal.Allow(batch, latest->timeline));
    const size_t max_hits = principal.is_player_or_viewer() ? kMostUntrustedHits : kMostTrustedHits;
    THRONG_RETURN_IF_ERROR(AnswerInChunks(
        batch, latest->timeline, backend_.limits, max_hits, [&](v1::QueryBatchResult chunk) {
          v1::StreamQueryResponse response;
          *response.mutable_result() = std::move(chunk);
          response.mutable_result()->set_epoch(runner.feed()->epoch());
          chunks_.push_back(ToWire(response));
        }));
    // One chunk is no more than any unary call can leave unread.
    if (chunks_.size() == 1) return absl::OkStatus();
    return Put(backend_.gate.OpenStream(principal), &place_);
  }

  void WriteNext() {
    chunks_.empty() ? call_.Finish(absl::OkStatus()) : StartWrite(&chunks_.front());
  }

  Backend& backend_;
  const UnaryCall call_;
  std::deque<grpc::ByteBuffer> chunks_;
  std::shared_ptr<void> place_;  // Among the open streams.
};

}  // namespace throng::server
