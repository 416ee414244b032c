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
#define THRONG_APPLY(name, ...) \
  if (name) agent.name = *(name);
  THRONG_AGENT_FIELDS(THRONG_APPLY)
#undef THRONG_APPLY
  if (desired_velocity || intent) {
    agent.desired_velocity = desired_velocity.value_or(Vec2{});
    agent.intent = intent.value_or(Intent{});
  }
}

Agent internal::Clamped(Agent agent) {
#define THRONG_CLAMP(name, rule, ...) agent.name = (rule).Clamp(agent.name);
  THRONG_AGENT_FIELDS(THRONG_CLAMP)
#undef THRONG_CLAMP
  return agent;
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
  using namespace internal;
#define THRONG_CHECK(name, rule, ...) (rule).Check(#name, agent.name),
  return FirstError({CheckId(agent.id), ValidatePosition("position", agent.position),
                     THRONG_AGENT_FIELDS(THRONG_CHECK)  //
                     ValidateVelocity("desired_velocity", agent.desired_velocity),
                     CheckIntent(agent.id, agent.intent)});
#undef THRONG_CHECK
}

absl::Status Validate(AgentId id, const AgentUpdate& update) {
  Agent updated{.id = id, .radius = 1};
  update.ApplyTo(updated);
  return Validate(updated);
}

}  // namespace throng
