#include "throng/agent.h"

#include <cmath>

#include "absl/strings/str_format.h"
#include "model/field_rules.h"
#include "throng/internal/agent_fields.h"

namespace throng {

using internal::CheckRange;

namespace {

absl::Status CheckDestination(const Destination& destination) {
  const size_t count = destination.waypoints.size();
  if (count > kMaxWaypoints || (destination.patrol && count == 0)) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "destination.waypoints has %d, but may have up to %d, and a patrol needs one", count,
        kMaxWaypoints));
  }
  absl::Status status = ValidatePosition("destination.position", destination.position);
  status.Update(ValidatePosition("destination.position plus offset",
                                 destination.position + destination.offset));
  status.Update(internal::CheckSpeed("destination.speed", destination.speed));
  status.Update(internal::CheckHeight("destination.z", destination.z));
  if (!destination.waypoint_heights.empty() && destination.waypoint_heights.size() != count) {
    return absl::InvalidArgumentError(
        absl::StrFormat("destination.waypoint_heights has %d, but there are %d waypoints",
                        destination.waypoint_heights.size(), count));
  }
  for (const float z : destination.waypoint_heights)
    status.Update(internal::CheckHeight("one of destination.waypoint_heights", z));
  for (const Vec2 point : destination.waypoints)
    status.Update(ValidatePosition("one of destination.waypoints", point));
  return status;
}

absl::Status CheckWander(const Wander& wander) {
  const Vec2 reach{std::abs(wander.center.x) + wander.radius,
                   std::abs(wander.center.y) + wander.radius};
  return internal::FirstError(
      {ValidatePosition("wander.center", wander.center),
       CheckRange("wander.radius", wander.radius, kMinRadius, kMaxCoordinate),
       ValidatePosition("wander.center plus radius", reach),
       internal::CheckSpeed("wander.speed", wander.speed),
       CheckRange("wander.pause_seconds", wander.pause_seconds, 0, kMaxSeconds),
       internal::CheckHeight("wander.z", wander.z)});
}

absl::Status CheckData(const std::string& data) {
  if (data.size() <= kMaxDataBytes) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrFormat("data has %d bytes, but may have up to %d", data.size(), kMaxDataBytes));
}

absl::Status CheckIntent(AgentId id, const Intent& intent) {
  if (const auto* destination = std::get_if<Destination>(&intent))
    return CheckDestination(*destination);
  if (const auto* follow = std::get_if<Follow>(&intent)) {
    if (follow->agent == 0 || follow->agent == id) {
      return absl::InvalidArgumentError(
          absl::StrFormat("follow.agent is %d, but must be another agent", follow->agent));
    }
    return internal::FirstError(
        {internal::CheckSpeed("follow.speed", follow->speed),
         CheckRange("follow.distance", follow->distance, 0, kMaxCoordinate)});
  }
  if (const auto* pursue = std::get_if<Pursue>(&intent)) {
    if (pursue->agent == 0 || pursue->agent != id) return Validate(*pursue);
    return absl::InvalidArgumentError(
        absl::StrFormat("pursue.agent is %d, but must be another agent", id));
  }
  if (const auto* wander = std::get_if<Wander>(&intent)) return CheckWander(*wander);
  const auto* member = std::get_if<InFlock>(&intent);
  if (member != nullptr && member->flock == 0)
    return absl::InvalidArgumentError("flock is 0, but must be 1 or more");
  return absl::OkStatus();
}

}  // namespace

void AgentUpdate::ApplyTo(Agent& agent) const {
  const auto apply = [](const auto& change, auto& field) {
    if (!change) return;
    const auto& value = *change;
    field = value;
  };
#define THRONG_APPLY(name, ...) apply(name, agent.name);
  THRONG_AGENT_FIELDS(THRONG_APPLY)
#undef THRONG_APPLY
  apply(sensor, agent.sensor);
  apply(data, agent.data);
  if (desired_velocity || intent) {
    agent.desired_velocity = desired_velocity.value_or(Vec2{});
    agent.intent = intent.value_or(Intent{});
  }
}

Agent internal::Clamped(Agent agent) {
#define THRONG_CLAMP(name, rule, ...) agent.name = (rule).Clamp(agent.name);
  THRONG_AGENT_FIELDS(THRONG_CLAMP)
#undef THRONG_CLAMP
  if (agent.turn_rate != kNoLimit && !agent.heading) agent.heading = AngleOf(agent.velocity);
  return agent;
}

absl::Status ValidateHeight(const char* field, float z) { return internal::CheckHeight(field, z); }

absl::Status ValidatePosition(const char* field, Vec2 position) {
  if (std::abs(position.x) <= kMaxCoordinate && std::abs(position.y) <= kMaxCoordinate) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      absl::StrFormat("%s is (%.8g, %.8g), but each coordinate must be from %g to %g", field,
                      position.x, position.y, -kMaxCoordinate, kMaxCoordinate));
}

absl::Status ValidateVelocity(const char* field, Vec2 velocity) {
  // A top speed along a diagonal rounds to a little more than the limit, in the caller's
  // arithmetic and in a step's.
  constexpr float kRounding = 1.00001F;
  if (Length(velocity) <= kMaxSpeed * kRounding) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrFormat("%s is (%.7g, %.7g), but must be finite and its length at most %g", field,
                      velocity.x, velocity.y, kMaxSpeed));
}

absl::Status Validate(const Agent& agent) {
  using namespace internal;
#define THRONG_CHECK(name, rule, ...) (rule).Check(#name, agent.name),
  return FirstError({CheckId(agent.id), ValidatePosition("position", agent.position),
                     THRONG_AGENT_FIELDS(THRONG_CHECK)  //
                     ValidateVelocity("desired_velocity", agent.desired_velocity),
                     CheckRange("sensor.radius", agent.sensor.radius, 0, kMaxCoordinate),
                     CheckData(agent.data), CheckIntent(agent.id, agent.intent)});
#undef THRONG_CHECK
}

absl::Status Validate(AgentId id, const AgentUpdate& update) {
  Agent updated{.id = id, .radius = 1};
  update.ApplyTo(updated);
  return Validate(updated);
}

absl::Status Validate(const Pursue& pursue) {
  if ((pursue.agent == 0) == (pursue.obstacle == 0))
    return absl::InvalidArgumentError("pursue needs either an agent or an obstacle");
  if (pursue.leash_anchor && !pursue.leash)
    return absl::InvalidArgumentError("pursue.leash_anchor is set, but pursue.leash is not");
  if (const absl::Status status =
          pursue.afterwards ? CheckDestination(*pursue.afterwards) : absl::OkStatus();
      !status.ok()) {
    return absl::InvalidArgumentError(absl::StrFormat("pursue.afterwards: %s", status.message()));
  }
  return internal::FirstError(
      {internal::CheckSpeed("pursue.speed", pursue.speed),
       CheckRange("pursue.range", pursue.range, 0, kMaxCoordinate),
       CheckRange("pursue.leash", pursue.leash.value_or(0), 0, kMaxCoordinate),
       ValidatePosition("pursue.leash_anchor", pursue.leash_anchor.value_or(Vec2{}))});
}

absl::Status Validate(const Facing& facing) {
  if (facing.agent != 0 && facing.direction != Vec2{})
    return absl::InvalidArgumentError("a facing has either an agent or a direction, not both");
  return ValidatePosition("direction", facing.direction);
}

absl::Status Validate(const Displacement& displacement) {
  return internal::FirstError({ValidatePosition("offset", displacement.offset),
                               CheckRange("seconds", displacement.seconds, 0, kMaxSeconds)});
}

}  // namespace throng
