#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace throng::server {

// Names the calling thread, for top and perf, and has it give way to the ticks.
void BecomeBackgroundThread(const char* name);

// Encodes, answers and writes. These are not oneTBB's threads, so no such job can take a worker
// from a step, and none waits behind one.
class ThreadPool {
 public:
  ThreadPool(int threads, const char* name);
  ~ThreadPool() { Stop(); }

  void Post(std::function<void()> job);

  // Finishes the jobs that are queued. Later ones never run.
  void Stop();

 private:
  void Work(const char* name);

  std::mutex mutex_;
  std::condition_variable posted_;
  std::deque<std::function<void()>> jobs_;
  bool closing_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace throng::server
