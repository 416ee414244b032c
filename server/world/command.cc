#include "world/command.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "throng/proto/errors.h"

namespace throng::server {
namespace {

using proto::At;

// Setting this many takes about as long as another command.
constexpr size_t kCellsPerCommand = 1024;
// Each looks at every agent, and may index the obstacles.
constexpr size_t kCommandsPerBuild = 1024;

// The command that `make` makes of `part`, or the error in its place.
template <typename Part, typename Make>
absl::StatusOr<Command> With(absl::StatusOr<Part> part, const Make& make) {
  if (!part.ok()) return part.status();
  return Command(make(*std::move(part)));
}

absl::StatusOr<Command> DecodeTeleport(const v1::Teleport& message) {
  if (!message.has_position()) return Required("position");
  const Vec2 position = FromProto(message.position());
  THRONG_RETURN_IF_ERROR(ValidatePosition("position", position));
  THRONG_RETURN_IF_ERROR(ValidateHeight("z", message.z()));
  return command::Teleport{message.id(), position, message.keep_velocity(),
                           If(message.has_z(), message.z())};
}

absl::StatusOr<Command> DecodeSteer(const v1::Steer& message) {
  if (message.velocities_size() != 2 * message.ids_size()) {
    return absl::InvalidArgumentError(
        absl::StrFormat("velocities has %d numbers, but %d ids need %d", message.velocities_size(),
                        message.ids_size(), 2 * message.ids_size()));
  }
  command::Steer steer;
  steer.inputs.reserve(message.ids_size());
  for (int i = 0; i < message.ids_size(); ++i) {
    const Vec2 velocity{message.velocities(2 * i), message.velocities(2 * i + 1)};
    const absl::Status status = ValidateVelocity("its pair in velocities", velocity);
    if (!status.ok()) return At(absl::StrCat("id ", message.ids(i)), status);
    steer.inputs.push_back({message.ids(i), velocity});
  }
  return steer;
}

absl::StatusOr<Command> DecodeBuild(const v1::Build& message) {
  if (!message.has_obstacle()) return Required("obstacle");
  absl::StatusOr<Obstacle> obstacle = ObstacleFromProto(message.obstacle());
  THRONG_RETURN_IF_ERROR(At("obstacle", obstacle.status()));
  const SiteRules rules{message.has_obstacle_layers() ? message.obstacle_layers() : kAllLayers,
                        If(message.has_agent_layers(), message.agent_layers()),
                        If(message.has_tolerance(), message.tolerance())};
  THRONG_RETURN_IF_ERROR(Validate(*obstacle, rules));
  return command::Build{std::make_shared<Obstacle>(*std::move(obstacle)), rules};
}

// For a command that gives one `order` to many ids.
template <typename Kind, typename Message, typename Order>
absl::StatusOr<Command> ForIds(const Message& message, absl::StatusOr<Order> order) {
  return With(std::move(order), [&](Order valid) {
    return Kind{{message.ids().begin(), message.ids().end()}, std::move(valid)};
  });
}

absl::StatusOr<Command> Decode(const v1::Command& message) {
  switch (message.kind_case()) {
    case v1::Command::kSpawn:
      return With(AgentFromProto(message.spawn()), [&](Agent agent) {
        return command::Spawn{std::move(agent), message.spawn().has_z()};
      });
    case v1::Command::kUpdate:
      return With(UpdateFromProto(message.update()), [&](AgentUpdate changes) {
        command::Update update{message.update().id(), std::move(changes)};
        if (message.update().has_position())
          update.position = FromProto(message.update().position());
        return update;
      });
    case v1::Command::kTeleport:
      return DecodeTeleport(message.teleport());
    case v1::Command::kDespawn:
      return command::Despawn{message.despawn().id()};
    case v1::Command::kSteer:
      return DecodeSteer(message.steer());
    case v1::Command::kMove:
      return ForIds<command::Move>(message.move(), MoveFromProto(message.move()));
    case v1::Command::kPursue:
      return ForIds<command::Pursuit>(message.pursue(), PursuitFromProto(message.pursue()));
    case v1::Command::kDisplace:
      return ForIds<command::Displace>(message.displace(),
                                       DisplacementFromProto(message.displace()));
    case v1::Command::kFace:
      return ForIds<command::Face>(message.face(), FacingFromProto(message.face()));
    case v1::Command::kBuild:
      return DecodeBuild(message.build());
    case v1::Command::kUpdateSettings:
      THRONG_RETURN_IF_ERROR(Clamp(Updated({}, message.update_settings())).status());
      return command::UpdateSettings{message.update_settings()};
    case v1::Command::kResetSettings:
      THRONG_RETURN_IF_ERROR(Reset({}, message.reset_settings()).status());
      return command::ResetSettings{message.reset_settings()};
    case v1::Command::kPutObstacle:
      return With(ObstacleFromProto(message.put_obstacle()), [](Obstacle obstacle) {
        return command::PutObstacle{std::make_shared<Obstacle>(std::move(obstacle))};
      });
    case v1::Command::kSetCells:
      return With(PatchFromProto(message.set_cells()), [&](CellPatch patch) {
        return command::SetCells{message.set_cells().id(), std::move(patch)};
      });
    case v1::Command::kRemoveObstacle:
      return command::RemoveObstacle{message.remove_obstacle().id()};
    case v1::Command::kPutArea:
      return With(AreaFromProto(message.put_area()), [](Area area) {
        return command::PutArea{std::make_shared<Area>(std::move(area))};
      });
    case v1::Command::kRemoveArea:
      return command::RemoveArea{message.remove_area().id()};
    case v1::Command::kPutLink:
      return With(LinkFromProto(message.put_link()),
                  [](Link link) { return command::PutLink{link}; });
    case v1::Command::kRemoveLink:
      return command::RemoveLink{message.remove_link().id()};
    case v1::Command::kPutFlock:
      return With(FlockFromProto(message.put_flock()),
                  [](Flock flock) { return command::PutFlock{std::move(flock)}; });
    case v1::Command::kRemoveFlock:
      return command::RemoveFlock{message.remove_flock().id()};
    case v1::Command::KIND_NOT_SET:
      break;
  }
  return absl::InvalidArgumentError("the command is empty, or of a kind that this server lacks");
}

absl::Status CheckIds(const Command& command) {
  bool names_zero = false;
  ForEachReference(command, [&](Reference reference) { names_zero |= reference.id == 0; });
  return names_zero ? absl::InvalidArgumentError("id is 0, but must be 1 or more")
                    : absl::OkStatus();
}

// A rectangle that no grid could hold is left for decoding to name.
size_t CountOfCells(size_t columns, size_t rows) {
  return 1 + std::min(columns * rows, kMaxGridCells) / kCellsPerCommand;
}

size_t CountOf(const v1::Command& message) {
  switch (message.kind_case()) {
    case v1::Command::kSteer:
      return std::max(message.steer().ids_size(), 1);
    case v1::Command::kMove:
      return std::max(message.move().ids_size(), 1);
    case v1::Command::kPursue:
      return std::max(message.pursue().ids_size(), 1);
    case v1::Command::kDisplace:
      return std::max(message.displace().ids_size(), 1);
    case v1::Command::kFace:
      return std::max(message.face().ids_size(), 1);
    case v1::Command::kBuild:
      return kCommandsPerBuild +
             CountOfCells(message.build().obstacle().grid().columns(),
                          message.build().obstacle().grid().rows()) -
             1;
    case v1::Command::kPutObstacle:
      return CountOfCells(message.put_obstacle().grid().columns(),
                          message.put_obstacle().grid().rows());
    case v1::Command::kSetCells:
      return CountOfCells(message.set_cells().columns(), message.set_cells().rows());
    case v1::Command::kSpawn:
    case v1::Command::kUpdate:
    case v1::Command::kTeleport:
    case v1::Command::kDespawn:
    case v1::Command::kUpdateSettings:
    case v1::Command::kResetSettings:
    case v1::Command::kRemoveObstacle:
    case v1::Command::kPutArea:
    case v1::Command::kRemoveArea:
    case v1::Command::kPutLink:
    case v1::Command::kRemoveLink:
    case v1::Command::kPutFlock:
    case v1::Command::kRemoveFlock:
    case v1::Command::KIND_NOT_SET:
      break;
  }
  return 1;
}

struct ReferenceLister {
  using Kind = Reference::Kind;

