#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "grpcpp/support/server_callback.h"
#include "host/thread_pool.h"
#include "rpc/calls.h"
#include "stream/subscription.h"

namespace throng::server {

// What all the streams of a server share.
struct StreamHost {
  Registry& registry;
  ThreadPool& pool;
  ThreadPool& query_pool;
  std::atomic<uint32_t> open_streams = 0;
};

// The sending half of Join and Watch.
//
// gRPC allows one write at a time, so there is one turn to send. Whoever wakes an idle stream takes
// the turn and gives it to the pool, where the next message is encoded and started; the end of the
// write passes it to the pool again. A reader that stalls therefore holds no thread and no lock.
template <typename Reactor, typename Response>
class FrameStream : public Reactor,
                    public Feed::Listener,
                    public std::enable_shared_from_this<FrameStream<Reactor, Response>> {
 public:
  void Wake() override {
    const std::lock_guard lock(mutex_);
    WakeLocked();
  }

  void OnWriteDone(bool ok) override {
    if (!ok) End(absl::CancelledError("the client has gone"));
    PostTurn();
  }

  void OnCancel() override { End(absl::CancelledError("the client has gone")); }

  void OnDone() override {
    --host_.open_streams;
    const auto last_of_grpc = std::move(self_);
  }

 protected:
  FrameStream(StreamHost& host, grpc::CallbackServerContext& context)
      : host_(host), context_(context) {}

  // Keeps the stream alive until gRPC is done with it. Call first. False if it was refused.
  bool Admit() {
    self_ = this->shared_from_this();
    const absl::Status room =
        CheckLimit("the number of streams", ++host_.open_streams, "max_streams",
                   host_.registry.environment().limits.max_streams);
    if (!room.ok()) End(room);
    return room.ok();
  }

  // Starts the frames. On failure it ends the stream and returns null.
  std::shared_ptr<Runner> Subscribe(const v1::Open& request) {
    std::unique_lock lock(mutex_);
    // The context is gRPC's, and goes with the call.
    if (end_) return nullptr;
    const auto runner = FindWorld(host_.registry, context_, request.world());
    auto subscription = runner.ok()
                            ? Subscription::Open(request, (*runner)->feed(), (*runner)->config())
                            : runner.status();
    if (subscription.ok()) {
      subscription_ = *std::move(subscription);
      (*runner)->feed()->AddListener(this->weak_from_this());
    } else {
      end_ = subscription.status();
    }
    WakeLocked();
    return end_ ? nullptr : *runner;
  }

  void Send(Response answer) {
    const std::lock_guard lock(mutex_);
    answers_.push_back(std::move(answer));
    WakeLocked();
  }

  // The first reason stands.
  void End(const absl::Status& reason) {
    const std::lock_guard lock(mutex_);
    if (!end_) end_ = reason;
    WakeLocked();
  }

  // Calls `action` unless the stream is ending, after which gRPC must be asked for nothing.
  template <typename Action>
  void IfOpen(const Action& action) {
    const std::lock_guard lock(mutex_);
    if (!end_) action();
  }

  // An answer given to Send is on its way.
  virtual void OnAnswerSent() {}

  StreamHost& host() { return host_; }
  Subscription& subscription() { return *subscription_; }

 private:
  void WakeLocked() {
    woken_ = true;
    if (!std::exchange(turn_taken_, true)) PostTurn();
  }

  void PostTurn() {
    host_.pool.Post([self = this->shared_from_this()] { self->TakeTurn(); });
  }

  void TakeTurn() {
    std::unique_lock lock(mutex_);
    do {
      woken_ = false;
      if (end_) {
        // The turn is never given back, so nothing follows this.
        const grpc::Status status = ToGrpc(*end_);
        lock.unlock();
        return this->Finish(status);
      }
      // Answers and chunks alternate, so that neither can starve the other.
      answer_first_ = !answer_first_;
      if ((answer_first_ && WriteAnswer(lock)) || WriteChunk(lock) || WriteAnswer(lock)) return;
    } while (woken_ || end_);
    turn_taken_ = false;
  }

  // These two give up the lock if they start a write.
  bool WriteAnswer(std::unique_lock<std::mutex>& lock) {
    if (answers_.empty()) return false;
    outgoing_ = std::move(answers_.front());
    answers_.pop_front();
    lock.unlock();
    this->StartWrite(&outgoing_);
    OnAnswerSent();
    return true;
  }

  bool WriteChunk(std::unique_lock<std::mutex>& lock) {
    if (subscription_ == nullptr) return false;
    lock.unlock();
    outgoing_ = Response();
    absl::StatusOr<std::optional<v1::Frame>> chunk = subscription_->NextChunk();
    if (chunk.ok() && chunk->has_value()) {
      *outgoing_.mutable_frame() = **std::move(chunk);
      this->StartWrite(&outgoing_);
      return true;
    }
    lock.lock();
    if (!chunk.ok() && !end_) end_ = chunk.status();
    return false;
  }

  StreamHost& host_;
  grpc::CallbackServerContext& context_;
  std::shared_ptr<FrameStream> self_;

  std::mutex mutex_;
  std::unique_ptr<Subscription> subscription_;  // Set once.
  std::deque<Response> answers_;
  std::optional<absl::Status> end_;
  bool turn_taken_ = false;
  bool woken_ = false;

  // For whoever has the turn.
  bool answer_first_ = false;
  Response outgoing_;
};

}  // namespace throng::server
