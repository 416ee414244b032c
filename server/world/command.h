#pragma once

// A command in the core's types, checked as far as that can be done without a world. Whatever
// consumes commands visits this variant with no fallback, so a new kind does not compile until each
// consumer handles it.

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "throng/site.h"
#include "world/translate.h"

namespace throng::server {
namespace command {

// Each `kName` is the command's field in v1::Command.

struct Spawn {
  static constexpr char kName[] = "spawn";
  Agent agent;
  bool has_z;
};

struct Update {
  static constexpr char kName[] = "update";
  AgentId id;
  AgentUpdate changes;
  std::optional<Vec2> position;
};

struct Teleport {
  static constexpr char kName[] = "teleport";
  AgentId id;
  Vec2 position;
  bool keep_velocity;
  std::optional<float> z;
};

struct Despawn {
  static constexpr char kName[] = "despawn";
  AgentId id;
};

struct Steer {
  static constexpr char kName[] = "steer";
  struct Input {
    AgentId id;
    Vec2 velocity;
  };
  std::vector<Input> inputs;
};

struct Move {
  static constexpr char kName[] = "move";
  std::vector<AgentId> ids;
  MoveOrder order;
};

struct Pursuit {
  static constexpr char kName[] = "pursue";
  std::vector<AgentId> ids;
  PursueOrder order;
};

struct Displace {
  static constexpr char kName[] = "displace";
  std::vector<AgentId> ids;
  Displacement displacement;
};

struct Face {
  static constexpr char kName[] = "face";
  std::vector<AgentId> ids;
  Facing facing;
};

// These two are relative to the settings at their turn, so they stay messages until then.
struct UpdateSettings {
  static constexpr char kName[] = "update_settings";
  v1::Settings changes;
};

struct ResetSettings {
  static constexpr char kName[] = "reset_settings";
  v1::ResetSettings names;
};

struct PutObstacle {
  static constexpr char kName[] = "put_obstacle";
  std::shared_ptr<const Obstacle> obstacle;
};

struct Build {
  static constexpr char kName[] = "build";
  std::shared_ptr<const Obstacle> obstacle;
  SiteRules rules;
};

struct SetCells {
  static constexpr char kName[] = "set_cells";
  ObstacleId id;
  CellPatch patch;
};

struct RemoveObstacle {
  static constexpr char kName[] = "remove_obstacle";
  ObstacleId id;
};

struct PutArea {
  static constexpr char kName[] = "put_area";
  std::shared_ptr<const Area> area;
};

struct RemoveArea {
  static constexpr char kName[] = "remove_area";
  AreaId id;
};

struct PutLink {
  static constexpr char kName[] = "put_link";
  Link link;
};

struct RemoveLink {
  static constexpr char kName[] = "remove_link";
  LinkId id;
};

struct PutFlock {
  static constexpr char kName[] = "put_flock";
  Flock flock;
};

struct RemoveFlock {
  static constexpr char kName[] = "remove_flock";
  FlockId id;
};

}  // namespace command

using Command =
    std::variant<command::Spawn, command::Update, command::Teleport, command::Despawn,
                 command::Steer, command::Move, command::UpdateSettings, command::ResetSettings,
                 command::PutObstacle, command::SetCells, command::RemoveObstacle, command::PutArea,
                 command::RemoveArea, command::PutLink, command::RemoveLink, command::PutFlock,
                 command::RemoveFlock, command::Pursuit, command::Displace, command::Face,
                 command::Build>;

using CommandMessages = google::protobuf::RepeatedPtrField<v1::Command>;

// An error names the command and its field.
absl::StatusOr<std::vector<Command>> DecodeCommands(const CommandMessages& messages);

// What they count for against the limits: one each, and more for many ids or cells. It goes by the
// messages, so that too many are refused before any is decoded.
size_t CommandCount(const CommandMessages& messages);

// Something that a command needs to be there.
struct Reference {
  // A leader, which is any agent that is followed, pursued or faced, need only be there at the next
  // step.
  enum class Kind : uint8_t { kAgent, kLeader, kObstacle, kArea, kLink, kFlock };

  Kind kind;
  uint64_t id;
  const char* field = "id";
};

void ForEachReference(const Command& command, absl::FunctionRef<void(Reference)> visit);

// For errors: "commands[3].spawn".
std::string CommandPath(size_t index, const Command& command);
std::string CommandPath(size_t index, const v1::Command& message);

}  // namespace throng::server
