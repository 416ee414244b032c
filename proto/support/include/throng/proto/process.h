#pragma once

#include "absl/synchronization/mutex.h"

namespace throng::proto {

// Call first in a program that sends many messages. Debian's Abseil looks for deadlocks at every
// lock that gRPC takes, under one lock for the whole process.
inline void SkipDeadlockDetection() {
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
}

}  // namespace throng::proto
