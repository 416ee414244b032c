#include "world/world.h"

#include <algorithm>

#include "throng/proto/errors.h"
#include "world/commands.h"
#include "world/snapshot_file.h"
#include "world/translate.h"

namespace throng::server {
namespace {

using proto::At;

constexpr double kDefaultTickRate = 30;
constexpr double kMaxTickRate = 1000;
constexpr size_t kLongestClientId = 128;

// An empty batch is kept like any other, so it must count for something.
size_t QueueWeight(const Batch& batch) {
  return std::max<size_t>(CommandCount(batch->commands()), 1);
}

absl::StatusOr<double> TickRateOf(const v1::WorldConfig& config) {
  const double rate = config.has_tick_rate() ? config.tick_rate() : kDefaultTickRate;
  if (rate >= 1 && rate <= kMaxTickRate) return rate;
  return absl::InvalidArgumentError(
      absl::StrFormat("tick_rate is %g, but must be from 1 to %g", rate, kMaxTickRate));
}

absl::StatusOr<Limits> LimitsOf(const v1::WorldConfig& config, const ServerLimits& server) {
  const Limits limits{
      .max_agents = config.has_max_agents() ? config.max_agents() : server.max_agents,
      .max_obstacles = config.has_max_obstacles() ? config.max_obstacles() : server.max_obstacles,
      .max_contact_pairs = config.max_contact_pairs(),
      .max_flockmates = config.has_max_flockmates()
                            ? config.max_flockmates()
                            : std::min(Limits{}.max_flockmates, server.max_flockmates),
      .route_work = config.has_route_work() ? config.route_work()
                                            : std::min(Limits{}.route_work, server.max_route_work),
      .max_route_bytes = config.has_max_route_bytes()
                             ? config.max_route_bytes()
                             : std::min(Limits{}.max_route_bytes, server.max_route_bytes)};
  const char* ceiling = "the server's limit";
  THRONG_RETURN_IF_ERROR(CheckLimit("max_agents", limits.max_agents, ceiling, server.max_agents));
  THRONG_RETURN_IF_ERROR(
      CheckLimit("max_obstacles", limits.max_obstacles, ceiling, server.max_obstacles));
  THRONG_RETURN_IF_ERROR(
      CheckLimit("max_contact_pairs", limits.max_contact_pairs, ceiling, server.max_contact_pairs));
  THRONG_RETURN_IF_ERROR(
      CheckLimit("max_flockmates", limits.max_flockmates, ceiling, server.max_flockmates));
  THRONG_RETURN_IF_ERROR(
      CheckLimit("route_work", limits.route_work, "max_route_work", server.max_route_work));
  THRONG_RETURN_IF_ERROR(
      CheckLimit("max_route_bytes", limits.max_route_bytes, ceiling, server.max_route_bytes));
  THRONG_RETURN_IF_ERROR(CheckLimit("rewind_ticks", config.rewind_ticks(), "max_rewind_ticks",
                                    server.max_rewind_ticks));
  return limits;
}

Options OptionsOf(const v1::WorldConfig& config, const Environment& environment) {
  return {.threads = environment.threads,
          .simd = environment.simd,
          .diagnostics = config.diagnostics(),
          .observer = environment.observer};
}

absl::Status Populate(const v1::Scenario& scenario, Simulation& simulation,
                      std::vector<std::string>& warnings) {
  const auto in_list = [](const char* list, int index, uint64_t id, const absl::Status& status) {
    return status.ok() ? status : At(absl::StrFormat("%s[%d] (id %d)", list, index, id), status);
  };
  for (int i = 0; i < scenario.flocks_size(); ++i) {
    const FlockId id = scenario.flocks(i).id();
    absl::StatusOr<Flock> flock = FlockFromProto(scenario.flocks(i));
    if (simulation.HasFlock(id)) flock = absl::AlreadyExistsError("an earlier flock has this id");
    THRONG_RETURN_IF_ERROR(in_list("flocks", i, id, flock.status()));
    THRONG_RETURN_IF_ERROR(in_list("flocks", i, id, simulation.PutFlock(*flock)));
  }
  for (int i = 0; i < scenario.agents_size(); ++i) {
    const absl::StatusOr<Agent> agent = AgentFromProto(scenario.agents(i));
    THRONG_RETURN_IF_ERROR(in_list("agents", i, scenario.agents(i).id(),
                                   agent.ok() ? simulation.Spawn(*agent) : agent.status()));
  }
  for (int i = 0; i < scenario.obstacles_size(); ++i) {
    const ObstacleId id = scenario.obstacles(i).id();
    absl::StatusOr<Obstacle> obstacle = ObstacleFromProto(scenario.obstacles(i));
    if (simulation.edge_count(id) > 0)
      obstacle = absl::AlreadyExistsError("an earlier obstacle has this id");
    THRONG_RETURN_IF_ERROR(in_list("obstacles", i, id, obstacle.status()));
    THRONG_RETURN_IF_ERROR(in_list("obstacles", i, id, simulation.PutObstacle(*obstacle)));
    if (std::ssize(warnings) >= kMostWarnings) continue;
    if (const std::optional<std::string> warning = WarningFor(*obstacle))
      warnings.push_back(*warning);
  }
  return absl::OkStatus();
}

}  // namespace

ServerLimits NoLimits() {
  ServerLimits limits;
  ForEachLimit([&](const char* /*name*/, auto member, const char* /*help*/) {
    limits.*member = UINT32_MAX;
  });
  return limits;
}

absl::Status CheckBatch(const v1::CommandBatch& batch, const ServerLimits& limits) {
  THRONG_RETURN_IF_ERROR(CheckLimit("the number of commands", CommandCount(batch.commands()),
                                    "max_batch_commands", limits.max_batch_commands));
  if (batch.client_id().size() > kLongestClientId) {
    return absl::InvalidArgumentError(
        absl::StrFormat("client_id has %d bytes, but may have at most %d", batch.client_id().size(),
                        kLongestClientId));
  }
  if (batch.client_id().empty() != (batch.sequence() == 0)) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "client_id is %s and sequence is %d, but either both or neither must be set",
        proto::Quoted(batch.client_id()), batch.sequence()));
  }
  return CheckCommands(batch.commands());
}

