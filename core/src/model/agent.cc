#include "throng/agent.h"

#include <cmath>

#include "absl/strings/str_format.h"
#include "model/checks.h"

namespace throng {

using internal::CheckAtMost;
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
  for (const Vec2 point : destination.waypoints)
    status.Update(ValidatePosition("one of destination.waypoints", point));
  return status;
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
  const auto* member = std::get_if<InFlock>(&intent);
  if (member != nullptr && member->flock == 0)
    return absl::InvalidArgumentError("flock is 0, but must be 1 or more");
  return absl::OkStatus();
}

}  // namespace

void AgentUpdate::ApplyTo(Agent& agent) const {
  const auto take = [](auto& field, const auto& change) {
    if (change) field = *change;
  };
  take(agent.radius, radius);
  take(agent.velocity, velocity);
  if (desired_velocity || intent) {
    agent.desired_velocity = desired_velocity.value_or(Vec2{});
    agent.intent = intent.value_or(Intent{});
  }
  take(agent.mass, mass);
  take(agent.avoidance_priority, avoidance_priority);
  take(agent.avoidance_weight, avoidance_weight);
  take(agent.correction_velocity_weight, correction_velocity_weight);
  take(agent.maximum_correction_speed, maximum_correction_speed);
  take(agent.layer, layer);
  take(agent.collision_mask, collision_mask);
  take(agent.contact_event_mask, contact_event_mask);
  take(agent.active, active);
  take(agent.immediate_velocity, immediate_velocity);
  take(agent.direct_control, direct_control);
  take(agent.stable_contact_resolution, stable_contact_resolution);
}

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
  if (agent.avoidance_priority < kMinPriority || agent.avoidance_priority > kMaxPriority) {
    return absl::InvalidArgumentError(
        absl::StrFormat("avoidance_priority is %d, but must be from %d to %d",
                        agent.avoidance_priority, kMinPriority, kMaxPriority));
  }
  return internal::FirstError({
      internal::CheckId(agent.id),
      ValidatePosition("position", agent.position),
      CheckRange("radius", agent.radius, kMinRadius, kMaxRadius),
      ValidateVelocity("velocity", agent.velocity),
      ValidateVelocity("desired_velocity", agent.desired_velocity),
      CheckIntent(agent.id, agent.intent),
      CheckAtMost("mass", agent.mass, kMaxMass),
      CheckAtMost("avoidance_weight", agent.avoidance_weight, kMaxWeight),
      CheckAtMost("correction_velocity_weight", agent.correction_velocity_weight, kMaxWeight),
      CheckAtMost("maximum_correction_speed", agent.maximum_correction_speed, kMaxSpeed),
  });
}

absl::Status Validate(AgentId id, const AgentUpdate& update) {
  Agent updated{.id = id, .radius = 1};
  update.ApplyTo(updated);
  return Validate(updated);
}

}  // namespace throng
