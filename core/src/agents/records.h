#pragma once

// The records that make up an agent, and the one list of the columns that hold them. Most are 16
// bytes: one load then fetches a neighbour's, a transpose turns several into vectors, and the sort
// moves each with one instruction.

#include <cmath>
#include <compare>
#include <cstdint>
#include <limits>

#include "agents/order_state.h"
#include "throng/agent.h"
#include "throng/contact.h"

namespace throng::internal {

// Where an agent is in the table. It changes at every sort.
using Row = uint32_t;
// A row as its distance in bytes into a column of 16-byte records, which a load can use as it is.
using RecordOffset = uint32_t;
inline constexpr int kRecordShift = 4;

// A small number that stays with an active agent and fits a vector lane. Slots depend on the order
// of spawns, so they are only ever compared for equality, and never show outside the core.
using Slot = uint32_t;
inline constexpr Slot kNoSlot = 0xFFFFFFFF;

struct SortKey {
  uint64_t cell;  // See GridLayout.
  AgentId id;

  friend auto operator<=>(const SortKey&, const SortKey&) = default;
};

struct Body {
  Vec2 position;
  float radius;
  float mass;
};

// How hard an agent is to shove. It gives way entirely to an enemy of a higher stance, and to
// anyone of a higher even one.
enum class Stance : uint8_t {
  kMoving = 0,
  kJostled = 1,  // It wants to stand, but is not standing.
  kInRange = 2,  // It stands in range of what it pursues.
  kStanding = 3,
  kDisplaced = 4,
  kHolding = 6,
};

struct Motion {
  static constexpr uint32_t kImmediate = 1 << 0;
  static constexpr uint32_t kDirect = 1 << 1;
  static constexpr uint32_t kStable = 1 << 2;
  static constexpr uint32_t kPushesOthers = kDirect | kStable;
  // It got here without travelling, so it may be inside a solid.
  static constexpr uint32_t kPlaced = 1 << 3;
  // Despawned or deactivated; the next sort drops the row.
  static constexpr uint32_t kRemoved = 1 << 4;
  // The last step changed something about it. See Sleep.
  static constexpr uint32_t kChanged = 1 << 5;
  // It is trapped in a solid, and the last step had no budget left to find it a way out.
  static constexpr uint32_t kAwaitingEviction = 1 << 6;
  // Its team and its Stance, which a step copies here for the kernels if any agent has one.
  static constexpr int kTeamShift = 7;
  static constexpr uint32_t kTeam = kMaxTeam << kTeamShift;
  static constexpr int kStanceShift = 13;
  static constexpr uint32_t kStance = 7 << kStanceShift;
  static constexpr int kPriorityShift = 16;

  bool Has(uint32_t flags) const { return (traits & flags) != 0; }
  int32_t priority() const { return static_cast<int32_t>(traits) >> kPriorityShift; }
  uint32_t team() const { return (traits & kTeam) >> kTeamShift; }
  Stance stance() const { return static_cast<Stance>((traits & kStance) >> kStanceShift); }

  Vec2 velocity;
  Slot slot;
  uint32_t traits;  // The flags above, and the signed priority in the high half.
};

struct SteeringInput {
  Vec2 desired_velocity;
  float avoidance_weight;
  float correction_velocity_weight;
};

struct Filter {
  uint32_t layer;
  uint32_t collision_mask;
  uint32_t contact_event_mask;
  float maximum_correction_speed;
};

// Where an agent stands in the third dimension.
struct Footing {
  static constexpr float kOnLink = std::numeric_limits<float>::quiet_NaN();

  bool is_on_link() const { return std::isnan(level); }

  float z = 0;
  // Two things meet only if their levels are near. It is `z` in a world with ground and 0 in a flat
  // one. On a link it is not a number, and so is near nothing.
  float level = 0;
  uint32_t face = 0;  // Of the ground.
  float seconds_on_link = 0;
};

// What an agent is steering for at the moment.
struct Goal {
  bool Is(OrderStatePart auto... states) const { return state.Is(states...); }
  // Whether its entry in WorldState::corridors is in use.
  bool has_corridor() const { return Is(Fact::kNavigates) && !Is(Fact::kNewOrder); }
  bool IsInRange() const { return Is(Fact::kPursues) && Is(Fact::kArrivalReported); }

  Vec2 target;
  float speed = 0;
  OrderState state;
};

// How it is getting on towards that target.
struct Progress {
  static constexpr float kUnmeasured = 1e15F;

