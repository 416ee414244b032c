#pragma once

#include <atomic>
#include <functional>

#include "grpcpp/server_context.h"
#include "grpcpp/support/async_unary_call.h"
#include "rpc/event_loop.h"
#include "rpc/unary_call.h"
#include "rpc/wire.h"

namespace throng::server {

// A call with one request and one response, on an event loop. It deletes itself when gRPC has done
// with it.
template <typename Request, typename Response>
class GrpcResponder final : public Responder {
 public:
  using Writer = grpc::ServerAsyncResponseWriter<grpc::ByteBuffer>;
  // Asks gRPC for the next call of a method.
  using Ask = std::function<void(grpc::ServerContext*, grpc::ByteBuffer*, Writer*,
                                 grpc::ServerCompletionQueue*, Completion*)>;
  // It must see to the end of a call that has been admitted. Both messages last until then.
  using Start = std::function<void(const UnaryCall&, Request*, Response*)>;

  // Takes calls on `loop` until the server shuts down.
  static void Accept(EventLoop& loop, Backend& backend, const Ask& ask, const Start& start) {
    auto* next = new GrpcResponder(loop);
    next->arrived_ = [next, &loop, &backend, ask, start](bool ok) {
      if (!ok) return delete next;
      Accept(loop, backend, ask, start);
      next->header_ = next->context_;
      UnaryCall::Admit(
          backend, *next, next->bytes_, next->request_,
          [next, start](const UnaryCall& call) { start(call, &next->request_, &next->response_); });
    };
    next->context_.AsyncNotifyWhenDone(&next->ended_);
    ask(&next->context_, &next->bytes_, &next->writer_, loop.queue(), &next->arrived_);
  }

  const CallHeader& header() const override { return header_; }
  bool cancelled() const override { return cancelled_; }
  void Finish(const absl::Status& outcome) override {
    outcome.ok() ? writer_.Finish(ToWire(response_), grpc::Status::OK, &finished_)
                 : writer_.FinishWithError(ToWire(outcome), &finished_);
  }

 private:
  explicit GrpcResponder(EventLoop& loop) : loop_(loop) { loop_.BeginCall(); }
  ~GrpcResponder() override { loop_.EndCall(); }

  void OperationDone() {
    if (--operations_ == 0) delete this;
  }

  EventLoop& loop_;
  grpc::ServerContext context_;
  Writer writer_{&context_};
  CallHeader header_;
  grpc::ByteBuffer bytes_;
  Request request_;
  Response response_;
  std::atomic<bool> cancelled_ = false;
  int operations_ = 2;  // Finish, and the end of the call.

  Completion arrived_;
  Completion finished_ = [this](bool /*ok*/) { OperationDone(); };
  Completion ended_ = [this](bool /*ok*/) {
    cancelled_ = context_.IsCancelled();
    OperationDone();
  };
};

// Has `service.*handle` take the calls that `service.*ask`, a generated RequestMethod, asks for.
// The method must be a raw one, which gRPC leaves unparsed.
template <typename Service, typename Ask, typename Request, typename Response>
void AcceptUnary(EventLoop& loop, Backend& backend, Service& service, Ask ask,
                 void (Service::*handle)(const UnaryCall&, Request*, Response*)) {
  GrpcResponder<std::remove_const_t<Request>, Response>::Accept(
      loop, backend,
      [&service, ask](auto* context, auto* bytes, auto* writer, auto* queue, Completion* tag) {
        (service.*ask)(context, bytes, writer, queue, queue, tag);
      },
      std::bind_front(handle, &service));
}

}  // namespace throng::server
