#include "offline/run.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <vector>

#include "offline/exit_status.h"
#include "offline/progress.h"
#include "system/quotas.h"
#include "throng/proto/errors.h"
#include "throng/proto/files.h"
#include "throng/proto/json.h"
#include "world/queries.h"
#include "world/translate.h"
#include "world/world_instance.h"

namespace throng::server {
namespace {

using proto::At;

// A server's limits guard it from its clients. Offline, only the file's own apply.
Environment EnvironmentFor(const RunOptions& options, const v1::WorldConfig& config) {
  Environment environment{.threads = ThreadsFor(options.threads),
                          .simd = options.simd,
                          .limits = NoLimits(),
                          .track_headings = options.outputs.has_headings()};
  if (options.from_snapshot.empty()) {
    environment.limits.max_agents = std::max(config.max_agents(), Limits{}.max_agents);
    environment.limits.max_obstacles = std::max(config.max_obstacles(), Limits{}.max_obstacles);
  }
  return environment;
}

absl::Status CheckOutputs(const RunOptions& options) {
  const Recorder::Outputs& paths = options.outputs;
  // A run may save over the snapshot that it started from.
  const std::string saved =
      options.save_snapshot != options.from_snapshot ? options.save_snapshot : "";
  return CheckDistinct(
      {options.scenario, options.from_snapshot, paths.trace, paths.events, paths.results, saved});
}

absl::StatusOr<WorldInstance> Load(const RunOptions& options, const v1::Scenario& scenario) {
  const Environment environment = EnvironmentFor(options, scenario.world());
  // Bad flags are not the file's fault.
  THRONG_RETURN_IF_ERROR(
      Simulation::Create({.threads = options.threads, .simd = options.simd}).status());
  if (options.from_snapshot.empty()) {
    std::vector<std::string> warnings;
    absl::StatusOr<WorldInstance> world = WorldInstance::Create(scenario, environment, warnings);
    THRONG_RETURN_IF_ERROR(At(options.scenario, world.status()));
    std::for_each(warnings.begin(), warnings.end(), Warn);
    return world;
  }
  absl::StatusOr<Script> script = MakeScript(scenario.script(), environment.limits);
  THRONG_RETURN_IF_ERROR(At(options.scenario, script.status()));
  const absl::StatusOr<std::string> bytes = proto::ReadFile(options.from_snapshot);
  if (!bytes.ok()) return bytes.status();
  absl::StatusOr<WorldInstance> world = WorldInstance::Restore(*bytes, environment);
  THRONG_RETURN_IF_ERROR(At(options.from_snapshot, world.status()));
  world->SetScript(*std::move(script));
  return world;
}

class Player {
 public:
  Player(const RunOptions& options, WorldInstance& world, uint64_t last_tick)
      : options_(options),
        world_(world),
        last_tick_(last_tick),
        progress_(world.state().tick(), last_tick) {}

  // Fails if an output cannot be written. A refused script entry stops the run, and is kept.
  absl::Status Play() {
    THRONG_RETURN_IF_ERROR(recorder_.Open(options_.outputs));
    THRONG_RETURN_IF_ERROR(Observe());
    while (world_.state().tick() < last_tick_ && refusal_.ok()) {
      Step();
      THRONG_RETURN_IF_ERROR(recorder_.WriteEvents(world_.state()));
      THRONG_RETURN_IF_ERROR(Observe());
    }
    progress_.Clear();
    THRONG_RETURN_IF_ERROR(recorder_.Close());
    if (options_.save_snapshot.empty() || !refusal_.ok()) return absl::OkStatus();
    const absl::StatusOr<std::string> snapshot = world_.Save().Encode();
    return snapshot.ok() ? proto::WriteFile(options_.save_snapshot, *snapshot) : snapshot.status();
  }

  const absl::Status& refusal() const { return refusal_; }

