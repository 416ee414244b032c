#include <algorithm>

#include "absl/strings/str_format.h"
#include "commands.h"
#include "throng/proto/json.h"

namespace throng::ctl {

absl::Status Create(const client::Client& client, const CreateOptions& options) {
  absl::StatusOr<v1::Scenario> scenario = v1::Scenario();
  if (!options.scenario.empty()) scenario = proto::ReadScenarioFile(options.scenario);
  if (!scenario.ok()) return absl::InvalidArgumentError(scenario.status().message());
  scenario->mutable_world()->MergeFrom(options.config);
  const auto made = client.LoadScenario(options.world, *scenario, options.paused);
  if (!made.ok()) return made.status();
  for (const std::string& warning : made->warnings()) {
    absl::FPrintF(stderr, "throngctl: warning: %s\n", warning);
  }
  absl::PrintF("made %s with %d agents and %d obstacles\n", made->world().name(),
               made->world().agent_count(), made->world().obstacle_count());
  return absl::OkStatus();
}

absl::Status ListWorlds(const client::Client& client, bool json) {
  const absl::StatusOr<v1::ListWorldsResponse> list = client.ListWorlds();
  if (!list.ok()) return list.status();
  if (json) {
    absl::PrintF("%s\n", proto::ToJson(*list));
    return absl::OkStatus();
  }
  int width = 4;
  for (const v1::World& world : list->worlds())
    width = std::max(width, static_cast<int>(world.name().size()));
  absl::PrintF("%-*s  %-7s  %10s  %9s  %6s  %8s  %6s\n", width, "NAME", "STATE", "TICK", "AGENTS",
               "RATE", "STEP MS", "LATE");
  for (const v1::World& world : list->worlds()) {
    const char* state = world.paused() ? "paused" : "running";
    if (world.config().manual_step()) state = "manual";
    absl::PrintF("%-*s  %-7s  %10d  %9d  %6g  %8.2f  %6d\n", width, world.name(), state,
                 world.tick(), world.agent_count(), world.config().tick_rate(),
                 world.stats().step_ms(), world.stats().late_ticks());
  }
  return absl::OkStatus();
}

}  // namespace throng::ctl
