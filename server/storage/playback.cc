#include "storage/playback.h"

#include "throng/proto/errors.h"
#include "world/translate.h"

namespace throng::server {

absl::StatusOr<Playback> Play(const WorldFile& file, const Mark& from,
                              const std::optional<Mark>& until, const Environment& environment,
                              absl::FunctionRef<absl::Status(const State&)> observe) {
  const absl::StatusOr<v1::WorldHead> head = file.Head();
  THRONG_RETURN_IF_ERROR(head.status());
  const absl::StatusOr<Hashes> hashes =
      from.simulation_version == kSimulationVersion ? file.HashesFrom(from.tick) : Hashes();
  THRONG_RETURN_IF_ERROR(hashes.status());
  absl::StatusOr<WorldInstance> restored = [&]() -> absl::StatusOr<WorldInstance> {
    const absl::StatusOr<std::string> snapshot = file.Snapshot(from);
    return snapshot.ok() ? WorldInstance::Restore(*snapshot, environment) : snapshot.status();
  }();
  THRONG_RETURN_IF_ERROR(restored.status());

  Playback playback{*std::move(restored)};
  WorldInstance& world = playback.world;
  std::string last_match = "none before it was checked";
  const auto check = [&] {
    const State& state = world.state();
    THRONG_RETURN_IF_ERROR(observe(state));
    const auto recorded = hashes->find(state.tick());
    if (recorded == hashes->end()) return absl::OkStatus();
    if (const uint64_t hash = state.Hash(); hash != recorded->second) {
      return absl::AbortedError(
          absl::StrFormat("tick %d differs: its hash is %s, but %s was recorded; %s", state.tick(),
                          HashText(hash), HashText(recorded->second), last_match));
    }
    ++playback.hashes_checked;
    last_match = absl::StrCat("the last to match was tick ", state.tick());
    return absl::OkStatus();
  };
  const auto step_to = [&](uint64_t tick) {
    while (world.state().tick() < tick) {
      world.Step();
      world.TakePlayed();
      THRONG_RETURN_IF_ERROR(check());
    }
    return absl::OkStatus();
  };

  const uint64_t last_tick = until ? until->tick - 1 : head->tick();
  const auto take = [&](uint64_t number, uint64_t tick, v1::CommandBatch message) {
    if (until && tick >= last_tick) return absl::OkStatus();
    THRONG_RETURN_IF_ERROR(step_to(tick));
    const absl::StatusOr<Batch> batch = Batch::DecodeStored(std::move(message));
    return proto::At(absl::StrFormat("batch %d, of tick %d, no longer applies", number, tick),
                     batch.ok() ? world.Resubmit(*batch).status() : batch.status());
  };

  THRONG_RETURN_IF_ERROR(check());
  THRONG_RETURN_IF_ERROR(file.ForEachBatch(from.batch_count, head->batch_count(), take));
  THRONG_RETURN_IF_ERROR(step_to(last_tick));
  return playback;
}

}  // namespace throng::server
