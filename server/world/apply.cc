#include "world/apply.h"

#include <algorithm>

#include "throng/proto/errors.h"
#include "world/dry_run.h"
#include "world/map_warnings.h"

namespace throng::server {
namespace {

// This keeps a result under 1 MiB.
constexpr int kMostSkipsListed = 4096;

// In steps of work, which a player's allowance is charged.
constexpr size_t kCommandWork = 50;
constexpr size_t kIdWork = 10;
constexpr size_t kFormationMemberWork = 30;
// Appending copies the waypoints that an agent already has.
constexpr size_t kAppendWork = 30;

// The formations of one batch share the work of finding their way round obstacles. Those with a
// sight radius are players', and bring none of their own.
constexpr size_t kPlacementWorkOfBatch = 150'000;
constexpr size_t kPlacementWorkOfMember = 300;
constexpr size_t kPlacementWorkOfTrusted = 3'000'000;

// Past this, the targets of a batch count only if they are near the agents that get the orders.
constexpr size_t kLookoutWorkOfBatch = 100'000;

class Applier {
 public:
  Applier(const Batch& batch, Simulation& simulation, const Timeline& timeline, Leases& leases,
          BatchEffects& effects)
      : batch_(batch),
        simulation_(simulation),
        timeline_(timeline),
        leases_(leases),
        effects_(effects),
        map_warnings_(last_.ground() != nullptr) {}

  v1::CommandResult ApplyAll() {
    const std::vector<Command>& commands = batch_.commands;
    for (index_ = 0; index_ < commands.size(); ++index_)
      std::visit([this](const auto& command) { Apply(command); }, commands[index_]);
    if (settings_changed_) ToProto(simulation_.settings_in_force(), *result_.mutable_settings());
    map_warnings_.Check(simulation_, warnings_);
    for (std::string& warning : warnings_) result_.add_warnings(std::move(warning));
    return std::move(result_);
  }

 private:
  void Apply(const command::Spawn& spawn) {
    const Agent& agent = spawn.agent;
    map_warnings_.Note(agent.id, agent.position, If(spawn.has_z, agent.z));
    map_warnings_.Note(agent.id, agent.intent);
    Note(agent.id, simulation_.Spawn(agent));
  }

  void Apply(const command::Update& update) {
    const auto& [id, changes, position] = update;
    if (const absl::Status status = Update(id, changes); !status.ok()) return Note(id, status);
    if (changes.intent) map_warnings_.Note(id, *changes.intent);
    if (position) return Apply(command::Teleport{id, *position, /*keep_velocity=*/true, changes.z});
    if (const std::optional<AgentView> agent = changes.z ? last_.Find(id) : std::nullopt)
      map_warnings_.Note(id, agent->position(), changes.z);
  }

  absl::Status Update(AgentId id, const AgentUpdate& changes) {
    if (!simulation_.HasAgent(id)) return internal::NoSuch("agent", id);
    if (changes.intent) THRONG_RETURN_IF_ERROR(CheckInSight(id, *changes.intent));
    if (changes.desired_velocity && !TakeInput(id, *changes.desired_velocity)) {
      AgentUpdate rest = changes;
      rest.desired_velocity.reset();
      return Update(id, rest);
    }
    THRONG_RETURN_IF_ERROR(simulation_.Update(id, changes));
    if (changes.intent) NoteOrder(id, *changes.intent);
    if (changes.hidden_from) leases_.Vanish(id, *changes.hidden_from);
    return absl::OkStatus();
  }

  bool TakeInput(AgentId id, Vec2 velocity) {
    return leases_.TakeInput(id, velocity, batch_.header.keep_taps(), last_);
  }

  static AgentId TargetOf(const Intent& intent) {
    if (const auto* follow = std::get_if<Follow>(&intent)) return follow->agent;
    const auto* pursue = std::get_if<Pursue>(&intent);
    return pursue != nullptr ? pursue->agent : 0;
  }

  // The error must not tell a target that is out of sight from one that does not exist.
  absl::Status CheckInSight(AgentId id, const Intent& intent) {
    const TargetSight* sight = batch_.target_sight.get();
    const auto* pursue = std::get_if<Pursue>(&intent);
    const AgentId target = TargetOf(intent);
    if (sight == nullptr || (pursue == nullptr && target == 0)) return absl::OkStatus();
    TargetSight::Search search{id, witness_, lookout_work_ < kLookoutWorkOfBatch};
    const AgentId witness = target != 0
                                ? sight->WhoSeesAgent(target, timeline_, search)
                                : sight->WhoSeesObstacle(pursue->obstacle, timeline_, search);
    lookout_work_ += search.work;
    effects_.work += search.work;
    if (sight->IsLookout(witness)) witness_ = witness;
    if (witness != 0) return absl::OkStatus();
    return absl::NotFoundError("its target is not in sight");
  }

  void NoteOrder(AgentId id, const Intent& intent) {
    const AgentId target = batch_.target_sight != nullptr ? TargetOf(intent) : 0;
    target != 0 ? leases_.Watch(id, target, batch_.target_sight, witness_) : leases_.End(id);
  }

