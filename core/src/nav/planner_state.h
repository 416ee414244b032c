#pragma once

#include <memory>

#include "base/column.h"
#include "nav/terrain.h"
#include "throng/intent.h"

namespace throng::internal {

// What a navigating agent knows of its path, besides its Goal: the next two corners and the end.
struct Corridor {
  static constexpr uint32_t kOffsetTurns = 1 << 0;  // `group_offset` is in the frame of its travel.
  static constexpr uint32_t kOwnSearch = 1 << 1;    // It no longer shares its formation's search.
  static constexpr uint32_t kLastCorner = 1 << 2;   // `next` is the anchor.
  static constexpr uint32_t kRounding = 1 << 3;     // The path bends round `corner`.

  Vec2 end;               // Of this leg, or the nearest that it can get to that.
  Vec2 anchor;            // The goal of the reverse search that it follows.
  Vec2 corner;            // Goal::target is this, or beside it.
  Vec2 next;              // The corner after that.
  Vec2 forward;           // It has passed the corner once it is beyond it in this direction.
  Vec2 group_offset;      // From the middle of its group: ahead, and to the left.
  float length_left = 0;  // Of the path after the corner, or at rest, after the agent.
  uint32_t flags = 0;
};

// How far path planning has got. Graphs and searches follow from this, so a state need not hold
// them, and a restored simulation makes the same ones again.
struct PlannerState {
  struct Graph {
    AgentType type;
    uint64_t last_used;
    uint32_t to_shape;  // How many of `backlogs` are its own, in this order.
    uint32_t to_link;
    bool indexed;
    bool ready;
  };

  struct Search {
    AgentType type;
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
  Column<Search> searches;
};

}  // namespace throng::internal
