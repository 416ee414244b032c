#include "throng/agent.h"

#include <cmath>

#include "absl/strings/str_format.h"
#include "model/checks.h"

namespace throng {

using internal::CheckAtMost;
using internal::CheckRange;

void AgentUpdate::ApplyTo(Agent& agent) const {
  const auto take = [](auto& field, const auto& change) {
    if (change) field = *change;
  };
  take(agent.radius, radius);
  take(agent.velocity, velocity);
  take(agent.desired_velocity, desired_velocity);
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
      CheckAtMost("mass", agent.mass, kMaxMass),
      CheckAtMost("avoidance_weight", agent.avoidance_weight, kMaxWeight),
      CheckAtMost("correction_velocity_weight", agent.correction_velocity_weight, kMaxWeight),
      CheckAtMost("maximum_correction_speed", agent.maximum_correction_speed, kMaxSpeed),
  });
}

absl::Status Validate(const AgentUpdate& update) {
  Agent updated{.id = 1, .radius = 1};
  update.ApplyTo(updated);
  return Validate(updated);
}

}  // namespace throng