  // Calls `visit(id)` for each id whose index is not among `skipped`.
  static void ForEachTaken(std::span<const AgentId> ids, std::vector<size_t> skipped,
                           absl::FunctionRef<void(AgentId)> visit) {
    std::ranges::sort(skipped);
    for (size_t i = 0; i < ids.size(); ++i) {
      if (!std::ranges::binary_search(skipped, i)) visit(ids[i]);
    }
  }

  void Apply(const command::Teleport& to) {
    const absl::Status status =
        to.z ? simulation_.TeleportTo(to.id, {to.position, *to.z}, to.keep_velocity)
             : simulation_.Teleport(to.id, to.position, to.keep_velocity);
    if (!status.ok()) return Note(to.id, status);
    map_warnings_.Note(to.id, to.position, to.z);
    effects_.teleported.push_back(to.id);
    // Its pursuers would turn to its new place before anyone knows whether that is in sight.
    leases_.Vanish(to.id, kAllTeams);
  }

  void Apply(const command::Despawn& despawn) {
    const absl::Status status = simulation_.Despawn(despawn.id);
    if (!status.ok()) return Note(despawn.id, status);
    effects_.despawned.push_back(despawn.id);
    leases_.End(despawn.id);
    leases_.Vanish(despawn.id, kAllTeams);
  }

  void Apply(const command::Steer& steer) {
    for (const auto& [id, velocity] : steer.inputs) {
      if (!TakeInput(id, velocity)) continue;
      const absl::Status status = simulation_.Steer(id, velocity);
      if (!status.ok()) leases_.End(id);
      Note(id, status);
    }
  }

  void Apply(const command::Move& move) {
    const auto& [ids, order] = move;
    const std::vector<Vec2> places = order.formation ? Arrange(ids, order) : std::vector<Vec2>();
    const absl::StatusOr<std::vector<size_t>> skipped =
        order.append ? simulation_.Append(ids, order.destination, order.speeds, places)
                     : simulation_.Send(ids, order.destination, order.speeds, places);
    if (!skipped.ok()) return Note(0, skipped.status());
    ForEachTaken(ids, *skipped, [&, append = order.append](AgentId id) {
      append ? leases_.EndInput(id) : leases_.End(id);
    });
    if (order.append) effects_.work += kAppendWork * ids.size();
    if (skipped->size() < ids.size()) map_warnings_.Note(ids.front(), order.destination);
    for (const size_t i : *skipped) {
      if (!simulation_.HasAgent(ids[i])) {
        Note(ids[i], internal::NoSuch("agent", ids[i]));
      } else if (order.append &&
                 (places.empty() ||
                  ValidatePosition("", order.destination.position + places[i]).ok())) {
        Note(ids[i], absl::ResourceExhaustedError(absl::StrFormat(
                         "it would have more than %d waypoints ahead of it", kMaxWaypoints)));
      } else {
        Note(ids[i], absl::InvalidArgumentError("its place in the formation is outside the world"));
      }
    }
  }

  void Apply(const command::Pursuit& pursuit) {
    const auto& [ids, order] = pursuit;
    if (batch_.target_sight == nullptr) return SendAfter(ids, order.pursue, order.speeds);
    std::vector<AgentId> seeing;
    std::vector<float> speeds;
    const Intent intent = order.pursue;
    for (size_t i = 0; i < ids.size(); ++i) {
      const absl::Status status = CheckInSight(ids[i], intent);
      Note(ids[i], status);
      if (status.ok()) seeing.push_back(ids[i]);
      if (status.ok() && !order.speeds.empty()) speeds.push_back(order.speeds[i]);
    }
    if (!seeing.empty()) SendAfter(seeing, order.pursue, speeds);
  }

  void SendAfter(std::span<const AgentId> ids, const Pursue& pursue,
                 std::span<const float> speeds) {
    const absl::StatusOr<std::vector<size_t>> skipped = simulation_.SendAfter(ids, pursue, speeds);
    if (!skipped.ok()) return Note(0, skipped.status());
    const Intent intent = pursue;
    ForEachTaken(ids, *skipped, [&](AgentId id) { NoteOrder(id, intent); });
    if (skipped->size() < ids.size()) map_warnings_.Note(ids.front(), intent);
    for (const size_t i : *skipped) {
      Note(ids[i], simulation_.HasAgent(ids[i])
                       ? absl::InvalidArgumentError("an agent cannot pursue itself")
                       : internal::NoSuch("agent", ids[i]));
    }
  }

  void Apply(const command::Displace& displace) {
    for (const AgentId id : displace.ids) Note(id, simulation_.Displace(id, displace.displacement));
  }

  void Apply(const command::Face& face) {
    for (const AgentId id : face.ids) {
      Note(id, id == face.facing.agent ? absl::InvalidArgumentError("an agent cannot face itself")
                                       : simulation_.Face(id, face.facing));
    }
  }

  void Apply(const command::UpdateSettings& update) {
    SetSettings(Updated(simulation_.settings(), update.changes));
  }

