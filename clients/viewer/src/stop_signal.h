#pragma once

#include <atomic>
#include <csignal>

namespace throng::viewer {

// Catches SIGINT and SIGTERM for as long as it lives.
class StopSignal {
 public:
  StopSignal() = default;
  StopSignal(const StopSignal&) = delete;
  StopSignal& operator=(const StopSignal&) = delete;
  ~StopSignal() {
    static_cast<void>(std::signal(SIGINT, previous_interrupt_));
    static_cast<void>(std::signal(SIGTERM, previous_terminate_));
    caught_ = false;
  }

  bool caught() const { return caught_; }

 private:
  using Handler = void (*)(int);

  static void Catch(int /*signal*/) { caught_ = true; }

  static inline std::atomic<bool> caught_ = false;

  const Handler previous_interrupt_ = std::signal(SIGINT, Catch);
  const Handler previous_terminate_ = std::signal(SIGTERM, Catch);
};

}  // namespace throng::viewer