  uint32_t order = 0;  // In the IntentPool; for a flock member, the flock's id.
  // Its least recent distance to the target. At rest, the distance at which it rests.
  float nearest = kUnmeasured;
  float stalled_seconds = 0;  // Since `nearest` last improved.
  float queued_seconds = 0;   // Behind agents that rest at the same target, scaled by its patience.
};

// What an agent is to the game.
struct Tag {
  static constexpr uint32_t kHolds = 1 << 0;

  bool holds() const { return (flags & kHolds) != 0; }

  uint32_t team = 0;
  uint32_t flags = 0;
  uint32_t kind = 0;
  uint32_t data = 0;  // In the DataPool.
};

// What the game allows it, whatever its player sends.
struct Privilege {
  uint64_t hidden_from = 0;
  float sight_radius = 0;
  float max_speed = kNoLimit;
};

// How it may move.
struct Locomotion {
  bool has_heading() const { return !std::isnan(heading); }
  bool is_vehicle() const { return turn_rate != kNoLimit || max_acceleration != kNoLimit; }

  float heading = NAN;
  float turn_rate = kNoLimit;
  float max_acceleration = kNoLimit;
  float speed_scale = 1;
};

// A Facing.
struct LookTarget {
  bool is_set() const { return agent != 0 || !std::isnan(angle); }

  AgentId agent = 0;
  float angle = NAN;
  uint32_t while_moving = 0;
};

// What is left of a Displacement.
struct Knockback {
  Vec2 offset;
  float seconds = 0;
  uint32_t is_under_way = 0;
};

// What a pursuer needs of its order in every step, so that it need not look that up.
struct Quarry {
  AgentId id = 0;       // 0 for an obstacle.
  Slot slot = kNoSlot;  // Where that agent was last found.
  float range = 0;
};

// The place that a pursuer or a wanderer has chosen.
struct Station {
  // These are a pursuer's.
  static constexpr uint32_t kChosen = 1 << 0;  // The nearest place is taken, but this one is free.
  static constexpr uint32_t kWaits = 1 << 1;   // It has found none that it can get to.
  static constexpr uint32_t kSkirts = 1 << 2;  // It is going round some that it cannot shove.
  static constexpr uint32_t kClockwise = 1 << 3;  // That is how it goes round them and its target.
  static constexpr uint32_t kHasTerms = 1 << 4;   // Its order has Terms that a step must check.

  bool Has(uint32_t flag) const { return (flags & flag) != 0; }
  void Set(uint32_t flag, bool value) { flags = value ? flags | flag : flags & ~flag; }

  Vec2 place;
  float seconds = 0;  // Until it chooses again.
  uint32_t flags = 0;
};

// What it touched in the solver's last iteration.
struct ContactSummary {
  // `tally` holds three counts of a byte each, and two facts about the primary constraint: the one
  // contact that most limits its movement.
  static constexpr int kAgentsShift = 0;
  static constexpr int kBlockingShift = 8;
  static constexpr int kObstaclesShift = 16;
  static constexpr uint32_t kAgents = 0xFFU << kAgentsShift;
  static constexpr uint32_t kBlocking = 0xFFU << kBlockingShift;
  static constexpr uint32_t kObstacles = 0xFFU << kObstaclesShift;
  static constexpr uint32_t kConstraintBlocks = 1 << 24;
  static constexpr uint32_t kConstraintIsDominant = 1 << 25;