  void operator()(const command::Spawn& spawn) const { List(spawn.agent.intent); }
  void operator()(const command::Update& update) const {
    visit({Kind::kAgent, update.id});
    if (update.changes.intent) List(*update.changes.intent);
  }
  void operator()(const command::Teleport& teleport) const { visit({Kind::kAgent, teleport.id}); }
  void operator()(const command::Despawn& despawn) const { visit({Kind::kAgent, despawn.id}); }
  void operator()(const command::Steer& steer) const {
    for (const command::Steer::Input& input : steer.inputs) visit({Kind::kAgent, input.id});
  }
  void operator()(const command::Move& move) const { ListAgents(move.ids); }
  void operator()(const command::Pursuit& pursuit) const {
    ListAgents(pursuit.ids);
    ListTarget(pursuit.order.pursue);
  }
  void operator()(const command::Displace& displace) const { ListAgents(displace.ids); }
  void operator()(const command::Face& face) const {
    ListAgents(face.ids);
    if (face.facing.agent != 0) visit({Kind::kLeader, face.facing.agent, "agent"});
  }
  void operator()(const command::Build& /*build*/) const {}
  void operator()(const command::UpdateSettings& /*update*/) const {}
  void operator()(const command::ResetSettings& /*reset*/) const {}
  void operator()(const command::PutObstacle& /*put*/) const {}
  void operator()(const command::SetCells& cells) const { visit({Kind::kObstacle, cells.id}); }
  void operator()(const command::RemoveObstacle& remove) const {
    visit({Kind::kObstacle, remove.id});
  }
  void operator()(const command::PutArea& /*put*/) const {}
  void operator()(const command::RemoveArea& remove) const { visit({Kind::kArea, remove.id}); }
  void operator()(const command::PutLink& /*put*/) const {}
  void operator()(const command::RemoveLink& remove) const { visit({Kind::kLink, remove.id}); }
  void operator()(const command::PutFlock& /*put*/) const {}
  void operator()(const command::RemoveFlock& remove) const { visit({Kind::kFlock, remove.id}); }

