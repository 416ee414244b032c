#pragma once

#include <memory>
#include <utility>

#include "grpcpp/support/server_callback.h"
#include "rpc/transport.h"
#include "system/mutex.h"

namespace throng::server {

// A streaming call of gRPC's callback API. Its listener must own it.
template <typename Reactor>
class GrpcTransport : public Reactor, public Transport {
 public:
  explicit GrpcTransport(grpc::CallbackServerContext& context)
      : header_(context), context_(&context) {}

  void Attach(std::shared_ptr<Listener> listener) override { listener_ = std::move(listener); }
  const CallHeader& header() const override { return header_; }

  void StartRead(grpc::ByteBuffer& into) override {
    if constexpr (requires(Reactor & reactor) { reactor.StartRead(&into); })
      Reactor::StartRead(&into);
  }
  void StartWrite(const grpc::ByteBuffer& message) override { Reactor::StartWrite(&message); }
  void Finish(const absl::Status& reason) override {
    Reactor::Finish({static_cast<grpc::StatusCode>(reason.code()), std::string(reason.message())});
  }
  void Abort() override {
    const MutexLock lock(mutex_);
    if (context_ != nullptr) context_->TryCancel();
  }

  void OnWriteDone(bool ok) override { listener_->OnWriteDone(ok); }
  void OnCancel() override { listener_->OnBroken(absl::CancelledError("the client has gone")); }
  void OnDone() override {
    {
      const MutexLock lock(mutex_);
      context_ = nullptr;
    }
    const auto last_of_grpc = std::move(listener_);
  }

 protected:
  std::shared_ptr<Listener> listener_;

 private:
  const CallHeader header_;
  Mutex mutex_;
  grpc::CallbackServerContext* context_ ABSL_GUARDED_BY(mutex_);  // It goes with the call.
};

using OneWayGrpcTransport = GrpcTransport<grpc::ServerWriteReactor<grpc::ByteBuffer>>;

class TwoWayGrpcTransport final
    : public GrpcTransport<grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer>> {
 public:
  using GrpcTransport::GrpcTransport;

  void OnReadDone(bool ok) override { listener_->OnReadDone(ok); }
};

}  // namespace throng::server
