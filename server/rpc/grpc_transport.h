#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <utility>

#include "grpcpp/server_context.h"
#include "grpcpp/support/async_stream.h"
#include "rpc/event_loop.h"
#include "rpc/transport.h"
#include "rpc/wire.h"
#include "system/mutex.h"

namespace throng::server {

// What gRPC fills in when a streaming call comes.
struct OneWayCall {
  grpc::ServerContext context;
  grpc::ByteBuffer request;
  grpc::ServerAsyncWriter<grpc::ByteBuffer> stream{&context};
};

template <typename Context = grpc::ServerContext>
struct TwoWayCall {
  Context context;
  grpc::ServerAsyncReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer> stream{&context};
};

// A streaming call on an event loop. It keeps itself alive until gRPC has done with it.
template <typename Call>
class GrpcTransport final : public Transport {
 public:
  // Asks gRPC for the next call of a method.
  using Request = std::function<void(Call&, grpc::ServerCompletionQueue*, Completion*)>;
  // It must attach a listener, which sees to Finish.
  using Start = std::function<void(const std::shared_ptr<Transport>&, const Call&)>;

  // Takes calls on `loop` until the server shuts down.
  static void Accept(EventLoop& loop, const Request& request, const Start& start) {
    const std::shared_ptr<GrpcTransport> next(new GrpcTransport(loop));
    next->self_ = next;
    next->arrived_ = [&self = *next, request, start](bool ok) {
      if (!ok) return self.Release();
      Accept(self.loop_, request, start);
      self.header_ = self.call_->context;
      start(self.self_, *self.call_);
    };
    next->call_->context.AsyncNotifyWhenDone(&next->ended_);
    request(*next->call_, loop.queue(), &next->arrived_);
  }

  void Attach(std::shared_ptr<Listener> listener) override { listener_ = std::move(listener); }
  const CallHeader& header() const override { return header_; }
  void Post(std::function<void()> job) override { loop_.Post(std::move(job)); }

  void StartRead(grpc::ByteBuffer& into) override {
    if constexpr (requires { call_->stream.Read(&into, &read_); }) {
      ++operations_;
      call_->stream.Read(&into, &read_);
    }
  }

  void StartWrite(const grpc::ByteBuffer& message, Flush flush) override {
    grpc::WriteOptions options;
    // The first write has the headers too, and does not end until those have been sent.
    if (std::exchange(has_written_, true) && flush == Flush::kWithNext) options.set_buffer_hint();
    ++operations_;
    call_->stream.Write(message, options, &written_);
  }

  void Finish(const absl::Status& reason) override {
    call_->stream.Finish(ToWire(reason), &finished_);
  }

  void Abort() override {
    const MutexLock lock(ending_mutex_);
    if (call_) call_->context.TryCancel();
  }

 private:
  explicit GrpcTransport(EventLoop& loop) : loop_(loop) { loop_.BeginCall(); }

  void OperationDone() {
    if (--operations_ == 0) Release();
  }

  void Release() {
    loop_.EndCall();
    {
      const MutexLock lock(ending_mutex_);
      call_.reset();
    }
    listener_.reset();
    self_.reset();
  }

  EventLoop& loop_;
  CallHeader header_;
  std::shared_ptr<GrpcTransport> self_;
  std::shared_ptr<Listener> listener_;
  bool has_written_ = false;

  // Those in progress. Finish and the end of the call count from the start.
  std::atomic<int> operations_ = 2;
  Mutex ending_mutex_;  // Only Abort can come while the call is being freed.
  std::optional<Call> call_{std::in_place};

  Completion arrived_;
  Completion read_ = [this](bool ok) {
    listener_->OnReadDone(ok);
    OperationDone();
  };
  Completion written_ = [this](bool ok) {
    listener_->OnWriteDone(ok);
    OperationDone();
  };
  Completion finished_ = [this](bool /*ok*/) { OperationDone(); };
  Completion ended_ = [this](bool /*ok*/) {
    if (call_->context.IsCancelled())
      listener_->OnBroken(absl::CancelledError("the client has gone"));
    OperationDone();
  };
};

}  // namespace throng::server
