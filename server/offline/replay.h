#pragma once

#include <string>

#include "offline/recorder.h"

namespace throng::server {

struct ReplayOptions {
  std::string file;
  int threads = 0;
  std::string simd;
  Recorder::Outputs outputs;
};

// `throng replay`. Returns the exit status.
int Replay(const ReplayOptions& options);

}  // namespace throng::server