  std::string Summary() {
    std::sort(step_ms_.begin(), step_ms_.end());
    const auto quantile = [&](double share) {
      if (step_ms_.empty()) return 0.0F;
      return step_ms_[static_cast<size_t>(std::ceil(share * static_cast<double>(step_ms_.size()))) -
                      1];
    };
    const State& state = world_.state();
    return absl::StrFormat(R"({"ticks":%d,"agents":%d,"hash":"%s","threads":%d,"simd":"%s",)"
                           R"("tick_ms":{"p50":%.6g,"p99":%.6g,"max":%.6g}})",
                           state.tick(), state.agent_count(), HashText(state.Hash()),
                           world_.simulation().threads(), std::string(world_.simulation().simd()),
                           quantile(0.5), quantile(0.99), quantile(1));
  }

 private:
  void Step() {
    const uint64_t tick = world_.state().tick();
    const auto start = std::chrono::steady_clock::now();
    world_.Step();
    step_ms_.push_back(
        std::chrono::duration<float, std::milli>(std::chrono::steady_clock::now() - start).count());

    const auto warn = [&](const std::string& message) {
      progress_.Clear();
      Warn(absl::StrCat("tick ", tick, ": ", message));
    };
    for (const WorldInstance::Played& played : world_.TakePlayed()) {
      refusal_.Update(
          At(absl::StrCat(options_.scenario, ": script at tick ", tick), played.outcome.status()));
      if (!played.outcome.ok()) continue;
      for (const std::string& warning : played.outcome->warnings()) warn(warning);
      for (const v1::Skipped& skipped : played.outcome->skipped()) {
        warn(absl::StrFormat("commands[%d] was skipped: %s", skipped.index(),
                             skipped.error().message()));
      }
    }
    if (world_.state().piled_up() && !std::exchange(piled_up_, true)) {
      warn(kPiledUp);
    }
    progress_.Show(tick + 1);
  }

  absl::Status Observe() {
    const State& state = world_.state();
    const std::vector<v1::ScriptEntry>& script = *world_.script();
    for (; next_entry_ < script.size() && script[next_entry_].tick() <= state.tick();
         ++next_entry_) {
      if (script[next_entry_].tick() < state.tick()) continue;
      for (const v1::Query& query : script[next_entry_].queries()) {
        Allowance unlimited;
        const absl::StatusOr<v1::QueryResult> result = Answer(query, world_.timeline(), unlimited);
        if (!result.ok()) {
          return absl::InvalidArgumentError(absl::StrCat(
              "a query of the script at tick ", state.tick(), ": ", result.status().message()));
        }
        THRONG_RETURN_IF_ERROR(recorder_.WriteResult(*result));
      }
    }
    return recorder_.WriteTrace(state);
  }

  const RunOptions& options_;
  WorldInstance& world_;
  const uint64_t last_tick_;
  Recorder recorder_;
  Progress progress_;
  size_t next_entry_ = 0;
  bool piled_up_ = false;
  std::vector<float> step_ms_;
  absl::Status refusal_;
};

}  // namespace

int Run(const RunOptions& options) {
  if (const absl::Status status = CheckOutputs(options); !status.ok())
    return Fail(kExitBadInput, status);
  absl::StatusOr<v1::Scenario> scenario = proto::ReadScenarioFile(options.scenario);
  if (!scenario.ok()) return Fail(kExitBadInput, scenario.status());
  absl::StatusOr<WorldInstance> world = Load(options, *scenario);
  if (!world.ok()) return Fail(kExitBadInput, world.status());
  const uint64_t last_tick = options.ticks.value_or(scenario->ticks());
  // As messages, a million agents take more memory than the world does.
  *scenario = v1::Scenario();
  if (last_tick < world->state().tick()) {
    return Fail(kExitBadInput, absl::InvalidArgumentError(absl::StrFormat(
                                   "ticks is %d, but the snapshot is already at tick %d", last_tick,
                                   world->state().tick())));
  }

  Player player(options, *world, last_tick);
  if (const absl::Status status = player.Play(); !status.ok()) return Fail(kExitFailure, status);
  if (!player.refusal().ok()) return Fail(kExitBadInput, player.refusal());
  absl::PrintF("%s\n", player.Summary());
  return std::fflush(stdout) == 0 ? 0
                                  : Fail(kExitFailure, proto::FileError("write", "the summary"));
}

}  // namespace throng::server
