#include "world/commands.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_format.h"
#include "throng/proto/errors.h"
#include "world/limits.h"
#include "world/translate.h"

namespace throng::server {
namespace {

using proto::At;

// This keeps a result under 1 MiB.
constexpr int kMostSkipsListed = 4096;

// Setting this many takes about as long as another command.
constexpr size_t kCellsPerCommand = 1024;

constexpr size_t kCommandWork = 50;
constexpr size_t kIdWork = 10;
constexpr size_t kFormationMemberWork = 30;

// The formations of one batch share the work of finding their way round obstacles. Those with a
// limited sight are players', and bring none of their own.
constexpr size_t kSurveyWorkOfBatch = 150'000;
constexpr size_t kSurveyWorkOfMember = 300;
constexpr size_t kSurveyWorkOfTrusted = 3'000'000;

Vec2 VelocityAt(const v1::Steer& steer, int index) {
  return {steer.velocities(2 * index), steer.velocities(2 * index + 1)};
}

absl::Status CheckSteer(const v1::Steer& steer) {
  if (steer.velocities_size() != 2 * steer.ids_size()) {
    return absl::InvalidArgumentError(
        absl::StrFormat("velocities has %d numbers, but %d ids need %d", steer.velocities_size(),
                        steer.ids_size(), 2 * steer.ids_size()));
  }
  for (int i = 0; i < steer.ids_size(); ++i) {
    const absl::Status status = ValidateVelocity("its pair in velocities", VelocityAt(steer, i));
    if (!status.ok()) return At(absl::StrCat("id ", steer.ids(i)), status);
  }
  return absl::OkStatus();
}

absl::Status Check(const v1::Command& command) {
  bool names_zero = (command.has_remove_obstacle() && command.remove_obstacle().id() == 0) ||
                    (command.has_set_cells() && command.set_cells().id() == 0) ||
                    (command.has_remove_flock() && command.remove_flock().id() == 0);
  ForEachNamedAgent(command, [&](AgentId id) { names_zero |= id == 0; });
  if (names_zero) return absl::InvalidArgumentError("id is 0, but must be 1 or more");

  switch (command.kind_case()) {
    case v1::Command::kSpawn:
      return AgentFromProto(command.spawn()).status();
    case v1::Command::kUpdate:
      return UpdateFromProto(command.update()).status();
    case v1::Command::kTeleport:
      if (!command.teleport().has_position())
        return absl::InvalidArgumentError("position is required");
      return ValidatePosition("position", FromProto(command.teleport().position()));
    case v1::Command::kSteer:
      return CheckSteer(command.steer());
    case v1::Command::kUpdateSettings:
      return Clamp(Updated({}, command.update_settings())).status();
    case v1::Command::kResetSettings:
      return Reset({}, command.reset_settings()).status();
    case v1::Command::kPutObstacle:
      return ObstacleFromProto(command.put_obstacle()).status();
    case v1::Command::kSetCells:
      return PatchFromProto(command.set_cells()).status();
    case v1::Command::kMove:
      return MoveFromProto(command.move()).status();
    case v1::Command::kPutFlock:
      return FlockFromProto(command.put_flock()).status();
    case v1::Command::kDespawn:
    case v1::Command::kRemoveFlock:
    case v1::Command::kRemoveObstacle:
      return absl::OkStatus();
    case v1::Command::KIND_NOT_SET:
      break;
  }
  return absl::InvalidArgumentError("the command is empty, or of a kind that this server lacks");
}

// Plays through the commands that add and remove, to find those that could not apply.
class DryRun {
 public:
  DryRun(const Limits& limits, Simulation& simulation) : limits_(limits), simulation_(simulation) {}

  absl::Status Try(const v1::Command& command) {
    if (const v1::Agent& agent = AgentIn(command);
        agent.has_flock() && !FlockIsPresent(agent.flock())) {
      return absl::NotFoundError(
          absl::StrFormat("flock is %d, but there is no such flock", agent.flock()));
    }
    if (command.has_put_flock() && !std::exchange(FlockIsPresent(command.put_flock().id()), true)) {
      return CheckLimit("the number of flocks", ++flocks_, "the limit", kMaxFlocks);
    }
    if (command.has_remove_flock() &&
        std::exchange(FlockIsPresent(command.remove_flock().id()), false))
      --flocks_;
    if (command.has_spawn()) {
      const AgentId id = command.spawn().id();
      if (SetPresent(id, true)) {
        return absl::AlreadyExistsError(
            absl::StrFormat("id is %d, but an agent already has it", id));
      }
      return CheckLimit("the number of agents", ++agents_, "max_agents", limits_.max_agents);
    }
    if (command.has_put_obstacle()) {
      return Replace(command.put_obstacle().id(),
                     std::make_shared<Obstacle>(*ObstacleFromProto(command.put_obstacle())));
    }
    if (command.has_set_cells()) return SetCells(command.set_cells());
    if (command.has_remove_obstacle()) return Replace(command.remove_obstacle().id(), nullptr);
    if (command.has_despawn() && SetPresent(command.despawn().id(), false)) --agents_;
    return absl::OkStatus();
  }

