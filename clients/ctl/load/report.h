#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "load/event_audit.h"
#include "load/load.h"

namespace throng::ctl {

// What a load test counted while it measured.
struct Counts {
  uint32_t clients = 0;
  double seconds = 0;
  uint64_t ticks = 0;
  uint64_t late_ticks = 0;
  uint64_t frames = 0;
  uint64_t frame_bytes = 0;
  uint64_t agent_updates = 0;
  uint64_t raycasts = 0;
  uint64_t raycast_hits = 0;
  uint64_t reconnects = 0;
  uint64_t new_epochs = 0;
  EventAudit::Tally events;
  std::vector<double> latencies_ms;  // One for each input.
  std::vector<double> steps_ms;      // One for each frame.
  uint64_t failed_clients = 0;
  absl::Status first_failure;
};

// A table, or one line of JSON.
std::string Report(const Counts& counts, const LoadOptions& options);

// Names every threshold that was missed, and the first failure.
absl::Status Judge(const Counts& counts, const Thresholds& thresholds);

}  // namespace throng::ctl
