#pragma once

#include <atomic>
#include <cstddef>
#include <exception>
#include <memory>
#include <span>

#include "absl/functional/function_ref.h"
#include "throng/event.h"

namespace throng::internal {

// The threads of one simulation. All work runs in the default floating-point mode, whatever
// rounding or denormal mode the host program has set.
class Workers {
 public:
  // 0 means one for each core.
  explicit Workers(int threads);
  ~Workers();

  int threads() const { return threads_; }

  // Runs `job` on the calling thread. Only inside it may the rest be used.
  void Run(absl::FunctionRef<void()> job) const;

  // Calls `job(begin, end)` on ranges that make up 0 to `count`, and returns when all are done.
  void ForEach(size_t count, absl::FunctionRef<void(size_t, size_t)> job) const;

  // Calls `job` on each number below `count`, in parallel. It may throw Interrupted.
  void ForEachBlock(size_t count, absl::FunctionRef<void(uint32_t)> job) const;

  void Sort(std::span<Event> events) const;

  // Any thread may call Interrupt. From then on, MayStop throws this.
  struct Interrupted : std::exception {};
  void Interrupt() { interrupted_ = true; }
  void MayStop() const {
    if (interrupted_.load(std::memory_order_relaxed)) throw Interrupted();
  }

 private:
  struct Arena;

  std::unique_ptr<Arena> arena_;
  int threads_;
  std::atomic<bool> interrupted_ = false;
};

}  // namespace throng::internal
