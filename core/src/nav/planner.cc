// A route is found in three steps: a search of the navigation graph chooses the way, string pulling
// makes it taut, and corner rounding moves it off the walls by the agent's radius.

#include "nav/planner.h"

#include <algorithm>

#include "nav/corner_rounding.h"
#include "nav/places.h"

namespace throng::internal {
namespace {

// For finding where an agent fits. It is enough for the middle of a real map's largest rock.
constexpr Work kWorkToFit = 100'000;

// Agents whose directions from a building agree to this cosine go to one place at its wall.
constexpr float kSameSide = 0.5F;

constexpr int kMostRivals = 3;

float LengthOf(Place start, std::span<const Waypoint> waypoints, Place end) {
  float length = 0;
  for (const Waypoint& waypoint : waypoints)
    length += Length(std::exchange(start, waypoint.place).position - waypoint.place.position);
  return length + Length(end.position - start.position);
}

}  // namespace

bool IsStraightWayBest(const Map& map, Terrain& terrain, Place from, Place to) {
  if (!terrain.IsClear(from, to)) return false;
  if (!map.areas->any_cost() && map.links->by_id().empty()) return true;
  // A cheaper way would have to start within this.
  const float length = Length(to.position - from.position);
  const Box near = Box{from.position, from.position}.Grown(length);
  const Box line = BoxAround(from.position, to.position);
  const uint32_t layer = terrain.type().layer;
  bool best = true;
  map.links->ForEachEndIn(near, layer, [&](const Link&, bool) {
    best = false;
    ++terrain.work;
  });
  map.areas->ForEachIn(near, layer, [&](const Area& area) {
    best &= area.cost == 1 || (area.cost > 1 && !BoundsOf(area).Overlaps(line));
    ++terrain.work;
  });
  return best;
}

Planner::Planner(const NavGraph& graph, AgentType type, float speed, Place goal, Work max_work)
    : graph_(graph),
      terrain_(*graph.map().obstacles, type),
      speed_(speed),
      asked_(goal),
      goal_(FootprintOf(terrain_.obstacles(), goal)),
      max_work_(max_work) {
  terrain_.set_z(goal_.z);
  const Vec2 point = goal_.position.Rounded();
  goal_is_free_ = terrain_.Fits(point) && !terrain_.IsInsideSolid(point);
}

Planner::End* Planner::EndFor(const Footprint& start) {
  if (goal_is_free_) return ends_.empty() ? &ends_.emplace_back(goal_) : &ends_.front();
  const Vec2 approach = (start.position - goal_.position).Unit().Rounded();
  for (End& end : ends_) {
    if (Dot(end.approach, approach) >= kSameSide) return &end;
  }
  const std::optional<Footprint> outside = PlaceOutside(
      terrain_, goal_, start.position.Rounded(), std::min(terrain_.work + kWorkToFit, max_work_));
  return outside ? &ends_.emplace_back(*outside, approach) : nullptr;
}

Route Planner::PlanFrom(Place place) {
  const Footprint start = FootprintOf(terrain_.obstacles(), place);
  Route route{.end = PlaceOf(goal_)};
  if (graph_.too_large()) return route;
  End* end = EndFor(start);
  const auto reaches = [&](End& other) { return TryToReach(other, start, route); };
  if ((end == nullptr || !reaches(*end)) && std::ranges::none_of(substitutes_, reaches)) {
    constexpr size_t kMostSubstitutes = 4;
    if (substitutes_.size() == kMostSubstitutes) substitutes_.pop_front();
    const Footprint nearest = NearestReachablePlace(graph_, terrain_, start, goal_, max_work_);
    if (!reaches(substitutes_.emplace_back(nearest))) route.end = PlaceOf(start);
  }
  const float near = kAsGoodAsThere * terrain_.type().radius;
  route.reached = Length(route.end.position - asked_.position) <= near &&
                  std::abs(route.end.z - goal_.z) < terrain_.obstacles().reach();

  Vec2 next = route.end.position;
  float length = 0;
  for (auto waypoint = route.waypoints.rbegin(); waypoint != route.waypoints.rend(); ++waypoint) {
    length += Length(std::exchange(next, waypoint->place.position) - waypoint->place.position);
    waypoint->length_left = length;
  }
  return route;
}

bool Planner::TryToReach(End& end, const Footprint& start, Route& route) {
  const Map& map = graph_.map();
  const Place from = PlaceOf(start);
  route.end = PlaceOf(end.at);
  if (IsStraightWayBest(map, terrain_, from, route.end)) return true;
  if (!end.search)
    end.search.emplace(graph_, terrain_, speed_, end.at, PortalSearch::Direction::kToOrigin,
                       max_work_);
  const float cost = end.search->Reach(start);
  const bool may_go_straight = map.areas->any_cost() || !map.links->by_id().empty();
  if (may_go_straight && terrain_.IsClear(from, route.end) &&
      CostOfLine(map, terrain_.type().layer, from, route.end) <= cost) {
    return true;
  }
  if (cost == Tile::kNoWay) return false;

  Trace(*end.search, route.waypoints);
  // With areas or links, the shorter way need not be the cheaper.
  for (int rivals = 0; rivals < kMostRivals && !may_go_straight && end.search->TakeRival();
       ++rivals) {
    std::vector<Waypoint> rival;
    Trace(*end.search, rival);
    if (LengthOf(from, rival, route.end) < LengthOf(from, route.waypoints, route.end))
      route.waypoints = std::move(rival);
  }
  return true;
}

void Planner::Trace(const PortalSearch& search, std::vector<Waypoint>& waypoints) {
  search.Trace(path_);
  terrain_.work += path_.size();
  for (auto first = path_.begin();;) {
    const auto link =
        std::find_if(first, path_.end(), [](auto& node) { return node.link != nullptr; });
    if (link != path_.end()) link->at = Fitted(link->at);
    AppendStretch({first, link != path_.end() ? link + 1 : link}, waypoints);
    if (link == path_.end()) return;
    first = link + 1;
    first->at = Fitted(first->at);
    waypoints.push_back({.place = PlaceOf(link->at), .link = link->link->id});
    // Where one link leads straight to the next, a waypoint serves both.
    if (first->link == nullptr) waypoints.push_back({PlaceOf(first->at)});
  }
}

Footprint Planner::Fitted(const Footprint& at) {
  return FreePlaceNear(terrain_, PlaceOf(at), terrain_.work + kWorkToFit).value_or(at);
}

void Planner::AppendStretch(std::span<const PathNode> path, std::vector<Waypoint>& waypoints) {
  if (path.size() < 2) return;
  std::vector<Pivot> taut = PullTaut(graph_, path, terrain_.work);
  for (auto first = taut.begin(); first + 1 != taut.end();) {
    const auto last = std::find_if(first + 1, taut.end(),
                                   [](const Pivot& pivot) { return pivot.corner == nullptr; });
    const bool is_end = last + 1 == taut.end();
    if (!is_end) last->at = Fitted(last->at);
    RoundCorners(graph_, {first, last + 1}, terrain_, waypoints);
    if (!is_end) waypoints.push_back({PlaceOf(last->at)});
    first = last;
  }
}

}  // namespace throng::internal
