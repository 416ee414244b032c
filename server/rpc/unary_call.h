#pragma once

#include <string>

#include "rpc/backend.h"

namespace throng::server {

// Who waits for the answer to one request. It lasts until Finish, and any thread may call it.
class Responder {
 public:
  virtual ~Responder() = default;

  virtual const CallHeader& header() const = 0;
  virtual bool cancelled() const = 0;
  virtual void Finish(const absl::Status& outcome) = 0;
};

// A call with one request and one answer. An event loop must not be kept busy, so its work waits
// for a pool, and holds no thread meanwhile. A copy stands for the same call.
class UnaryCall {
 public:
  // Parses `bytes` into `request`, but not until the caller is known. If the call is then admitted,
  // `start(call)` must see to its end. The bytes and the request must last until then.
  template <typename Request, typename Work>
  static void Admit(Backend& backend, Responder& responder, const grpc::ByteBuffer& bytes,
                    Request& request, Work start) {
    Gate& gate = backend.gate;
    const absl::StatusOr<Principal> principal = gate.Identify(responder.header());
    if (const absl::Status status =
            principal.ok() ? gate.CheckSize(*principal, bytes) : principal.status();
        !status.ok()) {
      return responder.Finish(gate.Close(status));
    }
    const UnaryCall call(backend, responder, *principal, bytes.Length());
    const auto parse = [&gate, &bytes, &request, call, start] {
      absl::Status status = gate.Parse(call.principal_, bytes, request);
      if (status.ok()) status = gate.Admit(call.responder_.header(), call.principal_, request);
      status.ok() ? start(call) : call.Finish(status);
    };
    if (bytes.Length() <= kSmallRequestBytes) return parse();
    // Its world is not known yet, so each caller counts as one.
    call.Post(backend.pools.large_requests, call.caller(), parse);
  }

  const Principal& principal() const { return principal_; }
  bool cancelled() const { return responder_.cancelled(); }
  void Finish(const absl::Status& status) const { responder_.Finish(backend_.gate.Close(status)); }

  // The world that the request names. If there is none, it ends the call and returns null.
  std::shared_ptr<Runner> FindWorld(const auto& request) const {
    const absl::StatusOr<std::shared_ptr<Runner>> runner = backend_.registry.Find(request.world());
    if (!runner.ok()) Finish(runner.status());
    return runner.value_or(nullptr);
  }

  // Ends the call with what `work()` returns.
  template <typename Request, typename Work>
  void Run(FairPool& pool, const Request& request, Work work) const {
    std::string world;
    if constexpr (requires { request.world(); }) world = request.world();
    Post(pool, world, [*this, work] { Finish(Guarded([&]() -> absl::Status { return work(); })); });
  }

  // The same with `work(runner)`, for the world that the request names.
  template <typename Request, typename Work>
  void RunOnWorld(FairPool& pool, const Request& request, Work work) const {
    Run(pool, request, [&registry = backend_.registry, &request, work] {
      const absl::StatusOr<std::shared_ptr<Runner>> runner = registry.Find(request.world());
      return runner.ok() ? work(**runner) : runner.status();
    });
  }

  // Calls `job()`, unless its caller has too much waiting, or has gone by then.
  template <typename Job>
  void Post(FairPool& pool, const std::string& world, Job job) const {
    const absl::Status posted = pool.TryPost(
        {world, caller()}, request_bytes_ + kCallBytes,
        principal_.is_player_or_viewer() ? kUntrustedWaitingBytes : kTrustedWaitingBytes,
        [*this, job] {
          cancelled() ? Finish(absl::CancelledError("the client has gone")) : job();
        });
    if (!posted.ok()) Finish(posted);
  }

 private:
  static constexpr size_t kCallBytes = 2 << 10;
  static constexpr size_t kUntrustedWaitingBytes = 8 << 20;
  static constexpr size_t kTrustedWaitingBytes = 256 << 20;

  UnaryCall(Backend& backend, Responder& responder, Principal principal, size_t request_bytes)
      : backend_(backend),
        responder_(responder),
        principal_(std::move(principal)),
        request_bytes_(request_bytes) {}

  std::string caller() const { return CallerOf(principal_, responder_.header()); }

  Backend& backend_;
  Responder& responder_;
  Principal principal_;
  size_t request_bytes_;
};

// Moves `result` to `field`, unless it is an error.
template <typename T>
absl::Status Put(absl::StatusOr<T> result, T* field) {
  THRONG_RETURN_IF_ERROR(result.status());
  *field = *std::move(result);
  return absl::OkStatus();
}

}  // namespace throng::server