  float forward_penetration = 0;
  uint32_t tally = 0;
  Slot partner = kNoSlot;  // Of the primary constraint.
  uint32_t report = 0;     // Its index in the report columns.
};

// From what it touches, towards it.
struct ContactNormals {
  Vec2 combined;
  Vec2 primary;
};

// What a world must use to have a column. The columns of one feature exist all together, from when
// the first agent gets a record in one of them that is not the default.
enum class Feature : uint8_t {
  kAlways,
  kIntents,
  kLevels,
  kTags,
  kPrivileges,
  kLocomotion,
  kLookTargets,
  kKnockbacks,
  kStations,
  kSensors,
  kWalls,
  kContactEvents,
  kShownHeadings,
  kDiagnostics
};

// The columns, besides the sort key. Each row is COLUMN(record type, column, one element, feature).
// Sorting, appending, reading, writing, snapshots and validation all go by these lists.

// What callers have said. An inactive agent keeps these.
#define THRONG_INPUT_COLUMNS(COLUMN)                          \
  COLUMN(Body, bodies, body, kAlways)                         \
  COLUMN(Motion, motions, motion, kAlways)                    \
  COLUMN(SteeringInput, steering, steering, kAlways)          \
  COLUMN(Filter, filters, filter, kAlways)                    \
  COLUMN(Footing, footings, footing, kLevels)                 \
  COLUMN(Goal, goals, goal, kIntents)                         \
  COLUMN(Progress, progresses, progress, kIntents)            \
  COLUMN(Tag, tags, tag, kTags)                               \
  COLUMN(Privilege, privileges, privilege, kPrivileges)       \
  COLUMN(Locomotion, locomotions, locomotion, kLocomotion)    \
  COLUMN(LookTarget, look_targets, look_target, kLookTargets) \
  COLUMN(Knockback, knockbacks, knockback, kKnockbacks)       \
  COLUMN(Quarry, quarries, quarry, kStations)                 \
  COLUMN(Station, stations, station, kStations)               \
  COLUMN(Sensor, sensors, sensor, kSensors)

// What the last step left. Only an active agent has these.
#define THRONG_RESULT_COLUMNS(COLUMN)                                               \
  COLUMN(ContactSummary, contacts, contact, kAlways)                                \
  /* The sign is the side on which it is passing an obstacle, positive for left. */ \
  /* The magnitude is for how many more seconds it keeps to that side. */           \
  COLUMN(float, wall_sides, wall_side, kWalls)                                      \
  /* Where its list starts in AgentTable::partners. */                              \
  COLUMN(uint32_t, partner_lists, partner_list, kContactEvents)                     \
  /* Where its list starts in AgentTable::sensed. */                                \
  COLUMN(uint32_t, sensed_lists, sensed_list, kSensors)                             \
  /* For an agent without a Locomotion::heading. No step reads it. */               \
  COLUMN(float, shown_headings, shown_heading, kShownHeadings)                      \
  COLUMN(Diagnostics, diagnostics, diagnostics, kDiagnostics)

// More of that, which is for readers. The sort leaves these as the step wrote them, since it would
// cost more than all who read them, so they are not by row but by ContactSummary::report.
#define THRONG_REPORT_COLUMNS(COLUMN)                       \
  COLUMN(ContactNormals, contact_normals, normals, kAlways) \
  /* Along the primary constraint's normal. */              \
  COLUMN(float, allowed_speeds, allowed_speed, kAlways)     \
  /* After the move, and before overlap correction. */      \
  COLUMN(Vec2, moved_positions, moved_position, kAlways)

#define THRONG_AGENT_COLUMNS(COLUMN) THRONG_INPUT_COLUMNS(COLUMN) THRONG_RESULT_COLUMNS(COLUMN)

#define THRONG_DECLARE_RECORD(Record, column, one, feature) Record one{};

// One agent's element of each input column.
struct AgentInputs {
  // These two leave out the intent and the data, which are their pools' to read and write.
  void Set(const Agent& agent);
  Agent Get() const;

  AgentId id = 0;
  bool active = true;
  THRONG_INPUT_COLUMNS(THRONG_DECLARE_RECORD)
};

// One agent's element of each result column and report column.
struct AgentResults {
  THRONG_RESULT_COLUMNS(THRONG_DECLARE_RECORD)
  THRONG_REPORT_COLUMNS(THRONG_DECLARE_RECORD)
};

#undef THRONG_DECLARE_RECORD

// True if either asks for contact events with the other.
constexpr bool WantEvents(const Filter& a, const Filter& b) {
  return ((a.contact_event_mask & b.layer) | (b.contact_event_mask & a.layer)) != 0;
}

constexpr bool AreEnemies(uint32_t team, uint32_t other_team) {
  return team != other_team && team != 0 && other_team != 0;
}

// Whether an agent that is on the move must give way entirely to the other. Only in a step that has
// stances.
inline bool StandsFirm(const Motion& other, const Motion& against) {
  const auto stance = static_cast<uint32_t>(other.stance());
  return stance != 0 && (stance % 2 == 0 || AreEnemies(other.team(), against.team()));
}

// True if each one's mask has a bit of the other's layer.
constexpr bool Collide(uint32_t layer_a, uint32_t mask_a, uint32_t layer_b, uint32_t mask_b) {
  return (mask_a & layer_b) != 0 && (mask_b & layer_a) != 0;
}

}  // namespace throng::internal
