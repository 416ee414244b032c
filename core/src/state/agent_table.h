#pragma once

#include <compare>
#include <cstdint>

#include "state/column.h"
#include "state/orders.h"
#include "throng/agent.h"
#include "throng/contact.h"

namespace throng::internal {

// Where an agent is in the table. It changes at every sort.
using Row = uint32_t;

// A small number that stays with an active agent and fits a vector lane. Slots depend on the order
// of spawns, so they are only ever compared for equality, and never show outside the core.
using Slot = uint32_t;
inline constexpr Slot kNoSlot = 0xFFFFFFFF;

// An agent is eight or ten records of 16 bytes. One load fetches a record of a neighbour, a
// transpose turns several into vectors, and the sort moves each with one instruction.

// The sort key.
struct Place {
  uint64_t cell;  // See GridLayout.
  AgentId id;

  friend auto operator<=>(const Place&, const Place&) = default;
};

struct Body {
  Vec2 position;
  float radius;
  float mass;
};

struct Motion {
  static constexpr uint32_t kImmediate = 1 << 0;
  static constexpr uint32_t kDirect = 1 << 1;
  static constexpr uint32_t kStable = 1 << 2;
  static constexpr uint32_t kAssertive = kDirect | kStable;
  // It got here without travelling, so it may be inside a solid.
  static constexpr uint32_t kPlaced = 1 << 3;
  // Despawned or deactivated; the next sort drops the row.
  static constexpr uint32_t kGone = 1 << 4;
  // The last step changed something about it. See Sleep.
  static constexpr uint32_t kStirred = 1 << 5;
  // It is trapped in a solid, and the last step had no budget left to find it a way out.
  static constexpr uint32_t kAwaitingEviction = 1 << 6;
  static constexpr int kPriorityShift = 16;

  Vec2 velocity;
  Slot slot;
  uint32_t traits;  // The flags above, and the signed priority in the high half.
};

struct Drive {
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

struct Touch {
  // `tally` holds three counts of a byte each, and two facts about the Hold.
  static constexpr int kAgentsShift = 0;
  static constexpr int kBlockingShift = 8;
  static constexpr int kObstaclesShift = 16;
  static constexpr uint32_t kHoldBlocks = 1 << 24;
  static constexpr uint32_t kHoldIsDominant = 1 << 25;

  Vec2 combined_normal;
  float forward_penetration = 0;
  uint32_t tally = 0;
};

// The primary constraint.
struct Hold {
  Vec2 normal;
  float allowed_normal_speed = 0;
  Slot partner = kNoSlot;
};

struct Trail {
  Vec2 moved_position;
  // The side on which it is passing an obstacle (positive is left), and as the magnitude, for how
  // many more seconds it keeps to that side.
  float wall_side = 0;
  uint32_t partners = 0;  // Where its list starts in World::partners.
};

// The records that hold what a caller has said about an agent. They are all that is kept of an
// inactive one.
struct Inputs {
  // These two leave out the intent, which is the OrderBook's to read and write.
  void Set(const Agent& agent);
  Agent Get(bool active) const;

  AgentId id = 0;
  Body body{};
  Motion motion{};
  Drive drive{};
  Filter filter{};
  Goal goal;
  Progress progress;
};

// The active agents, sorted by Place.
struct AgentTable {
  Column<Place> places;
  Column<Body> bodies;
  Column<Motion> motions;
  Column<Drive> drives;
  Column<Filter> filters;
  Column<Touch> touches;
  Column<Hold> holds;
  Column<Trail> trails;

  // Empty until some agent has had an intent.
  Column<Goal> goals;
  Column<Progress> progresses;

  // Empty unless the last step kept them. Rows past its end have none.
  Column<Diagnostics> diagnostics;

  size_t size() const { return places.size(); }

  bool has_goals() const { return !goals.empty(); }

  Inputs Read(Row row) const;

  // Adds a row at the end, out of order.
  void Append(const Inputs& inputs);

  // Copies no shared column that would stay the same.
  void Write(Row row, const Inputs& inputs);

 private:
  void AddGoals(size_t rows);
};

// True if either asks for contact events with the other.
constexpr bool WantEvents(const Filter& a, const Filter& b) {
  return ((a.contact_event_mask & b.layer) | (b.contact_event_mask & a.layer)) != 0;
}

// True if each one's mask has a bit of the other's layer.
constexpr bool Collide(uint32_t layer_a, uint32_t mask_a, uint32_t layer_b, uint32_t mask_b) {
  return (mask_a & layer_b) != 0 && (mask_b & layer_a) != 0;
}

}  // namespace throng::internal
