#pragma once

#include <deque>
#include <optional>

#include "nav/portal_search.h"
#include "nav/route.h"

namespace throng::internal {

// An agent this many radii from its goal has reached it as well as a wall allows.
inline constexpr float kAsGoodAsThere = 1.5F;

// Whether the straight line is clear, and no area or link could make another way cheaper.
bool IsStraightWayBest(const Map& map, Terrain& terrain, Place from, Place to);

// Plans routes to one goal for one type of agent. They share their searches.
class Planner {
 public:
  // `speed` turns a link's seconds into a cost. Once its work has passed `max_work`, its routes end
  // short of the goal.
  Planner(const NavGraph& graph, AgentType type, float speed, Place goal, Work max_work);

  Route PlanFrom(Place place);

  Work work() const { return terrain_.work; }
  bool ran_out() const { return terrain_.work >= max_work_; }

 private:
  // The goal, or a place that stands in for it, and the search from there.
  struct End {
    explicit End(const Footprint& place, Vec2 from = {}) : at(place), approach(from) {}

    Footprint at;
    Vec2 approach;  // For the side of a building: the direction in which the agents are.
    std::optional<PortalSearch> search;
  };

  // Null if the agent fits nowhere near the goal.
  End* EndFor(const Footprint& start);
  bool TryToReach(End& end, const Footprint& start, Route& route);
  void Trace(const PortalSearch& search, std::vector<Waypoint>& waypoints);
  void AppendStretch(std::span<const PathNode> path, std::vector<Waypoint>& waypoints);
  Footprint Fitted(const Footprint& at);

  const NavGraph& graph_;
  Terrain terrain_;
  const float speed_;
  const Place asked_;
  const Footprint goal_;
  const Work max_work_;
  bool goal_is_free_;
  std::deque<End> ends_;
  std::deque<End> substitutes_;  // For those who are cut off.
  std::vector<PathNode> path_;
};

}  // namespace throng::internal