World::World(Simulation simulation, v1::WorldConfig config, Script script,
             const ServerLimits& limits)
    : simulation_(std::move(simulation)),
      timeline_(simulation_.state(), config.rewind_ticks()),
      config_(std::move(config)),
      max_queued_(limits.max_queued_commands),
      script_(std::move(script)),
      resends_(limits.max_remembered_clients) {
  config_.clear_settings();
  config_.set_tick_rate(*TickRateOf(config_));
  config_.set_max_agents(state().limits().max_agents);
  config_.set_max_obstacles(state().limits().max_obstacles);
  config_.set_max_flockmates(state().limits().max_flockmates);
  config_.set_route_work(state().limits().route_work);
  config_.set_max_route_bytes(state().limits().max_route_bytes);
  config_.set_max_contact_pairs(state().limits().max_contact_pairs);
}

absl::StatusOr<World> World::Create(const v1::Scenario& scenario, const Environment& environment,
                                    std::vector<std::string>& warnings) {
  const v1::WorldConfig& config = scenario.world();
  THRONG_RETURN_IF_ERROR(TickRateOf(config).status());
  const absl::StatusOr<Limits> limits = LimitsOf(config, environment.limits);
  if (!limits.ok()) return limits.status();
  absl::StatusOr<Simulation> simulation =
      Simulation::Create(OptionsOf(config, environment), *limits);
  if (!simulation.ok()) return simulation.status();

  const auto clamped = simulation->SetSettings(Updated({}, config.settings()));
  if (!clamped.ok()) return At("settings", clamped.status());
  warnings.insert(warnings.end(), clamped->begin(), clamped->end());
  THRONG_RETURN_IF_ERROR(Populate(scenario, *simulation, warnings));
  absl::StatusOr<Script> script = MakeScript(scenario.script(), environment.limits);
  if (!script.ok()) return script.status();
  THRONG_RETURN_IF_ERROR(CheckScriptIds(scenario));
  return World(*std::move(simulation), config, *std::move(script), environment.limits);
}

absl::StatusOr<World> World::Restore(std::string_view snapshot, const Environment& environment) {
  const ServerLimits& limits = environment.limits;
  const absl::StatusOr<v1::SavedWorld> saved = DecodeSnapshotFile(snapshot, limits);
  if (!saved.ok()) return saved.status();
  THRONG_RETURN_IF_ERROR(TickRateOf(saved->config()).status());
  absl::StatusOr<Simulation> simulation =
      Simulation::Restore(saved->state(), OptionsOf(saved->config(), environment),
                          Limits{.max_agents = limits.max_agents,
                                 .max_obstacles = limits.max_obstacles,
                                 .max_route_bytes = limits.max_route_bytes});
  if (!simulation.ok()) return simulation.status();
  absl::StatusOr<Script> script = MakeScript(saved->script(), limits);
  if (!script.ok()) return script.status();

  World world(*std::move(simulation), saved->config(), *std::move(script), limits);
  THRONG_RETURN_IF_ERROR(LimitsOf(world.config_, limits).status());
  THRONG_RETURN_IF_ERROR(At("the snapshot's commands", world.TakeQueues(*saved, limits)));
  return world;
}