  void Apply(const command::ResetSettings& reset) {
    SetSettings(*Reset(simulation_.settings(), reset.names));
  }

  void Apply(const command::PutObstacle& put) {
    reindex_ = true;
    if (const std::optional<std::string> warning = WarningFor(*put.obstacle)) Warn(*warning);
    Note(put.obstacle->id, simulation_.PutObstacle(*put.obstacle));
  }

  void Apply(const command::Build& build) {
    const absl::Status status = simulation_.Build(*build.obstacle, build.rules);
    Note(build.obstacle->id, status);
    if (!status.ok()) return;
    reindex_ = true;
    if (const std::optional<std::string> warning = WarningFor(*build.obstacle)) Warn(*warning);
  }

  void Apply(const command::SetCells& cells) {
    reindex_ = true;
    Note(cells.id, simulation_.SetCells(cells.id, cells.patch));
  }

  void Apply(const command::RemoveObstacle& remove) {
    reindex_ = true;
    Note(remove.id, simulation_.RemoveObstacle(remove.id));
  }

  void Apply(const command::PutArea& put) { Note(put.area->id, simulation_.PutArea(*put.area)); }

  void Apply(const command::RemoveArea& remove) {
    Note(remove.id, simulation_.RemoveArea(remove.id));
  }

  void Apply(const command::PutLink& put) {
    map_warnings_.Note(put.link);
    Note(put.link.id, simulation_.PutLink(put.link));
  }

  void Apply(const command::RemoveLink& remove) {
    Note(remove.id, simulation_.RemoveLink(remove.id));
  }

  void Apply(const command::PutFlock& put) { Note(put.flock.id, simulation_.PutFlock(put.flock)); }

  void Apply(const command::RemoveFlock& remove) {
    Note(remove.id, simulation_.RemoveFlock(remove.id));
  }

  std::vector<Vec2> Arrange(std::span<const AgentId> ids, const MoveOrder& order) {
    if (!order.formation->sight_radius) {
      placement_work_ += std::exchange(trusted_work_, 0) + kPlacementWorkOfMember * ids.size();
    }
    // Obstacles that this batch has changed must be indexed first.
    if (reindex_) placement_work_ -= std::min(placement_work_, simulation_.edge_count());
    const size_t before = placement_work_;
    reindex_ &= before == 0;
    std::vector<Vec2> places =
        *simulation_.Arrange(ids, order.destination.position, *order.formation, placement_work_);
    effects_.work += before - placement_work_ + kFormationMemberWork * ids.size();
    return places;
  }

  void SetSettings(const Settings& settings) {
    settings_changed_ = true;
    const absl::StatusOr<std::vector<std::string>> warnings = simulation_.SetSettings(settings);
    if (!warnings.ok()) return Note(0, warnings.status());
    for (const std::string& warning : *warnings) Warn(warning);
  }

  void Warn(const std::string& warning) {
    if (std::ssize(warnings_) < kMostWarnings) warnings_.push_back(warning);
  }

  void Note(uint64_t id, const absl::Status& status) {
    if (status.ok()) return;
    result_.set_skipped_total(result_.skipped_total() + 1);
    if (result_.skipped_size() == kMostSkipsListed) return;
    v1::Skipped& skipped = *result_.add_skipped();
    skipped.set_index(index_);
    skipped.set_id(id);
    *skipped.mutable_error() = proto::ToError(status);
  }

  const Batch& batch_;
  Simulation& simulation_;
  const Timeline& timeline_;
  const State& last_ = timeline_.newest();
  Leases& leases_;
  BatchEffects& effects_;
  MapWarnings map_warnings_;
  std::vector<std::string> warnings_;
  v1::CommandResult result_;
  size_t index_ = 0;
  AgentId witness_ = 0;  // The lookout that last saw a target.
  size_t lookout_work_ = 0;
  bool settings_changed_ = false;
  bool reindex_ = false;
  size_t placement_work_ = kPlacementWorkOfBatch;
  size_t trusted_work_ = kPlacementWorkOfTrusted;
};

}  // namespace

absl::StatusOr<v1::CommandResult> ApplyBatch(const Batch& batch, const Timeline& timeline,
                                             size_t max_growth_bytes, Simulation& simulation,
                                             Leases& leases, BatchEffects& effects) {
  const std::vector<Command>& commands = batch.commands;
  DryRun dry_run(simulation, timeline.newest().limits());
  for (size_t i = 0; i < commands.size(); ++i) {
    if (const absl::Status status = dry_run.Try(commands[i]); !status.ok())
      return proto::At(CommandPath(i, commands[i]), status);
  }
  THRONG_RETURN_IF_ERROR(CheckLimit("the world's growth in bytes", dry_run.growth_bytes(),
                                    "what is left of max_world_megabytes", max_growth_bytes));
  effects.work = kCommandWork * commands.size() + kIdWork * batch.packed.commands;
  return Applier(batch, simulation, timeline, leases, effects).ApplyAll();
}

}  // namespace throng::server
