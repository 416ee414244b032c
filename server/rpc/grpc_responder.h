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
  using Writer = grpc::ServerAsyncResponseWriter<Response>;
  // Asks gRPC for the next call of a method.
  using Ask = std::function<void(grpc::ServerContext*, Request*, Writer*,
                                 grpc::ServerCompletionQueue*, Completion*)>;
  // It must see to Finish. Both messages last until then.
  using Start = std::function<void(Responder&, const Request*, Response*)>;

  // Takes calls on `loop` until the server shuts down.
  static void Accept(EventLoop& loop, const Ask& ask, const Start& start) {
    auto* next = new GrpcResponder(loop);
    next->arrived_ = [next, &loop, ask, start](bool ok) {
      if (!ok) return delete next;
      Accept(loop, ask, start);
      next->header_ = next->context_;
      start(*next, &next->request_, &next->response_);
    };
    next->context_.AsyncNotifyWhenDone(&next->ended_);
    ask(&next->context_, &next->request_, &next->writer_, loop.queue(), &next->arrived_);
  }

  const CallHeader& header() const override { return header_; }
  bool cancelled() const override { return cancelled_; }
  void Finish(const absl::Status& outcome) override {
    writer_.Finish(response_, ToWire(outcome), &finished_);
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
template <typename Service, typename Ask, typename Request, typename Response>
void AcceptUnary(EventLoop& loop, Backend& backend, Service& service, Ask ask,
                 void (Service::*handle)(const UnaryCall&, const Request*, Response*)) {
  GrpcResponder<Request, Response>::Accept(
      loop,
      [&service, ask](auto* context, Request* request, auto* writer, auto* queue, Completion* tag) {
        (service.*ask)(context, request, writer, queue, queue, tag);
      },
      [&backend, &service, handle](Responder& responder, const Request* request,
                                   Response* response) {
        (service.*handle)(UnaryCall(backend, responder), request, response);
      });
}

}  // namespace throng::server
