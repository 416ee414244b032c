#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "throng/simulation.h"
#include "throng/v1/scenario.pb.h"
#include "throng/v1/snapshot.pb.h"
#include "world/leases.h"
#include "world/limits.h"
#include "world/resend_table.h"
#include "world/schedule.h"
#include "world/script.h"
#include "world/timeline.h"
#include "world/travel_ledger.h"

namespace throng::server {

inline constexpr char kPiledUp[] =
    "agents are piled up past max_contact_pairs or max_flockmates, so those are rationed";

// What a world takes from the machine that it runs on.
struct Environment {
  int threads = 0;
  std::string simd;
  ServerLimits limits;
  PhaseObserver* observer = nullptr;
  bool track_headings = false;
};

// For a machine that has no clients to guard against.
ServerLimits NoLimits();

// A world at one moment. It is quick to take, and any thread can then encode it.
struct Checkpoint {
  State state;
  v1::SavedWorld rest;  // Without the state and the lists below.
  std::vector<PackedBatch> applied;
  std::vector<PackedBatch> scheduled;
  Script script;
  ResendTable::Frozen resends;

  // The bytes of a snapshot file.
  absl::StatusOr<std::string> Encode(const GiveWay& give_way = {}) const;
};

// A simulation and the commands for it, with no thread or clock of its own. Offline runs and the
// server both drive one of these, so they cannot differ.
//
// Commands change the simulation as they arrive, but `state` stays as the last step left it. So a
// tick names one state, and a paused world can still say what became of a batch.
class WorldInstance {
 public:
  // A script entry, or a batch that named a later tick, has had its turn or been cancelled.
  struct Played {
    std::optional<BatchName> name;  // Empty for a script entry.
    Outcome outcome;
  };

  // Adds a warning for each setting that was clamped, and for each likely mistake in the map.
  static absl::StatusOr<WorldInstance> Create(const v1::Scenario& scenario,
                                              const Environment& environment,
                                              std::vector<std::string>& warnings);
  static absl::StatusOr<WorldInstance> Restore(std::string_view snapshot,
                                               const Environment& environment);
  // A world that shares the map of `original`, and knows nothing of its clients and travellers.
  static absl::StatusOr<WorldInstance> Clone(const Checkpoint& original,
                                             double idle_timeout_seconds,
                                             const Environment& environment);

  // The result has no epoch or tick.
  Outcome Submit(const Batch& batch);

  // Of the last batch that applied, in steps of about 30 ns.
  size_t last_work() const { return last_work_; }

  bool HasSeen(const Batch& batch) const { return resends_.Find(batch.header).has_value(); }

  // Takes again a batch that Submit once took at this tick, whatever the limits on queues, resends
  // and memory now are.
  Outcome Resubmit(const Batch& batch);

  // False if it was interrupted. The world can then only be saved, as it was before the step.
  bool Step();
  // Any thread may call it.
  void Interrupt() { simulation_.Interrupt(); }

  // Whether a batch has applied since the last step, or will in the next.
  bool has_pending_batches() const { return !applied_.empty() || schedule_.HasDue(state().tick()); }

  // An estimate of all that it holds, and of what CountHistory was told.
  size_t memory_bytes() const { return fixed_bytes() + timeline_.past_bytes(); }
  // Whether it is within max_world_megabytes. Restore does not ask, so that a stored world starts.
  absl::Status CheckMemory() const;
  // The memory of the events that are kept for its readers.
  void CountHistory(size_t bytes) { history_bytes_ = bytes; }
  // The last step forgot ticks that rewind_ticks asks for, to stay within max_world_megabytes.
  bool short_of_memory() const { return short_of_memory_; }

  // What has had its turn since the last call.
  std::vector<Played> TakePlayed() { return std::exchange(played_, {}); }

  // The active agents that were despawned for the last step, in rising order.
  std::vector<AgentId> TakeDespawned() { return std::exchange(despawned_, {}); }

  // The agents that were given a position for the last step, or took an instant link in it. They
  // are in rising order too.
  std::vector<AgentId> TakeTeleported() { return std::exchange(teleported_, {}); }

  // Replaces what is left of the script.
  void SetScript(Script script);

  void StopRecording() { config_.clear_record(); }
  bool ShareMap(const State& other) { return simulation_.ShareMap(other); }
  void TrackHeadings() { simulation_.TrackHeadings(); }

  Checkpoint Save() const;

  const State& state() const { return timeline_.newest(); }
  const Timeline& timeline() const { return timeline_; }
  // With defaults filled in, and without the settings, which the state has.
  const v1::WorldConfig& config() const { return config_; }
  const Script& script() const { return script_; }
  const Schedule& schedule() const { return schedule_; }
  const TravelLedger& travel() const { return travel_; }
  const Simulation& simulation() const { return simulation_; }

 private:
  WorldInstance(Simulation simulation, v1::WorldConfig config, Script script,
                const ServerLimits& limits);

  absl::Status TakeQueues(const v1::SavedWorld& saved);
  // All but the past ticks, which give way to the rest.
  size_t fixed_bytes() const;
  size_t spare_bytes() const;

  void PlayDue();
  Outcome Take(const Batch& batch, size_t max_growth_bytes);
  Outcome Apply(const Batch& batch, size_t max_growth_bytes = SIZE_MAX);
  Outcome Travel(const v1::Travel& travel, size_t max_growth_bytes);
  Outcome Postpone(const Batch& batch);
  uint32_t Cancel(const v1::ScheduleFilter& filter);

  Simulation simulation_;
  Timeline timeline_;
  v1::WorldConfig config_;
  ServerLimits limits_;

  size_t simulation_bytes_ = 0;
  size_t script_bytes_ = 0;
  size_t history_bytes_ = 0;
  bool short_of_memory_ = false;
  size_t last_work_ = 0;

  Script script_;
  uint64_t next_script_tick_ = 0;
  Schedule schedule_;
  std::vector<PackedBatch> applied_;  // Since the last step.
  QueueSize applied_size_;
  std::vector<AgentId> despawning_;   // By those.
  std::vector<AgentId> teleporting_;  // Likewise.
  ResendTable resends_;
  Leases leases_;
  TravelLedger travel_;
  std::vector<Played> played_;
  std::vector<AgentId> despawned_;
  std::vector<AgentId> teleported_;
};

}  // namespace throng::server
