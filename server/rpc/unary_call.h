#pragma once

#include <string>

#include "grpcpp/support/server_callback.h"
#include "rpc/services.h"

namespace throng::server {

// A call with one request and one response. gRPC's own threads must not be kept busy, so its work
// waits for a pool, and holds no thread meanwhile. A copy stands for the same call.
class UnaryCall {
 public:
  UnaryCall(Backend& backend, grpc::CallbackServerContext* context)
      : backend_(backend), context_(*context), reactor_(context->DefaultReactor()) {}

  // For a call whose response is a stream, which has a reactor of its own.
  UnaryCall(Backend& backend, grpc::CallbackServerContext* context,
            grpc::ServerWriteReactor<grpc::ByteBuffer>* stream)
      : backend_(backend), context_(*context), stream_(stream) {}

  grpc::ServerUnaryReactor* reactor() const { return reactor_; }
  void Finish(const absl::Status& status) const {
    const grpc::Status closed = backend_.gate.Close(status);
    stream_ != nullptr ? stream_->Finish(closed) : reactor_->Finish(closed);
  }

  // If the call is admitted, ends it with what `work(pass)` returns.
  template <typename Request, typename Work>
  grpc::ServerUnaryReactor* Run(FairPool& pool, const Request& request, Work work) const {
    return Start(pool, request, [*this, work](const Principal& principal) {
      Finish(Guarded([&]() -> absl::Status { return work(principal); }));
    });
  }

  // The same with `work(runner)` or `work(runner, pass)`, for the world that the request names.
  template <typename Request, typename Work>
  grpc::ServerUnaryReactor* RunOnWorld(FairPool& pool, const Request& request, Work work) const {
    return Run(
        pool, request, [&registry = backend_.registry, &request, work](const Principal& principal) {
          const absl::StatusOr<std::shared_ptr<Runner>> runner = registry.Find(request.world());
          if (!runner.ok()) return runner.status();
          if constexpr (requires { work(**runner, principal); }) {
            return work(**runner, principal);
          } else {
            return work(**runner);
          }
        });
  }

  // If the call is admitted, calls `start(pass)`, which must see to its end.
  template <typename Request, typename Work>
  grpc::ServerUnaryReactor* Start(FairPool& pool, const Request& request, Work start) const {
    const absl::StatusOr<Principal> principal = backend_.gate.Admit(context_, request);
    std::string world;
    if constexpr (requires { request.world(); }) world = request.world();
    if (principal.ok()) {
      Post(pool, *principal, world, request.ByteSizeLong(),
           [principal = *principal, start] { start(principal); });
    } else {
      Finish(principal.status());
    }
    return reactor_;
  }

  // Calls `job()`, unless its caller has too much waiting, or has gone by then.
  template <typename Job>
  void Post(FairPool& pool, const Principal& principal, const std::string& world, size_t bytes,
            Job job) const {
    const absl::Status posted = pool.TryPost(
        {world, CallerOf(principal, context_)}, bytes + kCallBytes,
        principal.is_player_or_viewer() ? kUntrustedWaitingBytes : kTrustedWaitingBytes,
        [*this, job] {
          context_.IsCancelled() ? Finish(absl::CancelledError("the client has gone")) : job();
        });
    if (!posted.ok()) Finish(posted);
  }

 private:
  static constexpr size_t kCallBytes = 2 << 10;
  static constexpr size_t kUntrustedWaitingBytes = 8 << 20;
  static constexpr size_t kTrustedWaitingBytes = 256 << 20;

  Backend& backend_;
  grpc::CallbackServerContext& context_;
  grpc::ServerUnaryReactor* reactor_ = nullptr;
  grpc::ServerWriteReactor<grpc::ByteBuffer>* stream_ = nullptr;
};

// Moves `result` to `field`, unless it is an error.
template <typename T>
absl::Status Put(absl::StatusOr<T> result, T* field) {
  THRONG_RETURN_IF_ERROR(result.status());
  *field = *std::move(result);
  return absl::OkStatus();
}

}  // namespace throng::server