  size_t growth_bytes() {
    const size_t before = Simulation::BytesFor(simulation_.agent_count(), simulation_.edge_count());
    return std::max(Simulation::BytesFor(agents_, edges_), before) - before;
  }

 private:
  bool& FlockIsPresent(FlockId id) {
    return flock_present_.try_emplace(id, simulation_.HasFlock(id)).first->second;
  }

  // Returns whether it was.
  bool SetPresent(AgentId id, bool present) {
    return std::exchange(present_.try_emplace(id, simulation_.HasAgent(id)).first->second, present);
  }

  std::shared_ptr<const Obstacle>& ObstacleWith(ObstacleId id) {
    return obstacles_.try_emplace(id, simulation_.FindObstacle(id)).first->second;
  }

  absl::Status Replace(ObstacleId id, std::shared_ptr<const Obstacle> obstacle) {
    if (obstacle != nullptr) edges_ += EdgeCount(*obstacle);
    ObstacleWith(id).swap(obstacle);
    if (obstacle != nullptr) edges_ -= EdgeCount(*obstacle);
    return CheckLimit("the number of obstacle edges", edges_, "max_obstacles",
                      limits_.max_obstacles);
  }

  absl::Status SetCells(const v1::SetCells& message) {
    const std::shared_ptr<const Obstacle> before = ObstacleWith(message.id());
    if (before == nullptr || !before->grid) return absl::OkStatus();
    const auto after = std::make_shared<Obstacle>(*before);
    THRONG_RETURN_IF_ERROR(after->grid->Apply(*PatchFromProto(message)));
    return Replace(message.id(), after);
  }

  const Limits& limits_;
  Simulation& simulation_;
  size_t agents_ = simulation_.agent_count();
  size_t edges_ = simulation_.edge_count();
  size_t flocks_ = simulation_.flock_count();
  absl::flat_hash_map<FlockId, bool> flock_present_;
  absl::flat_hash_map<AgentId, bool> present_;
  absl::flat_hash_map<ObstacleId, std::shared_ptr<const Obstacle>> obstacles_;
};

class Applier {
 public:
  explicit Applier(Simulation& simulation) : simulation_(simulation) {}

  v1::CommandResult ApplyAll(const Commands& commands) {
    for (index_ = 0; index_ < commands.size(); ++index_) Apply(commands[index_]);
    if (settings_changed_) ToProto(simulation_.settings_in_force(), *result_.mutable_settings());
    return std::move(result_);
  }

  size_t formation_work() const { return formation_work_; }

 private:
  void Apply(const v1::Command& command) {
    switch (command.kind_case()) {
      case v1::Command::kSpawn:
        return Note(command.spawn().id(), simulation_.Spawn(*AgentFromProto(command.spawn())));
      case v1::Command::kUpdate:
        return Note(command.update().id(), Update(command.update()));
      case v1::Command::kTeleport: {
        const v1::Teleport& to = command.teleport();
        return Note(to.id(),
                    simulation_.Teleport(to.id(), FromProto(to.position()), to.keep_velocity()));
      }
      case v1::Command::kDespawn:
        return Note(command.despawn().id(), simulation_.Despawn(command.despawn().id()));
      case v1::Command::kSteer:
        for (int i = 0; i < command.steer().ids_size(); ++i) {
          const AgentId id = command.steer().ids(i);
          Note(id, simulation_.Steer(id, VelocityAt(command.steer(), i)));
        }
        return;
      case v1::Command::kUpdateSettings:
        return SetSettings(Updated(simulation_.settings(), command.update_settings()));
      case v1::Command::kResetSettings:
        return SetSettings(*Reset(simulation_.settings(), command.reset_settings()));
      case v1::Command::kPutObstacle:
        reindex_ = true;
        return PutObstacle(*ObstacleFromProto(command.put_obstacle()));
      case v1::Command::kSetCells: {
        reindex_ = true;
        const v1::SetCells& cells = command.set_cells();
        return Note(cells.id(), simulation_.SetCells(cells.id(), *PatchFromProto(cells)));
      }
      case v1::Command::kRemoveObstacle:
        reindex_ = true;
        return Note(command.remove_obstacle().id(),
                    simulation_.RemoveObstacle(command.remove_obstacle().id()));
      case v1::Command::kMove:
        return Move(command.move());
      case v1::Command::kPutFlock:
        return Note(command.put_flock().id(),
                    simulation_.PutFlock(*FlockFromProto(command.put_flock())));
      case v1::Command::kRemoveFlock:
        return Note(command.remove_flock().id(),
                    simulation_.RemoveFlock(command.remove_flock().id()));
      case v1::Command::KIND_NOT_SET:
        return;
    }
  }

