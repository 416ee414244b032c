#pragma once

#include <condition_variable>
#include <functional>
#include <future>
#include <list>
#include <memory_resource>
#include <thread>
#include <utility>

#include "throng/internal/mutex.h"

namespace throng::internal {

// Runs steps one after another on a thread of its own, which starts with the first of them. A step
// that waits for its dependency there keeps no worker from other simulations.
class Scheduler {
 public:
  explicit Scheduler(std::function<void(float)> step) : step_(std::move(step)) {}
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  // Finishes the steps that are queued.
  ~Scheduler();

  std::shared_future<void> Add(float seconds, std::shared_future<void> dependency);

  // Returns when all steps are done.
  void Drain() {
    if (last_.valid()) std::exchange(last_, {}).get();
  }

 private:
  struct Job {
    float seconds;
    std::shared_future<void> dependency;
    std::promise<void> done;
  };

  static std::pmr::memory_resource* Pool();
  void Work();

  const std::function<void(float)> step_;
  std::shared_future<void> last_;
  Mutex mutex_;
  std::condition_variable changed_;
  std::pmr::list<Job> jobs_ ABSL_GUARDED_BY(mutex_){Pool()};
  bool closing_ ABSL_GUARDED_BY(mutex_) = false;
  std::thread thread_;
};

}  // namespace throng::internal
