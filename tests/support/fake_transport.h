#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "absl/time/clock.h"
#include "google/protobuf/message.h"
#include "rpc/timers.h"
#include "rpc/transport.h"
#include "system/thread_pool.h"

namespace throng::testing {

// A timer is due only when the test says so.
class FakeTimers : public server::Timers {
 public:
  server::Timer At(absl::Time due, std::function<void()> action) override {
    auto timer = std::make_shared<std::function<void()>>(std::move(action));
    const std::lock_guard lock(mutex_);
    timers_.emplace(due, timer);
    changed_.notify_all();
    return timer;
  }

  // Waits until one is set for no more than `time` from now, and runs it.
  void FireOneWithin(absl::Duration time) {
    std::shared_ptr<std::function<void()>> action;
    for (std::unique_lock lock(mutex_); action == nullptr;) {
      changed_.wait(
          lock, [&] { return !timers_.empty() && timers_.begin()->first <= absl::Now() + time; });
      action = timers_.extract(timers_.begin()).mapped().lock();
    }
    (*action)();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::multimap<absl::Time, std::weak_ptr<std::function<void()>>> timers_;
};

// Both ends of a stream, with no gRPC between them, so ThreadSanitizer sees every hand-over. It has
// no buffer: a write ends when the client takes it.
class FakeTransport final : public server::Transport {
 public:
  struct Written {
    std::string bytes;
    Flush flush;
  };

  explicit FakeTransport(server::ThreadPool& network) : network_(network) {}

  // The client's end.

  void Send(const google::protobuf::Message& request) {
    const std::lock_guard lock(mutex_);
    requests_.push_back(request.SerializeAsString());
    Deliver();
  }

  // Once the server is waiting for a request.
  void StopSending() {
    AwaitRead();
    std::shared_ptr<Listener> listener;
    {
      const std::lock_guard lock(mutex_);
      reading_into_ = nullptr;
      listener = listener_;
    }
    listener->OnReadDone(false);
  }

  // Empty if the stream finishes first.
  std::optional<Written> Take() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return written_ || end_; });
    if (written_) EndWrite(true);
    return std::exchange(written_, std::nullopt);
  }

  void AwaitWrite() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return written_.has_value(); });
  }

  // Waits until the server has handled all that was sent, and asks for more.
  void AwaitRead() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return reading_into_ != nullptr; });
  }

  absl::Status AwaitEnd() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return end_.has_value(); });
    return *end_;
  }

  // The server's end.

  void Attach(std::shared_ptr<Listener> listener) override { listener_ = std::move(listener); }
  const server::CallHeader& header() const override { return header_; }
  void Post(std::function<void()> job) override { network_.Post(std::move(job)); }

  void StartRead(grpc::ByteBuffer& into) override {
    const std::lock_guard lock(mutex_);
    reading_into_ = &into;
    Deliver();
    changed_.notify_all();
  }

  void StartWrite(const grpc::ByteBuffer& message, Flush flush) override {
    grpc::Slice slice;
    static_cast<void>(message.DumpToSingleSlice(&slice));
    const std::lock_guard lock(mutex_);
    if (broken_) return EndWrite(false);
    written_ = {{slice.begin(), slice.end()}, flush};
    changed_.notify_all();
  }

  void Finish(const absl::Status& reason) override {
    std::shared_ptr<Listener> last;  // Freed after the lock is released.
    const std::lock_guard lock(mutex_);
    last.swap(listener_);
    reading_into_ = nullptr;
    end_ = reason;
    changed_.notify_all();
  }

  // Either end may call it.
  void Abort() override {
    const std::lock_guard lock(mutex_);
    if (std::exchange(broken_, true) || end_) return;
    if (std::exchange(written_, std::nullopt)) EndWrite(false);
    Post([listener = listener_] { listener->OnBroken(absl::CancelledError("it has gone")); });
  }

 private:
  void Deliver() {
    if (reading_into_ == nullptr || requests_.empty()) return;
    const grpc::Slice slice(requests_.front());
    requests_.pop_front();
    *std::exchange(reading_into_, nullptr) = grpc::ByteBuffer(&slice, 1);
    Post([listener = listener_] { listener->OnReadDone(true); });
  }

  void EndWrite(bool ok) {
    Post([listener = listener_, ok] { listener->OnWriteDone(ok); });
  }

  server::ThreadPool& network_;
  const server::CallHeader header_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::shared_ptr<Listener> listener_;
  std::deque<std::string> requests_;
  grpc::ByteBuffer* reading_into_ = nullptr;
  std::optional<Written> written_;
  bool broken_ = false;
  std::optional<absl::Status> end_;
};

}  // namespace throng::testing
