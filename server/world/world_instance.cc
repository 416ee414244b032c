#include "world/world_instance.h"

#include <algorithm>
#include <cmath>

#include "throng/proto/errors.h"
#include "world/apply.h"
#include "world/populate.h"
#include "world/snapshot_file.h"
#include "world/translate.h"

namespace throng::server {
namespace {

using proto::At;

constexpr double kDefaultTickRate = 30;
constexpr double kMaxTickRate = 1000;
constexpr double kMaxInputSeconds = 1e6;
constexpr int kMegabyteShift = 20;

absl::StatusOr<double> TickRateOf(const v1::WorldConfig& config) {
  const double rate = config.has_tick_rate() ? config.tick_rate() : kDefaultTickRate;
  if (rate >= 1 && rate <= kMaxTickRate) return rate;
  return absl::InvalidArgumentError(
      absl::StrFormat("tick_rate is %g, but must be from 1 to %g", rate, kMaxTickRate));
}

absl::StatusOr<uint64_t> InputTicksOf(const v1::WorldConfig& config) {
  const absl::StatusOr<double> rate = TickRateOf(config);
  if (!rate.ok()) return rate.status();
  const double seconds = config.input_timeout_seconds();
  // The factor keeps 0.1 s at 30 Hz from being rounded up to four ticks.
  if (seconds >= 0 && seconds <= kMaxInputSeconds)
    return static_cast<uint64_t>(std::ceil(seconds * *rate * (1 - 1e-12)));
  return absl::InvalidArgumentError(absl::StrFormat(
      "input_timeout_seconds is %g, but must be from 0 to %g", seconds, kMaxInputSeconds));
}

std::vector<AgentId> SortedOnce(std::vector<AgentId> ids) {
  std::sort(ids.begin(), ids.end());
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  return ids;
}

void AppendInstantLinkTakers(const State& state, std::vector<AgentId>& ids) {
  const std::span<const Link> links = state.links();
  const std::span events = state.events();
  for (const Event& exit :
       std::span(std::ranges::lower_bound(events, EventKind::kLinkExit, {}, &Event::kind),
                 std::ranges::upper_bound(events, EventKind::kLinkExit, {}, &Event::kind))) {
    const auto link = std::ranges::lower_bound(links, exit.other, {}, &Link::id);
    if (link != links.end() && link->id == exit.other && link->seconds == 0)
      ids.push_back(exit.agent);
  }
}

absl::Status CheckIdleTimeout(double seconds) {
  constexpr double kLongest = 1e9;
  if (seconds == 0 || (seconds >= 1 && seconds <= kLongest)) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrFormat(
      "idle_timeout_seconds is %g, but must be 0 or from 1 to %g", seconds, kLongest));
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
  THRONG_RETURN_IF_ERROR(CheckIdleTimeout(config.idle_timeout_seconds()));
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

void Prepare(Simulation& simulation, const Environment& environment) {
  if (environment.track_headings) simulation.TrackHeadings();
  // So that the first order need not wait. An empty map has nothing to prepare.
  if (simulation.edge_count() > 0) simulation.PrepareRoutes();
}

}  // namespace

ServerLimits NoLimits() {
  ServerLimits limits;
  ForEachLimit([&](const char* /*name*/, auto member, const char* /*help*/) {
    limits.*member = UINT32_MAX;
  });
  return limits;
}

WorldInstance::WorldInstance(Simulation simulation, v1::WorldConfig config, Script script,
                             const ServerLimits& limits)
    : simulation_(std::move(simulation)),
      timeline_(simulation_.state(), config.rewind_ticks()),
      config_(std::move(config)),
      limits_(limits),
      simulation_bytes_(simulation_.memory_bytes()),
      resends_(limits.max_remembered_clients),
      leases_(*InputTicksOf(config_)) {
  SetScript(std::move(script));
  config_.clear_settings();
  config_.set_tick_rate(*TickRateOf(config_));
  config_.set_max_agents(state().limits().max_agents);
  config_.set_max_obstacles(state().limits().max_obstacles);
  config_.set_max_flockmates(state().limits().max_flockmates);
  config_.set_route_work(state().limits().route_work);
  config_.set_max_route_bytes(state().limits().max_route_bytes);
  config_.set_max_contact_pairs(state().limits().max_contact_pairs);
  config_.clear_ground();
  if (const Ground* ground = state().ground()) ToProto(*ground, *config_.mutable_ground());
}

absl::StatusOr<WorldInstance> WorldInstance::Create(const v1::Scenario& scenario,
                                                    const Environment& environment,
                                                    std::vector<std::string>& warnings) {
  const v1::WorldConfig& config = scenario.world();
  THRONG_RETURN_IF_ERROR(InputTicksOf(config).status());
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
  THRONG_RETURN_IF_ERROR(CheckScriptIds(scenario, *simulation));
  Prepare(*simulation, environment);
  WorldInstance world(*std::move(simulation), config, *std::move(script), environment.limits);
  THRONG_RETURN_IF_ERROR(world.CheckMemory());
  return world;
}

absl::StatusOr<WorldInstance> WorldInstance::Restore(std::string_view snapshot,
                                                     const Environment& environment) {
  const ServerLimits& limits = environment.limits;
  const absl::StatusOr<v1::SavedWorld> saved = DecodeSnapshotFile(snapshot, limits);
  if (!saved.ok()) return saved.status();
  THRONG_RETURN_IF_ERROR(InputTicksOf(saved->config()).status());
  absl::StatusOr<Simulation> simulation =
      Simulation::Restore(saved->state(), OptionsOf(saved->config(), environment),
                          Limits{.max_agents = limits.max_agents,
                                 .max_obstacles = limits.max_obstacles,
                                 .max_route_bytes = limits.max_route_bytes});
  if (!simulation.ok()) return simulation.status();
  absl::StatusOr<Script> script = MakeScript(saved->script(), limits);
  if (!script.ok()) return script.status();

  Prepare(*simulation, environment);
  WorldInstance world(*std::move(simulation), saved->config(), *std::move(script), limits);
  THRONG_RETURN_IF_ERROR(LimitsOf(world.config_, limits).status());
  THRONG_RETURN_IF_ERROR(At("the snapshot's commands", world.TakeQueues(*saved)));
  return world;
}

absl::StatusOr<WorldInstance> WorldInstance::Clone(const Checkpoint& original,
                                                   double idle_timeout_seconds,
                                                   const Environment& environment) {
  THRONG_RETURN_IF_ERROR(CheckIdleTimeout(idle_timeout_seconds));
  v1::SavedWorld saved;
  v1::WorldConfig& config = *saved.mutable_config() = original.rest.config();
  config.clear_record();
  config.set_idle_timeout_seconds(idle_timeout_seconds);
  saved.set_next_script_tick(original.rest.next_script_tick());
  *saved.mutable_leases() = original.rest.leases();
  for (const PackedBatch& batch : original.applied) *saved.add_applied() = batch.Unpack();
  for (const PackedBatch& batch : original.scheduled) *saved.add_scheduled() = batch.Unpack();
  absl::StatusOr<Simulation> simulation =
      Simulation::Clone(original.state, OptionsOf(config, environment));
  if (!simulation.ok()) return simulation.status();
  Prepare(*simulation, environment);
  WorldInstance world(*std::move(simulation), config, original.script, environment.limits);
  THRONG_RETURN_IF_ERROR(world.TakeQueues(saved));
  return world;
}

absl::Status WorldInstance::TakeQueues(const v1::SavedWorld& saved) {
  next_script_tick_ = saved.next_script_tick();
  resends_.Restore(saved);
  THRONG_RETURN_IF_ERROR(leases_.Restore(saved));
  for (const v1::CommandBatch& message : saved.applied()) {
    const absl::StatusOr<Batch> batch = Batch::DecodeStored(message);
    THRONG_RETURN_IF_ERROR(batch.ok() ? Apply(*batch).status() : batch.status());
  }
  for (const v1::CommandBatch& message : saved.scheduled()) {
    const absl::StatusOr<Batch> batch = Batch::Decode(message, limits_);
    THRONG_RETURN_IF_ERROR(batch.status());
    schedule_.Add(*batch);
  }
  travel_.Restore(saved.travel());
  return absl::OkStatus();
}

void WorldInstance::SetScript(Script script) {
  script_ = std::move(script);
  script_bytes_ = 0;
  for (const v1::ScriptEntry& entry : *script_) script_bytes_ += entry.SpaceUsedLong();
}

size_t WorldInstance::fixed_bytes() const {
  return simulation_bytes_ + script_bytes_ + history_bytes_ + applied_size_.bytes +
         schedule_.size().bytes + travel_.bytes();
}

size_t WorldInstance::spare_bytes() const {
  const size_t limit = size_t{limits_.max_world_megabytes} << kMegabyteShift;
  return limit - std::min(limit, fixed_bytes());
}

absl::Status WorldInstance::CheckMemory() const {
  return CheckLimit("the world's megabytes", (fixed_bytes() >> kMegabyteShift) + 1,
                    "max_world_megabytes", limits_.max_world_megabytes);
}

Outcome WorldInstance::Submit(const Batch& batch) {
  PlayDue();
  if (std::optional<Outcome> earlier = resends_.Find(batch.header)) return *std::move(earlier);
  const uint64_t now = state().tick();
  const uint64_t tick = batch.header.has_tick() ? batch.header.tick() : now;
  if (tick < now) {
    return absl::OutOfRangeError(
        absl::StrFormat("tick is %d, but the world is already at %d", tick, now));
  }
  if (tick - now > limits_.max_schedule_ticks) {
    return absl::OutOfRangeError(
        absl::StrFormat("tick is %d, but the world is at %d and max_schedule_ticks is %d", tick,
                        now, limits_.max_schedule_ticks));
  }
  if (batch.header.travel().has_depart()) {
    THRONG_RETURN_IF_ERROR(CheckLimit("the number of open departures", travel_.open_count() + 1,
                                      "max_departures", limits_.max_departures));
  }
  const QueueSize size = batch.packed.size();
  if (tick > now) {
    THRONG_RETURN_IF_ERROR(schedule_.size().CheckRoom(size, "scheduled commands", limits_));
    THRONG_RETURN_IF_ERROR(CheckMemory());
  } else {
    THRONG_RETURN_IF_ERROR(
        applied_size_.CheckRoom(size, "commands waiting for the next tick", limits_));
  }
  return Take(batch, spare_bytes());
}

Outcome WorldInstance::Resubmit(const Batch& batch) {
  PlayDue();
  return Take(batch, SIZE_MAX);
}

Outcome WorldInstance::Take(const Batch& batch, size_t max_growth_bytes) {
  const v1::CommandBatch& header = batch.header;
  Outcome outcome = header.has_travel()              ? Travel(header.travel(), max_growth_bytes)
                    : header.tick() > state().tick() ? Postpone(batch)
                                                     : Apply(batch, max_growth_bytes);
  // A refused batch changed nothing, so the client may correct it and send it again.
  if (!outcome.ok()) return outcome;
  if (header.has_cancel()) outcome->set_cancelled(Cancel(header.cancel()));
  resends_.Record(header, outcome);
  return outcome;
}

Outcome WorldInstance::Apply(const Batch& batch, size_t max_growth_bytes) {
  BatchEffects effects;
  const size_t before = Simulation::BytesFor(simulation_.agent_count(), simulation_.edge_count());
  Outcome outcome = ApplyBatch(batch, timeline_, max_growth_bytes, simulation_, leases_, effects);
  if (!outcome.ok()) return outcome;
  const size_t after = Simulation::BytesFor(simulation_.agent_count(), simulation_.edge_count());
  simulation_bytes_ = std::max(simulation_bytes_ + after, before) - before;
  last_work_ = effects.work;
  outcome->set_applied_tick(state().tick());
  applied_size_ += applied_.emplace_back(batch.packed).size();
  for (const AgentId id : effects.despawned) {
    if (state().Find(id)) despawning_.push_back(id);
  }
  teleporting_.insert(teleporting_.end(), effects.teleported.begin(), effects.teleported.end());
  travel_.NoteSpawns(batch.commands);
  return outcome;
}

// A checkpoint has the ledger as it is now, and the step only as its spawns and despawns.
Outcome WorldInstance::Travel(const v1::Travel& travel, size_t max_growth_bytes) {
  const auto apply = [&](v1::CommandBatch commands) {
    const absl::StatusOr<Batch> batch = Batch::DecodeStored(std::move(commands));
    return batch.ok() ? Apply(*batch, max_growth_bytes).status() : batch.status();
  };
  absl::StatusOr<v1::TravelResult> step =
      travel_.Take(travel, {simulation_, leases_, state().tick(), apply});
  THRONG_RETURN_IF_ERROR(step.status());
  v1::CommandResult result;
  result.set_applied_tick(state().tick());
  *result.mutable_travel() = *std::move(step);
  return result;
}

Outcome WorldInstance::Postpone(const Batch& batch) {
  schedule_.Add(batch);
  v1::CommandResult result;
  result.set_applied_tick(batch.header.tick());
  result.set_scheduled(true);
  return result;
}

uint32_t WorldInstance::Cancel(const v1::ScheduleFilter& filter) {
  const std::vector<BatchName> names = schedule_.Cancel(filter);
  for (const BatchName& name : names) {
    played_.push_back({name, absl::AbortedError("the batch was cancelled before its tick")});
    v1::CommandBatch batch;
    batch.set_client_id(name.client_id);
    batch.set_sequence(name.sequence);
    resends_.Record(batch, played_.back().outcome);
  }
  return names.size();
}

// Within a tick the script comes first, then the batches that named it, then the rest. The first
// two were checked when they came, so they decode again without fail.
void WorldInstance::PlayDue() {
  const uint64_t tick = state().tick();
  const uint64_t first = std::max(tick, std::exchange(next_script_tick_, tick + 1));
  auto entry = std::partition_point(script_->begin(), script_->end(),
                                    [&](const v1::ScriptEntry& e) { return e.tick() < first; });
  for (; entry != script_->end() && entry->tick() == tick; ++entry) {
    v1::CommandBatch message;
    *message.mutable_commands() = entry->commands();
    played_.push_back({std::nullopt, Apply(*Batch::DecodeStored(std::move(message)))});
  }
  while (schedule_.HasDue(tick)) {
    const Schedule::Entry due = schedule_.TakeFirst();
    const Batch batch = *Batch::DecodeStored(due.batch.Unpack());
    played_.push_back({due.name, Apply(batch)});
    resends_.Record(batch.header, played_.back().outcome);
  }
}

bool WorldInstance::Step() {
  PlayDue();
  leases_.EndDue(timeline_, simulation_);
  if (!simulation_.Step(static_cast<float>(1 / config_.tick_rate())).ok()) return false;
  leases_.Commit();
  timeline_.Advance(simulation_.state());
  despawned_ = SortedOnce(std::exchange(despawning_, {}));
  AppendInstantLinkTakers(state(), teleporting_);
  teleported_ = SortedOnce(std::exchange(teleporting_, {}));
  applied_.clear();
  applied_size_ = {};
  simulation_bytes_ = simulation_.memory_bytes();
  short_of_memory_ = timeline_.FitInto(spare_bytes());
  return true;
}

Checkpoint WorldInstance::Save() const {
  Checkpoint checkpoint{.state = state(),
                        .applied = applied_,
                        .scheduled = schedule_.batches(),
                        .script = script_,
                        .resends = resends_.Freeze()};
  *checkpoint.rest.mutable_config() = config_;
  travel_.Save(checkpoint.rest);
  checkpoint.rest.set_next_script_tick(std::max(next_script_tick_, state().tick()));
  leases_.Save(checkpoint.rest);
  return checkpoint;
}

absl::StatusOr<std::string> Checkpoint::Encode(const GiveWay& give_way) const {
  v1::SavedWorld saved = rest;
  saved.set_state(state.Snapshot(give_way));
  resends.Save(saved);
  for (const PackedBatch& batch : applied) *saved.add_applied() = batch.Unpack();
  for (const PackedBatch& batch : scheduled) *saved.add_scheduled() = batch.Unpack();
  for (const v1::ScriptEntry& entry : *script) {
    if (entry.tick() >= saved.next_script_tick()) *saved.add_script() = entry;
  }
  return EncodeSnapshotFile(saved);
}

}  // namespace throng::server
