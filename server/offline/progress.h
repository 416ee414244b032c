#pragma once

#include <unistd.h>

#include <chrono>
#include <cstdint>
#include <cstdio>

#include "absl/strings/str_format.h"

namespace throng::server {

// One line on stderr that rewrites itself, if that is a terminal and the run is not over at once.
class Progress {
 public:
  Progress(uint64_t first_tick, uint64_t last_tick) : first_(first_tick), last_(last_tick) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { Clear(); }

  void Show(uint64_t tick) {
    const Clock::time_point now = Clock::now();
    if (!terminal_ || now < next_ || tick == first_) return;
    next_ = now + kInterval;
    const double done = static_cast<double>(tick - first_) / static_cast<double>(last_ - first_);
    const double elapsed = std::chrono::duration<double>(now - start_).count();
    absl::FPrintF(stderr, "\r\033[Ktick %d of %d (%.0f%%), %.0f s left", tick, last_, 100 * done,
                  elapsed / done - elapsed);
    shown_ = true;
  }

  void Clear() {
    if (shown_) absl::FPrintF(stderr, "\r\033[K");
    shown_ = false;
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds kInterval{250};

  const uint64_t first_;
  const uint64_t last_;
  const bool terminal_ = isatty(STDERR_FILENO) != 0;
  const Clock::time_point start_ = Clock::now();
  Clock::time_point next_ = start_ + kInterval;
  bool shown_ = false;
};

}  // namespace throng::server