absl::Status World::TakeQueues(const v1::SavedWorld& saved, const ServerLimits& limits) {
  next_script_tick_ = saved.next_script_tick();
  resends_.Restore(saved);
  for (const v1::CommandBatch& batch : saved.applied()) {
    THRONG_RETURN_IF_ERROR(CheckCommands(batch.commands()));
    THRONG_RETURN_IF_ERROR(Apply(std::make_shared<const v1::CommandBatch>(batch)).status());
  }
  for (const v1::CommandBatch& batch : saved.scheduled()) {
    THRONG_RETURN_IF_ERROR(CheckBatch(batch, limits));
    THRONG_RETURN_IF_ERROR(Schedule(std::make_shared<const v1::CommandBatch>(batch)).status());
  }
  return absl::OkStatus();
}

Outcome World::Submit(const Batch& batch) {
  PlayDue();
  if (std::optional<Outcome> earlier = resends_.Find(*batch)) return *std::move(earlier);
  const uint64_t tick = batch->has_tick() ? batch->tick() : state().tick();
  if (tick < state().tick()) {
    return absl::OutOfRangeError(
        absl::StrFormat("tick is %d, but the world is already at %d", tick, state().tick()));
  }
  THRONG_RETURN_IF_ERROR(CheckLimit("the number of commands yet to show",
                                    scheduled_commands_ + applied_commands_ + QueueWeight(batch),
                                    "max_queued_commands", max_queued_));
  return Resubmit(batch);
}

Outcome World::Resubmit(const Batch& batch) {
  PlayDue();
  Outcome outcome = batch->tick() > state().tick() ? Schedule(batch) : Apply(batch);
  // A refused batch changed nothing, so the client may mend it and send it again.
  if (outcome.ok()) resends_.Record(*batch, outcome);
  return outcome;
}

Outcome World::Apply(const Batch& batch) {
  Outcome outcome = ApplyCommands(batch->commands(), state().limits(), simulation_);
  if (!outcome.ok()) return outcome;
  outcome->set_applied_tick(state().tick());
  applied_.push_back(batch);
  applied_commands_ += QueueWeight(batch);
  return outcome;
}

Outcome World::Schedule(const Batch& batch) {
  scheduled_.emplace(batch->tick(), batch);
  scheduled_commands_ += QueueWeight(batch);
  v1::CommandResult result;
  result.set_applied_tick(batch->tick());
  result.set_scheduled(true);
  return result;
}

// Within a tick the script comes first, then the batches that named it, then the rest.
void World::PlayDue() {
  const uint64_t tick = state().tick();
  const uint64_t first = std::max(tick, std::exchange(next_script_tick_, tick + 1));
  auto entry = std::partition_point(script_->begin(), script_->end(),
                                    [&](const v1::ScriptEntry& e) { return e.tick() < first; });
  for (; entry != script_->end() && entry->tick() == tick; ++entry) {
    const auto batch = std::make_shared<v1::CommandBatch>();
    *batch->mutable_commands() = entry->commands();
    played_.push_back({nullptr, Apply(batch)});
  }
  while (!scheduled_.empty() && scheduled_.begin()->first <= tick) {
    const Batch batch = scheduled_.extract(scheduled_.begin()).mapped();
    scheduled_commands_ -= QueueWeight(batch);
    played_.push_back({batch, Apply(batch)});
    resends_.Record(*batch, played_.back().outcome);
  }
}

void World::Step() {
  PlayDue();
  // The tick rate was checked, and nothing else can fail a step.
  simulation_.Step(static_cast<float>(1 / config_.tick_rate())).IgnoreError();
  despawned_.clear();
  for (const Batch& batch : applied_) {
    for (const v1::Command& command : batch->commands()) {
      if (command.has_despawn() && state().Find(command.despawn().id()))
        despawned_.push_back(command.despawn().id());
    }
  }
  std::sort(despawned_.begin(), despawned_.end());
  despawned_.erase(std::unique(despawned_.begin(), despawned_.end()), despawned_.end());
  timeline_.Advance(simulation_.state());
  applied_.clear();
  applied_commands_ = 0;
}

Checkpoint World::Save() const {
  Checkpoint checkpoint{
      .state = state(), .applied = applied_, .script = script_, .resends = resends_.Freeze()};
  *checkpoint.rest.mutable_config() = config_;
  checkpoint.rest.set_next_script_tick(std::max(next_script_tick_, state().tick()));
  for (const auto& entry : scheduled_) checkpoint.scheduled.push_back(entry.second);
  return checkpoint;
}

absl::StatusOr<std::string> Checkpoint::Encode(const GiveWay& give_way) const {
  v1::SavedWorld saved = rest;
  saved.set_state(state.Snapshot(give_way));
  resends.Save(saved);
  for (const Batch& batch : applied) *saved.add_applied() = *batch;
  for (const Batch& batch : scheduled) *saved.add_scheduled() = *batch;
  for (const v1::ScriptEntry& entry : *script) {
    if (entry.tick() >= saved.next_script_tick()) *saved.add_script() = entry;
  }
  return EncodeSnapshotFile(saved);
}

}  // namespace throng::server
