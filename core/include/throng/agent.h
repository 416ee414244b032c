#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "throng/intent.h"
#include "throng/limits.h"
#include "throng/vec2.h"

namespace throng {

// Reports kSensorEnter and kSensorExit for the agents on its owner's floor that are OnLayers, and
// whose rims are within `radius` of its owner's centre.
struct Sensor {
  float radius = 0;  // 0 is no sensor.
  uint32_t layers = kAllLayers;

  friend bool operator==(const Sensor&, const Sensor&) = default;
};

// Everything that a caller says about an agent.
struct Agent {
  AgentId id = 0;
  Vec2 position;
  float radius = 0;
  Vec2 velocity;

  // Where it wants to go, before avoidance. Zero stops it.
  Vec2 desired_velocity;

  // With one, each step sets `desired_velocity`.
  Intent intent;

  // Shares out overlap correction; it plays no part in acceleration. Clamped to kMinMass.
  float mass = 1;

  // An agent neither avoids nor gives way to one of lower priority.
  int32_t avoidance_priority = 0;

  // 0 heads straight on, 1 is standard, more swerves harder. A negative value is clamped to 0.
  float avoidance_weight = 1;

  // Scales Settings::correction_velocity_influence for this agent. Clamped to 0 or more.
  float correction_velocity_weight = 1;

  // How fast other agents may push it; 0 or less is no limit. Obstacles ignore it.
  float maximum_correction_speed = 0;

  // Two agents collide when each one's mask shares a bit with the other's layer.
  uint32_t layer = 1;
  uint32_t collision_mask = kAllLayers;

  // The layers whose agents raise contact events with this one, whatever the collision masks say.
  uint32_t contact_event_mask = 0;

  // An inactive agent keeps its id and properties, takes no part in anything and costs no time.
  bool active = true;

  // Takes the steered velocity at once, without smoothing.
  bool immediate_velocity = false;

  // Follows its input without avoidance or slowdown, and is swept against the agents in its way.
  // With a destination or a leader, it also steers round them.
  bool direct_control = false;

  // Is corrected by its deepest contact alone, not by the sum of them.
  bool stable_contact_resolution = false;

  // Its height. In a world with ground, the value given picks the nearest floor, and from then on
  // it follows the ground.
  float z = 0;

  // Up to kMaxTeam; 0 is none. Agents of two different teams are enemies. An agent never shoves an
  // enemy that stands still.
  uint32_t team = 0;
  // Nothing moves it but Displace, Teleport, or a solid that is put on it. It keeps its intent, and
  // routes go round it where it closes a way.
  bool hold = false;
  // Multiplies every speed that it is given. At 0 it stands, keeps its intent and is not stuck.
  float speed_scale = 1;
  // In radians anticlockwise from +x. It follows the motion. It stays empty until it is set, or the
  // agent gets a turn rate or a Facing; AgentView::heading has one for every agent.
  std::optional<float> heading;
  // In radians a second. With a limit, it drives only along its heading.
  float turn_rate = kNoLimit;
  // A collision, a hold or a speed scale of 0 still stops it at once.
  float max_acceleration = kNoLimit;
  Sensor sensor;
  // These two are the game's own, and no step reads them. At most kMaxDataBytes.
  uint32_t kind = 0;
  std::string data;
  // These two say who is told of whom, and no step reads them. The first has a bit for each team.
  uint64_t hidden_from = 0;
  float sight_radius = 0;
  // Caps every speed that it is given, before `speed_scale`.
  float max_speed = kNoLimit;

  friend bool operator==(const Agent&, const Agent&) = default;
};

// Changes the fields that it sets. Simulation::Teleport changes the position.
struct AgentUpdate {
  std::optional<float> radius;
  std::optional<Vec2> velocity;
  std::optional<Vec2> desired_velocity;  // Drops the intent.
  std::optional<Intent> intent;          // Giving the same one again changes nothing.
  std::optional<float> mass;
  std::optional<int32_t> avoidance_priority;
  std::optional<float> avoidance_weight;
  std::optional<float> correction_velocity_weight;
  std::optional<float> maximum_correction_speed;
  std::optional<uint32_t> layer;
  std::optional<uint32_t> collision_mask;
  std::optional<uint32_t> contact_event_mask;
  std::optional<bool> active;
  std::optional<bool> immediate_velocity;
  std::optional<bool> direct_control;
  std::optional<bool> stable_contact_resolution;
  std::optional<float> z;
  std::optional<uint32_t> team;
  std::optional<bool> hold;
  std::optional<float> speed_scale;
  std::optional<float> heading;
  std::optional<float> turn_rate;
  std::optional<float> max_acceleration;
  std::optional<Sensor> sensor;
  std::optional<uint32_t> kind;
  std::optional<std::string> data;
  std::optional<uint64_t> hidden_from;
  std::optional<float> sight_radius;
  std::optional<float> max_speed;

  void ApplyTo(Agent& agent) const;
};

// What an agent turns to when it stands still. With neither an agent nor a direction, nothing.
struct Facing {
  AgentId agent = 0;  // For as long as that one is active.
  Vec2 direction;
  // Also while it moves, unless it has a turn rate. Without this, its next intent ends the facing.
  bool while_moving = false;

  friend bool operator==(const Facing&, const Facing&) = default;
};

// A knockback or a dash. It is swept against walls, and against agents that cannot be shoved.
struct Displacement {
  Vec2 offset;
  float seconds = 0;  // It takes at least one step.

  friend bool operator==(const Displacement&, const Displacement&) = default;
};

// The checks that Simulation makes, for callers who want to refuse a batch before any of it
// applies. An error names the field, its value and its range.
absl::Status Validate(const Agent& agent);
absl::Status Validate(AgentId id, const AgentUpdate& update);
absl::Status Validate(const Pursue& pursue);
absl::Status Validate(const Facing& facing);
absl::Status Validate(const Displacement& displacement);
absl::Status ValidatePosition(const char* field, Vec2 position);
absl::Status ValidateHeight(const char* field, float z);
absl::Status ValidateVelocity(const char* field, Vec2 velocity);

}  // namespace throng
