#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>

namespace throng::server {

using Time = std::chrono::steady_clock::time_point;
using Duration = std::chrono::steady_clock::duration;

inline Time RealTime() { return std::chrono::steady_clock::now(); }

// The time that paces worlds. Tests override it.
class Clock {
 public:
  virtual ~Clock() = default;

  virtual Time Now() { return RealTime(); }

  // Waits on `wake` until `deadline` at the latest. It may return early.
  virtual void WaitUntil(std::condition_variable& wake, std::unique_lock<std::mutex>& lock,
                         Time deadline) {
    wake.wait_until(lock, deadline);
  }
};

}  // namespace throng::server