  absl::Status Update(const v1::Agent& update) {
    THRONG_RETURN_IF_ERROR(simulation_.Update(update.id(), *UpdateFromProto(update)));
    if (!update.has_position()) return absl::OkStatus();
    return simulation_.Teleport(update.id(), FromProto(update.position()), /*keep_velocity=*/true);
  }

  void Move(const v1::Move& message) {
    const MoveOrder order = *MoveFromProto(message);
    const std::span<const AgentId> ids(message.ids().data(), message.ids_size());
    const std::vector<Vec2> places = order.formation ? Arrange(ids, order) : std::vector<Vec2>();
    AgentUpdate update{.intent = order.destination};
    auto& own = std::get<Destination>(*update.intent);
    for (size_t i = 0; i < ids.size(); ++i) {
      if (!order.speeds.empty()) own.speed = order.speeds[i];
      if (!places.empty()) own.offset = places[i];
      Note(ids[i], simulation_.Update(ids[i], update));
    }
  }

  std::vector<Vec2> Arrange(std::span<const AgentId> ids, const MoveOrder& order) {
    if (!order.formation->sight) {
      survey_work_ += std::exchange(trusted_work_, 0) + kSurveyWorkOfMember * ids.size();
    }
    // Obstacles that this batch has changed must be indexed first.
    if (reindex_) survey_work_ -= std::min(survey_work_, simulation_.edge_count());
    const size_t before = survey_work_;
    reindex_ &= before == 0;
    std::vector<Vec2> places =
        *simulation_.Arrange(ids, order.destination.position, *order.formation, survey_work_);
    formation_work_ += before - survey_work_ + kFormationMemberWork * ids.size();
    return places;
  }

  void PutObstacle(const Obstacle& obstacle) {
    if (const std::optional<std::string> warning = WarningFor(obstacle)) Warn(*warning);
    Note(obstacle.id, simulation_.PutObstacle(obstacle));
  }

  void SetSettings(const Settings& settings) {
    settings_changed_ = true;
    const absl::StatusOr<std::vector<std::string>> warnings = simulation_.SetSettings(settings);
    if (!warnings.ok()) return Note(0, warnings.status());
    for (const std::string& warning : *warnings) Warn(warning);
  }

  void Warn(const std::string& warning) {
    if (result_.warnings_size() < kMostWarnings) result_.add_warnings(warning);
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

  Simulation& simulation_;
  v1::CommandResult result_;
  int index_ = 0;
  bool settings_changed_ = false;
  bool reindex_ = false;
  size_t survey_work_ = kSurveyWorkOfBatch;
  size_t trusted_work_ = kSurveyWorkOfTrusted;
  size_t formation_work_ = 0;
};

}  // namespace

std::string CommandPath(const Commands& commands, int index) {
  const auto* kind = v1::Command::descriptor()->FindFieldByNumber(commands[index].kind_case());
  return absl::StrCat("commands[", index, "]",
                      kind != nullptr ? absl::StrCat(".", kind->name()) : "");
}

size_t CommandCount(const Commands& commands) {
  size_t count = 0;
  for (const v1::Command& command : commands) {
    // A rectangle that no grid could hold is left for CheckCommands to name.
    const v1::TileGrid& grid = command.put_obstacle().grid();
    const size_t cells = size_t{command.set_cells().columns()} * command.set_cells().rows() +
                         size_t{grid.columns()} * grid.rows();
    count += std::max(command.steer().ids_size() + command.move().ids_size(), 1) +
             std::min(cells, kMaxGridCells) / kCellsPerCommand;
  }
  return count;
}

absl::Status CheckCommands(const Commands& commands) {
  for (int i = 0; i < commands.size(); ++i) {
    if (const absl::Status status = Check(commands[i]); !status.ok()) {
      return At(CommandPath(commands, i), status);
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::CommandResult> ApplyCommands(const Commands& commands, const Limits& limits,
                                                Simulation& simulation, BatchCost& cost) {
  DryRun dry_run(limits, simulation);
  for (int i = 0; i < commands.size(); ++i) {
    if (const absl::Status status = dry_run.Try(commands[i]); !status.ok()) {
      return At(CommandPath(commands, i), status);
    }
  }
  THRONG_RETURN_IF_ERROR(CheckLimit("the world's growth in bytes", dry_run.growth_bytes(),
                                    "what is left of max_world_megabytes", cost.max_growth_bytes));
  Applier applier(simulation);
  v1::CommandResult result = applier.ApplyAll(commands);
  cost.work =
      kCommandWork * commands.size() + kIdWork * CommandCount(commands) + applier.formation_work();
  return result;
}

}  // namespace throng::server
