#pragma once

#include <array>
#include <span>
#include <vector>

#include "step/intent/nav_agent.h"

namespace throng::internal {

// One agent's request for a path.
struct Request {
  // What it costs besides its tests and searches.
  static constexpr Work kLeastWork = 12;

  Request(const NavContext& nav, Row row);

  // Serves it, if it needs no search.
  void TryStraight();
  // Gives it a route, whose waypoints end at `stop` among those of its group.
  void Accept(std::span<const Waypoint> waypoints, uint32_t stop, Place end, bool is_partial);
  // Leaves it at rest.
  void KeepPath();

  const Map* map;
  NavAgent agent;
  NavAgent::Leg leg;
  uint32_t tick;
  std::array<uint32_t, 7> group{};  // Requests that agree in this can share a search.
  uint64_t curve_position = 0;      // Near agents are near in this order.
  bool done = false;
  bool reports_unreachable = false;
};

// Agents of about one size that go to one place.
struct Group {
  const NavGraph* graph;
  std::span<Request*> waiting;

  // What PlanFor leaves.
  std::vector<Waypoint> waypoints;
  Work work = 0;
};

// A search cannot be carried into the next tick, so it may go beyond the budget by this much.
inline constexpr Work kMostOvertime = 4'000'000;

// What one group may spend, in steps of work.
struct Allowance {
  Work budget;    // It begins no search beyond this,
  Work overtime;  // and a search stops at this much more.
  // Whether such a search ends as near as it has got. If not, its request goes on waiting.
  bool is_final;
};

// Serves the group's requests in order. They share one search, and those who stand together share a
// route.
void PlanFor(const NavContext& nav, Group& group, const Allowance& allowance);

}  // namespace throng::internal
