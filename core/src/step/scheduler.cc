#include "step/scheduler.h"

namespace throng::internal {

// Recycles jobs and handles, so that scheduling allocates nothing either. It is never destroyed,
// since a handle may outlive its simulation.
std::pmr::memory_resource* Scheduler::Pool() {
  static auto* const pool = new std::pmr::synchronized_pool_resource;
  return pool;
}

Scheduler::~Scheduler() {
  {
    const MutexLock lock(mutex_);
    closing_ = true;
  }
  changed_.notify_one();
  if (thread_.joinable()) thread_.join();
}

std::shared_future<void> Scheduler::Add(float seconds, std::shared_future<void> dependency) {
  std::promise<void> done(std::allocator_arg, std::pmr::polymorphic_allocator<>(Pool()));
  last_ = done.get_future();
  {
    const MutexLock lock(mutex_);
    jobs_.push_back({seconds, std::move(dependency), std::move(done)});
  }
  changed_.notify_one();
  if (!thread_.joinable()) thread_ = std::thread(&Scheduler::Work, this);
  return last_;
}

void Scheduler::Work() {
  for (;;) {
    MutexLock lock(mutex_);
    while (!closing_ && jobs_.empty()) changed_.wait(lock);
    if (jobs_.empty()) return;
    Job job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.Unlock();
    if (job.dependency.valid()) job.dependency.wait();
    step_(job.seconds);
    job.done.set_value();
  }
}

}  // namespace throng::internal
