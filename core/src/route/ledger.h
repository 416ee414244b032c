#pragma once

#include <memory>

#include "route/terrain.h"
#include "state/column.h"
#include "throng/intent.h"

namespace throng::internal {

// What a navigating agent knows of its route, besides its Goal.
struct Course {
  static constexpr uint32_t kFramed = 1 << 0;      // `place` is in the frame of its travel.
  static constexpr uint32_t kOwnField = 1 << 1;    // It has left its formation's.
  static constexpr uint32_t kLastCorner = 1 << 2;  // `next` is the anchor.
  static constexpr uint32_t kRounding = 1 << 3;    // The route bends round `corner`.

  Vec2 end;        // Of this leg, or the nearest that it can get to that.
  Vec2 anchor;     // The goal of the field that it follows.
  Vec2 corner;     // Goal::target is this, or beside it.
  Vec2 next;       // The corner after that.
  Vec2 forward;    // It has passed the corner once it is beyond it in this direction.
  Vec2 place;      // From the middle of its army: ahead, and to the left.
  float left = 0;  // The length of the route after the corner, or at rest, after the agent.
  uint32_t flags = 0;
};

// How far route building has got. Graphs and fields follow from this, so a state need not hold
// them, and a restored simulation makes the same ones again.
struct RouteLedger {
  struct Graph {
    Berth berth;
    uint64_t last_used;
    uint32_t to_shape;  // How many of `backlogs` are its own, in this order.
    uint32_t to_link;
    bool indexed;
    bool ready;
  };

  struct Field {
    Berth berth;
    Vec2 goal;
    Vec2 focus;
    uint32_t settled;
    uint64_t last_used;
  };

  // The obstacles that routes go by, which may be a few ticks old. Null while nobody navigates.
  std::shared_ptr<const ObstacleSet> map;
  // Agents get their routes in rounds, by id. This is the next, or 0 between rounds.
  AgentId turn = 0;
  Column<Graph> graphs;
  Column<uint32_t> backlogs;
  Column<Field> fields;
};

}  // namespace throng::internal
