#include "system/thread_pool.h"

#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>

#include <utility>

namespace throng::server {

void BecomeBackgroundThread(const char* name, Niceness niceness) {
  pthread_setname_np(pthread_self(), name);
  // On Linux this is of the calling thread alone.
  setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + static_cast<int>(niceness));
  // When it wakes, it then waits its turn for a core, and finds more to do for the one switch.
  const sched_param none{};
  if (niceness != Niceness::kNone && sched_getscheduler(0) == SCHED_OTHER)
    sched_setscheduler(0, SCHED_BATCH, &none);
}

ThreadPool::ThreadPool(int threads, const char* name, Niceness niceness) {
  for (int i = 0; i < threads; ++i) threads_.emplace_back(&ThreadPool::Work, this, name, niceness);
}

void ThreadPool::Stop() {
  {
    const MutexLock lock(mutex_);
    closing_ = true;
  }
  posted_.notify_all();
  for (std::thread& thread : std::exchange(threads_, {})) thread.join();
}

void ThreadPool::Post(std::function<void()> job) {
  {
    const MutexLock lock(mutex_);
    jobs_.push_back(std::move(job));
  }
  posted_.notify_one();
}

void ThreadPool::Work(const char* name, Niceness niceness) {
  BecomeBackgroundThread(name, niceness);
  for (;;) {
    MutexLock lock(mutex_);
    while (!closing_ && jobs_.empty()) posted_.wait(lock);
    if (jobs_.empty()) return;
    const std::function<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.Unlock();
    job();
  }
}

}  // namespace throng::server
