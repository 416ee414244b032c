#pragma once

#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <optional>
#include <string>

#include "absl/strings/str_format.h"
#include "throng/client/session.h"

namespace throng::ctl {

// Takes frames until Ctrl-C, SIGTERM or a time limit, and shows a line of figures meanwhile.
class LiveView {
 public:
  // 0 seconds is no limit.
  explicit LiveView(double seconds, std::FILE* out = stdout) : seconds_(seconds), out_(out) {
    for (const int signal : {SIGINT, SIGTERM}) {
      static_cast<void>(std::signal(signal, [](int /*signal*/) { interrupted_ = 1; }));
    }
  }
  LiveView(const LiveView&) = delete;
  LiveView& operator=(const LiveView&) = delete;
  ~LiveView() {
    if (!unshown_.empty()) Print();
    if (terminal_ && last_shown_) absl::FPrintF(out_, "\n");
  }

  static bool interrupted() { return interrupted_ != 0; }

  // Counts the time limit from now.
  void Restart() { start_ = std::chrono::steady_clock::now(); }

  // Nothing when it is time to stop.
  absl::StatusOr<std::optional<v1::Frame>> NextFrame(client::Session& session) const {
    while (interrupted_ == 0 && (seconds_ == 0 || Elapsed() < seconds_)) {
      auto frame = session.NextFrame(std::chrono::milliseconds(50));
      if (!frame.ok() || frame->has_value()) return frame;
    }
    return std::nullopt;
  }

  // A terminal gets one line that rewrites itself, and a pipe a line a second.
  void Show(std::string line) {
    unshown_ = std::move(line);
    if (!last_shown_ || Elapsed() - *last_shown_ >= (terminal_ ? 0.1 : 1)) Print();
  }

 private:
  double Elapsed() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

  void Print() {
    absl::FPrintF(out_, "%s%s%s", terminal_ ? "\r\033[K" : "", unshown_, terminal_ ? "" : "\n");
    static_cast<void>(std::fflush(out_));
    unshown_.clear();
    last_shown_ = Elapsed();
  }

  static inline volatile std::sig_atomic_t interrupted_ = 0;

  const double seconds_;
  std::FILE* const out_;
  const bool terminal_ = isatty(fileno(out_)) != 0;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::optional<double> last_shown_;
  std::string unshown_;
};

}  // namespace throng::ctl
