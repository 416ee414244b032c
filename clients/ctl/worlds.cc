#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "commands.h"
#include "throng/proto/errors.h"
#include "throng/proto/files.h"
#include "throng/proto/json.h"

namespace throng::ctl {
namespace {

std::string StateOf(const v1::World& world) {
  if (!world.failure().empty()) return "refused";
  if (world.has_transfer()) {
    const std::string& stage = v1::TransferStage_Name(world.transfer().stage());
    return absl::AsciiStrToLower(stage.substr(stage.rfind('_') + 1));
  }
  return world.config().manual_step() ? "manual" : world.paused() ? "paused" : "running";
}

void Warn(const v1::ListWorldsResponse& list) {
  for (const std::string& server : list.unreachable())
    PrintWarning(server + " did not answer, so its worlds are missing");
  for (const v1::World& world : list.worlds()) {
    for (const std::string& trouble : {world.failure(), world.storage().error()}) {
      if (!trouble.empty()) PrintWarning(world.name() + ": " + trouble);
    }
  }
}

}  // namespace

void PrintWarning(absl::string_view warning) {
  absl::FPrintF(stderr, "throngctl: warning: %s\n", warning);
}

absl::Status SaveSnapshot(const client::Client& client, const std::string& world,
                          const std::string& path) {
  const absl::StatusOr<std::string> bytes = client.ExportSnapshot(world);
  return bytes.ok() ? proto::WriteFile(path, *bytes) : bytes.status();
}

absl::Status Restore(const client::Client& client, const std::string& world,
                     const std::string& path, bool paused) {
  const absl::StatusOr<std::string> bytes = proto::ReadFile(path);
  if (!bytes.ok()) return absl::InvalidArgumentError(bytes.status().message());
  const absl::StatusOr<v1::World> made = client.ImportSnapshot(world, *bytes, paused);
  THRONG_RETURN_IF_ERROR(proto::At(path, made.status()));
  absl::PrintF("made %s at tick %d with %d agents\n", made->name(), made->tick(),
               made->agent_count());
  return absl::OkStatus();
}

absl::Status Create(const client::Client& client, const CreateOptions& options) {
  v1::Scenario scenario;
  if (!options.map.file.empty()) {
    absl::StatusOr<maps::ImportedMap> map = ImportAloud(options.map);
    THRONG_RETURN_IF_ERROR(map.status());
    scenario = std::move(map->scenario);
  }
  if (!options.scenario.empty()) {
    absl::StatusOr<v1::Scenario> file = proto::ReadScenarioFile(options.scenario);
    if (!file.ok()) return absl::InvalidArgumentError(file.status().message());
    // The file's lists come first, so that an error's index is right.
    file->MergeFrom(std::exchange(scenario, {}));
    scenario = *std::move(file);
  }
  scenario.mutable_world()->MergeFrom(options.config);
  const auto made = client.LoadScenario(options.world, scenario, options.paused);
  if (!made.ok()) return made.status();
  for (const std::string& warning : made->warnings()) PrintWarning(warning);
  absl::PrintF("made %s with %d agents and %d obstacles\n", made->world().name(),
               made->world().agent_count(), made->world().obstacle_count());
  return absl::OkStatus();
}

absl::Status ListWorlds(const client::Client& client, bool json) {
  const absl::StatusOr<v1::ListWorldsResponse> list = client.ListWorlds();
  if (!list.ok()) return list.status();
  Warn(*list);
  if (json) {
    absl::PrintF("%s\n", proto::ToJson(*list));
    return absl::OkStatus();
  }
  int width = 4;
  for (const v1::World& world : list->worlds())
    width = std::max(width, static_cast<int>(world.name().size()));
  const bool fleet = !list->worlds().empty() && !list->worlds(0).server().empty();
  absl::PrintF("%-*s  %-8s  %10s  %9s  %6s  %8s  %6s%s\n", width, "NAME", "STATE", "TICK", "AGENTS",
               "RATE", "STEP MS", "LATE", fleet ? "  SERVER" : "");
  for (const v1::World& world : list->worlds()) {
    absl::PrintF("%-*s  %-8s  %10d  %9d  %6g  %8.2f  %6d%s%s\n", width, world.name(),
                 StateOf(world), world.tick(), world.agent_count(), world.config().tick_rate(),
                 world.stats().step_ms(), world.stats().late_ticks(), fleet ? "  " : "",
                 world.server());
  }
  return absl::OkStatus();
}

absl::Status Scheduled(const client::Client& client, const std::string& world,
                       const ScheduleOptions& options) {
  v1::ScheduleFilter filter;
  filter.set_first_tick(options.first_tick);
  filter.set_last_tick(options.last_tick);
  if (options.client_id) filter.set_client_id(*options.client_id);
  if (options.cancel) {
    const absl::StatusOr<uint32_t> cancelled = client.CancelScheduled(world, filter);
    if (cancelled.ok()) absl::PrintF("cancelled: %d\n", *cancelled);
    return cancelled.status();
  }
  const auto batches = client.ListScheduled(world, filter);
  THRONG_RETURN_IF_ERROR(batches.status());
  absl::PrintF("%12s %10s %10s %10s  %s\n", "TICK", "COMMANDS", "BYTES", "SEQUENCE", "CLIENT");
  for (const v1::ScheduledBatch& batch : *batches) {
    absl::PrintF("%12d %10d %10d %10d  %s\n", batch.tick(), batch.command_count(), batch.bytes(),
                 batch.sequence(), proto::Quoted(batch.client_id()));
  }
  return absl::OkStatus();
}

}  // namespace throng::ctl
