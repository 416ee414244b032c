#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "import/import.h"
#include "throng/client/client.h"
#include "throng/proto/token.h"

namespace throng::ctl {

struct CreateOptions {
  std::string world;
  std::string scenario;
  maps::ImportOptions map;  // Its obstacles join the scenario's.
  v1::WorldConfig config;   // Overrides the scenario's.
  bool paused = false;
};

struct WatchOptions {
  std::string world;
  std::vector<std::string> columns;
  v1::View view;  // But for the columns.
  bool json = false;
  uint64_t frames = 0;  // 0 is no end.
  double seconds = 0;   // 0 is no end.
};

struct DemoOptions {
  std::string world = "demo";
  maps::ImportOptions map;
  // Unset, these suit the map.
  std::optional<uint32_t> agents;
  std::optional<float> radius;
  std::optional<double> tick_rate;
  double seconds = 0;  // 0 is no end.
};

// How to get into a server. The strings are paths.
struct AccessOptions {
  bool tls = false;
  std::string tls_ca;
  std::string tls_cert;
  std::string tls_key;
  std::string token_file;
  std::string token_secret_file;
};

struct TokenOptions {
  std::string role;
  std::vector<std::string> agents;
  double seconds = 3600;
  proto::Claims claims;  // But for those.
};

absl::StatusOr<client::ClientOptions> ClientOptionsFor(const AccessOptions& options);
absl::Status PrintToken(const TokenOptions& options, const std::string& secret_file);

// Says on stderr what it read.
absl::StatusOr<maps::ImportedMap> ImportAloud(const maps::ImportOptions& options);
// To stdout, if `output` is empty.
absl::Status WriteScenarioOf(const maps::ImportOptions& options, const std::string& output);
void PrintWarning(absl::string_view warning);

absl::Status SaveSnapshot(const client::Client& client, const std::string& world,
                          const std::string& path);
absl::Status Restore(const client::Client& client, const std::string& world,
                     const std::string& path, bool paused);
absl::Status Create(const client::Client& client, const CreateOptions& options);
absl::Status ListWorlds(const client::Client& client, bool json);
absl::Status Watch(const client::Client& client, const WatchOptions& options);
// Without a map, and with one.
absl::Status RunRingDemo(const client::Client& client, const DemoOptions& options);
absl::Status RunErrandsDemo(const client::Client& client, const DemoOptions& options);

struct ScheduleOptions {
  uint64_t first_tick = 0;
  uint64_t last_tick = UINT64_MAX;
  std::optional<std::string> client_id;
  bool cancel = false;
};

absl::Status Scheduled(const client::Client& client, const std::string& world,
                       const ScheduleOptions& options);

}  // namespace throng::ctl
