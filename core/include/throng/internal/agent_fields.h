#pragma once

// The table of an agent's plain fields. Updates, validation, clamping, storage, snapshots and the
// server's translation to and from Protobuf are all expanded from it. Each row is
//
//   FIELD(name, rule, storage, effects)
//
//   name     is the same in Agent, AgentUpdate, the Agent message and snapshots.
//   rule     says which values are allowed: see model/field_rules.h.
//   storage  is where AgentInputs keeps the value: see agents/records.h.
//   effects  are what else a change calls for: see world/editor.cc.
//
// The id, position, desired velocity, intent, sensor and data have rules of their own, and no row.

// clang-format off
#define THRONG_AGENT_FIELDS(FIELD)                                                                 \
  FIELD(radius, Between(kMinRadius, kMaxRadius), body.radius, kReplan | kResort)                   \
  FIELD(velocity, WithinMaxSpeed(), motion.velocity, kNoEffect)                                    \
  FIELD(mass, ClampedBelow(kMinMass, kMaxMass), body.mass, kNoEffect)                              \
  FIELD(avoidance_priority, Between(kMinPriority, kMaxPriority),                                   \
        SignedBits(motion.traits, Motion::kPriorityShift), kNoEffect)                              \
  FIELD(avoidance_weight, ClampedBelow(0, kMaxWeight), steering.avoidance_weight, kNoEffect)       \
  FIELD(correction_velocity_weight, ClampedBelow(0, kMaxWeight),                                   \
        steering.correction_velocity_weight, kNoEffect)                                            \
  FIELD(maximum_correction_speed, ClampedBelow(0, kMaxSpeed), filter.maximum_correction_speed,     \
        kNoEffect)                                                                                 \
  FIELD(layer, AnyValue(), filter.layer, kReplan | kCheckSolids)                                   \
  FIELD(collision_mask, AnyValue(), filter.collision_mask, kReplan | kCheckSolids)                 \
  FIELD(contact_event_mask, AnyValue(), filter.contact_event_mask, kNoEffect)                      \
  FIELD(active, AnyValue(), active, kReplan)                                                       \
  FIELD(immediate_velocity, AnyValue(), Flag(motion.traits, Motion::kImmediate), kNoEffect)        \
  FIELD(direct_control, AnyValue(), Flag(motion.traits, Motion::kDirect), kResort)                 \
  FIELD(stable_contact_resolution, AnyValue(), Flag(motion.traits, Motion::kStable), kResort)      \
  FIELD(z, Between(-kMaxCoordinate, kMaxCoordinate), footing.z,                                    \
        kReplan | kCheckSolids | kFindFloor)                                                       \
  FIELD(team, Between(0U, kMaxTeam), tag.team, kNoEffect)                                          \
  FIELD(hold, AnyValue(), Flag(tag.flags, Tag::kHolds), kReplan)                                   \
  FIELD(speed_scale, Between(0.0F, kMaxSpeedScale), locomotion.speed_scale, kNoEffect)                  \
  FIELD(heading, AnyAngle(), NanIfEmpty(locomotion.heading), kNoEffect)                                 \
  FIELD(turn_rate, AboveZero(), locomotion.turn_rate, kNoEffect)                                        \
  FIELD(max_acceleration, AboveZero(), locomotion.max_acceleration, kNoEffect)                          \
  FIELD(kind, AnyValue(), tag.kind, kNoEffect)                                                     \
  FIELD(hidden_from, AnyValue(), privilege.hidden_from, kNoEffect)                                 \
  FIELD(sight_radius, Between(0.0F, kMaxCoordinate), privilege.sight_radius, kNoEffect)            \
  FIELD(max_speed, AboveZero(), privilege.max_speed, kNoEffect)
// clang-format on
