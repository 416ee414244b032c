#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <thread>
#include <vector>

#include "system/mutex.h"

namespace throng::server {

// How far a thread gives way to the ticks. A step that loses one of its threads stalls them all.
enum class Niceness : uint8_t {
  // It may start a world, whose threads inherit its priority.
  kNone = 0,
  // Someone waits for its work. It gets about a third of a tick's share of a busy core.
  kPrompt = 5,
  // Nobody does. It works in the gaps between ticks, but an overloaded server does not starve it.
  kPatient = 15,
};

// Names the calling thread, for top and perf, and lowers its priority.
void BecomeBackgroundThread(const char* name, Niceness niceness = Niceness::kPrompt);

// Encodes, answers and writes. These are not oneTBB's threads, so no such job can take a worker
// from a step, and none waits behind one.
class ThreadPool {
 public:
  ThreadPool(int threads, const char* name, Niceness niceness = Niceness::kPrompt);
  ~ThreadPool() { Stop(); }

  void Post(std::function<void()> job);

  // Finishes the jobs that are queued. Later ones never run.
  void Stop();

 private:
  void Work(const char* name, Niceness niceness);

  Mutex mutex_;
  std::condition_variable posted_;
  std::deque<std::function<void()>> jobs_ ABSL_GUARDED_BY(mutex_);
  bool closing_ ABSL_GUARDED_BY(mutex_) = false;
  std::vector<std::thread> threads_;
};

}  // namespace throng::server
