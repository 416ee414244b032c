#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <thread>

#include "grpcpp/alarm.h"
#include "grpcpp/completion_queue.h"
#include "system/mutex.h"

namespace throng::server {

// What to do when an operation of gRPC has ended. Its address is that operation's tag.
using Completion = std::function<void(bool ok)>;

// A thread that drives one of gRPC's completion queues, and runs short jobs in between.
//
// Waking a thread costs about as much as sending a small message, and gRPC's callback API wakes one
// for each read and each write. A loop starts a write and sees it end on the same thread, so all
// the frames of a tick cost it one wake-up.
class EventLoop {
 public:
  explicit EventLoop(std::unique_ptr<grpc::ServerCompletionQueue> queue);
  ~EventLoop() { Stop(); }

  // Once the queue's server has started.
  void Start();

  grpc::ServerCompletionQueue* queue() const { return queue_.get(); }

  // Jobs run in the order of these calls, and must not wait.
  void Post(std::function<void()> job);

  // A call counts from when it is asked for until gRPC has done with it. Only on the loop's thread,
  // or before Start.
  void BeginCall() { ++calls_; }
  void EndCall() { --calls_; }

  // Once the server has shut down, which cancels the calls but does not wait for them. This does,
  // and finishes the jobs that are queued. Later ones never run.
  void Stop();

 private:
  void Run();
  // False if there was none.
  bool RunJobs();
  // False if there was none by then, or the queue has ended.
  bool Complete(gpr_timespec deadline);
  void WakeLocked() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const std::unique_ptr<grpc::ServerCompletionQueue> queue_;
  Completion woken_;
  size_t calls_ = 0;
  std::thread thread_;

  Mutex mutex_;
  std::deque<std::function<void()>> jobs_ ABSL_GUARDED_BY(mutex_);
  grpc::Alarm alarm_ ABSL_GUARDED_BY(mutex_);  // Ends a wait on the queue.
  bool alarm_set_ ABSL_GUARDED_BY(mutex_) = false;
  bool waiting_ ABSL_GUARDED_BY(mutex_) = false;
  bool closing_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace throng::server