  void ListAgents(const std::vector<AgentId>& ids) const {
    for (const AgentId id : ids) visit({Kind::kAgent, id});
  }

  void ListTarget(const Pursue& pursue) const {
    visit(pursue.agent != 0 ? Reference{Kind::kLeader, pursue.agent, "pursue.agent"}
                            : Reference{Kind::kObstacle, pursue.obstacle, "pursue.obstacle"});
  }

  void List(const Intent& intent) const {
    if (const auto* follow = std::get_if<Follow>(&intent))
      visit({Kind::kLeader, follow->agent, "follow.agent"});
    if (const auto* pursue = std::get_if<Pursue>(&intent)) ListTarget(*pursue);
    if (const auto* member = std::get_if<InFlock>(&intent)) visit({Kind::kFlock, member->flock});
  }

  absl::FunctionRef<void(Reference)> visit;
};

}  // namespace

absl::StatusOr<std::vector<Command>> DecodeCommands(const CommandMessages& messages) {
  std::vector<Command> commands;
  commands.reserve(messages.size());
  for (const v1::Command& message : messages) {
    absl::StatusOr<Command> command = Decode(message);
    const absl::Status status = command.ok() ? CheckIds(*command) : command.status();
    if (!status.ok()) return At(CommandPath(commands.size(), message), status);
    commands.push_back(*std::move(command));
  }
  return commands;
}

size_t CommandCount(const CommandMessages& messages) {
  size_t count = 0;
  for (const v1::Command& message : messages) count += CountOf(message);
  return count;
}

void ForEachReference(const Command& command, absl::FunctionRef<void(Reference)> visit) {
  std::visit(ReferenceLister{visit}, command);
}

std::string CommandPath(size_t index, const Command& command) {
  const char* name = std::visit([]<typename Kind>(const Kind&) { return +Kind::kName; }, command);
  return absl::StrCat("commands[", index, "].", name);
}

std::string CommandPath(size_t index, const v1::Command& message) {
  const auto* kind = v1::Command::descriptor()->FindFieldByNumber(message.kind_case());
  return absl::StrCat("commands[", index, "]",
                      kind != nullptr ? absl::StrCat(".", kind->name()) : "");
}

}  // namespace throng::server
