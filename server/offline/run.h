#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "offline/recorder.h"

namespace throng::server {

struct RunOptions {
  std::string scenario;
  std::optional<uint64_t> ticks;
  int threads = 0;
  std::string simd;
  Recorder::Outputs outputs;
  std::string save_snapshot;
  std::string from_snapshot;
};

// `throng run`. Returns the exit status.
int Run(const RunOptions& options);

}  // namespace throng::server
