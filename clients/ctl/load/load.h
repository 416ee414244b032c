#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "throng/client/client.h"

namespace throng::ctl {

// The worst figures that pass.
struct Thresholds {
  std::optional<double> late_tick_ratio;
  std::optional<double> lost_events;
  std::optional<double> input_latency_ms;  // The 99th percentile.
  std::optional<double> bytes_per_agent_update;
  std::optional<double> frames_per_client_per_second;
};

struct LoadOptions {
  std::string prefix;  // Of the worlds' names. Empty is a random one.
  uint32_t worlds = 1;
  uint32_t agents = 10'000;         // In each world, the clients' own included.
  std::optional<uint32_t> clients;  // In all.
  uint32_t view_agents = 300;
  double tick_rate = 30;
  double frame_rate = 15;
  double input_rate = 5;
  double raycast_rate = 1;
  double precision = 0.01;
  bool unpacked = false;
  uint32_t frame_bytes = 0;
  double seconds = 10;
  bool survive_crashes = false;
  bool json = false;
  Thresholds thresholds;
};

// Makes worlds, plays in them with many clients, prints the figures and deletes the worlds. It
// fails if a threshold is missed or a client fails.
absl::Status Load(const client::Client& client, const LoadOptions& options);

}  // namespace throng::ctl
