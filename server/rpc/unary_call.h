#pragma once

#include <string>

#include "rpc/services.h"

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
  UnaryCall(Backend& backend, Responder& responder) : backend_(backend), responder_(responder) {}

  const CallHeader& header() const { return responder_.header(); }
  bool cancelled() const { return responder_.cancelled(); }
  void Finish(const absl::Status& status) const { responder_.Finish(backend_.gate.Close(status)); }

  // If the call is admitted, ends it with what `work(pass)` returns.
  template <typename Request, typename Work>
  void Run(FairPool& pool, const Request& request, Work work) const {
    Start(pool, request, [*this, work](const Principal& principal) {
      Finish(Guarded([&]() -> absl::Status { return work(principal); }));
    });
  }

  // The same with `work(runner)` or `work(runner, pass)`, for the world that the request names.
  template <typename Request, typename Work>
  void RunOnWorld(FairPool& pool, const Request& request, Work work) const {
    Run(pool, request, [&registry = backend_.registry, &request, work](const Principal& principal) {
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
  void Start(FairPool& pool, const Request& request, Work start) const {
    const absl::StatusOr<Principal> principal = backend_.gate.Admit(header(), request);
    std::string world;
    if constexpr (requires { request.world(); }) world = request.world();
    if (principal.ok()) {
      Post(pool, *principal, world, request.ByteSizeLong(),
           [principal = *principal, start] { start(principal); });
    } else {
      Finish(principal.status());
    }
  }

  // Calls `job()`, unless its caller has too much waiting, or has gone by then.
  template <typename Job>
  void Post(FairPool& pool, const Principal& principal, const std::string& world, size_t bytes,
            Job job) const {
    const absl::Status posted = pool.TryPost(
        {world, CallerOf(principal, header())}, bytes + kCallBytes,
        principal.is_player_or_viewer() ? kUntrustedWaitingBytes : kTrustedWaitingBytes,
        [*this, job] {
          cancelled() ? Finish(absl::CancelledError("the client has gone")) : job();
        });
    if (!posted.ok()) Finish(posted);
  }

 private:
  static constexpr size_t kCallBytes = 2 << 10;
  static constexpr size_t kUntrustedWaitingBytes = 8 << 20;
  static constexpr size_t kTrustedWaitingBytes = 256 << 20;

  Backend& backend_;
  Responder& responder_;
};

// Moves `result` to `field`, unless it is an error.
template <typename T>
absl::Status Put(absl::StatusOr<T> result, T* field) {
  THRONG_RETURN_IF_ERROR(result.status());
  *field = *std::move(result);
  return absl::OkStatus();
}

}  // namespace throng::server
