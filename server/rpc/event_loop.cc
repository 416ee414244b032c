#include "rpc/event_loop.h"

#include <utility>

#include "system/thread_pool.h"

namespace throng::server {
namespace {

// Jobs and completions take turns, so that neither starves the other. gRPC reads its sockets only
// when it has no completion left, so a turn has room for many more than those jobs bring about.
constexpr int kJobsPerTurn = 16;
constexpr int kCompletionsPerTurn = 256;

gpr_timespec Now() { return gpr_inf_past(GPR_CLOCK_MONOTONIC); }
gpr_timespec Never() { return gpr_inf_future(GPR_CLOCK_MONOTONIC); }

}  // namespace

EventLoop::EventLoop(std::unique_ptr<grpc::ServerCompletionQueue> queue)
    : queue_(std::move(queue)), woken_([this](bool /*ok*/) {
        const MutexLock lock(mutex_);
        alarm_set_ = false;
      }) {}

void EventLoop::Start() { thread_ = std::thread(&EventLoop::Run, this); }

void EventLoop::Post(std::function<void()> job) {
  const MutexLock lock(mutex_);
  jobs_.push_back(std::move(job));
  WakeLocked();
}

void EventLoop::Stop() {
  {
    const MutexLock lock(mutex_);
    if (std::exchange(closing_, true)) return;
    WakeLocked();
  }
  if (thread_.joinable()) thread_.join();
  queue_->Shutdown();
  while (Complete(Never())) continue;
}

void EventLoop::WakeLocked() {
  if (std::exchange(waiting_, false) && !std::exchange(alarm_set_, true))
    alarm_.Set(queue_.get(), Now(), &woken_);
}

void EventLoop::Run() {
  BecomeBackgroundThread("streams");
  for (;;) {
    if (RunJobs()) {
      for (int i = 0; i < kCompletionsPerTurn && Complete(Now()); ++i) continue;
      continue;
    }
    MutexLock lock(mutex_);
    if (!jobs_.empty()) continue;
    if (closing_ && calls_ == 0) return;
    waiting_ = true;
    lock.Unlock();
    Complete(Never());
  }
}

bool EventLoop::RunJobs() {
  for (int i = 0; i < kJobsPerTurn; ++i) {
    MutexLock lock(mutex_);
    if (jobs_.empty()) return i > 0;
    const std::function<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.Unlock();
    job();
  }
  return true;
}

bool EventLoop::Complete(gpr_timespec deadline) {
  void* tag = nullptr;
  bool ok = false;
  if (queue_->AsyncNext(&tag, &ok, deadline) != grpc::CompletionQueue::GOT_EVENT) return false;
  {
    const MutexLock lock(mutex_);
    waiting_ = false;
  }
  (*static_cast<Completion*>(tag))(ok);
  return true;
}

}  // namespace throng::server
