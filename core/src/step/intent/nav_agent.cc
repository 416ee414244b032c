// Corridor following with lanes. A group that aimed at each corner would file past it. So a corner
// is a gate that reaches outward as far as the group is wide or the gap allows, and each agent
// keeps its lane through every gate.

#include "step/intent/nav_agent.h"

#include "step/intent/group_offsets.h"

namespace throng::internal {
namespace {

// In one tick. It bounds the lines of sight that an agent tests.
constexpr int kMostCornersSkipped = 8;
// How often an agent halves the offset of a lane that it cannot see, before it aims at the corner.
constexpr int kLaneTries = 3;

bool InWorld(Vec2 point) {
  return std::max(std::abs(point.x), std::abs(point.y)) <= kMaxCoordinate;
}

}  // namespace

NavAgent::NavAgent(const NavContext& nav, Row row)
    : goal(nav.agents.goals[row]),
      progress(nav.agents.progresses[row]),
      corridor(nav.corridors[nav.agents.motions[row].slot]),
      terrain(*nav.planner.map, TypeOf(nav.agents, row)),
      size_class(nav.cache.ClassOf(TypeOf(nav.agents, row))),
      inputs_(&nav.inputs),
      row_(row),
      body_(nav.agents.bodies[row]) {}

Vec2 NavAgent::LegEnd() const {
  return inputs_->intents.TargetOf(progress.order, goal.state.leg());
}

Vec2 NavAgent::LegAnchor() const {
  const std::span<const Vec2> route = inputs_->intents.RouteOf(progress.order);
  return route[goal.state.leg() % route.size()];
}

float NavAgent::PackRadius() const {
  const float crowd = inputs_->stats.CrowdRadiusAt(inputs_->intents.RouteOf(progress.order).back());
  return IsLargeGroup(crowd, radius()) ? kLoosePack * crowd : 0;
}

void NavAgent::SetTarget(Vec2 target) {
  if (target == goal.target) return;
  goal.target = target;
  goal.state.Apply(transition::kRestart);
  progress = {.order = progress.order};
}

void NavAgent::DropPath(Vec2 target) {
  goal.state.Apply(transition::kDropPath);
  SetTarget(target);
}

void NavAgent::GoStraight() {
  goal.state.Apply(transition::kHeadForEnd);
  Vec2 place = corridor.group_offset;
  if (place == Vec2{} || Is(Fact::kOnWaypointLeg, Reach::kUnreachable, Fact::kArrivalReported) ||
      LegEnd() != LegAnchor())
    return SetTarget(corridor.end);
  // It closes in as a group without a route does, from its place in the group's shape.
  const Vec2 heading = Normalized(corridor.end - position());
  if ((corridor.flags & Corridor::kOffsetTurns) != 0)
    place = heading * place.x + Left(heading) * place.y;
  place = corridor.end + place;
  corridor.group_offset = {};
  const bool usable = InWorld(place) && Sees(place) && terrain.IsClear(place, corridor.end);
  SetTarget(usable ? place : corridor.end);
  if (usable) goal.state.Apply(transition::kKeepGroupOffset);
}

float NavAgent::LaneOffset(const Corner& corner, Vec2 forward) const {
  const float pack = PackRadius();
  if (pack == 0) return 0;
  const float to_the_left = (corridor.flags & Corridor::kOffsetTurns) != 0
                                ? corridor.group_offset.y
                                : Cross(forward, corridor.group_offset);
  const float outward = Cross(forward, corner.outward) > 0 ? to_the_left : -to_the_left;
  return std::clamp(0.5F + outward / (2 * pack), 0.0F, 1.0F) * std::min(corner.room, 2 * pack);
}

bool NavAgent::CanSkip(const Corner& corner, Vec2 beyond) {
  const Vec2 heading = Normalized(beyond - position());
  const Vec2 to_corner = corner.position - position();
  const float lane = LaneOffset(corner, heading) * std::abs(Cross(heading, corner.outward));
  return (Dot(heading, to_corner) <= 0 || std::abs(Cross(heading, to_corner)) >= lane) &&
         Sees(beyond);
}

Vec2 NavAgent::LaneBeside(const Corner& corner) {
  float offset = LaneOffset(corner, corridor.forward);
  if (offset == 0) return corner.position;
  for (int tries = 0; tries < kLaneTries; ++tries, offset /= 2) {
    const Vec2 lane = corner.position + corner.outward * offset;
    if (InWorld(lane) && Sees(lane)) return lane;
  }
  return corner.position;
}

void NavAgent::GoRound(const ReverseSearch& search, uint32_t corner) {
  const CornerGraph& graph = search.graph();
  uint32_t next = search.NextAfter(corner);
  for (int i = 0; i < kMostCornersSkipped && next != ReverseSearch::kGoal &&
                  CanSkip(graph[corner], graph[next].position);
       ++i) {
    next = search.NextAfter(corner = next);
  }
  if (next == ReverseSearch::kGoal && CanSkip(graph[corner], corridor.end)) return GoStraight();
  const Corner& bend = graph[corner];
  const bool same = Is(Aim::kCorner) && corridor.corner == bend.position && Sees(goal.target);
  // By the route itself where that is known, since from an outer lane a bend can look like none.
  const bool going_on =
      Is(Aim::kCorner) && !Is(PathStatus::kAwaitingPath) && corridor.next == bend.position;
  const Vec2 in = Normalized(bend.position - (going_on ? corridor.corner : position()));
  corridor.corner = bend.position;
  corridor.next = next != ReverseSearch::kGoal ? graph[next].position : corridor.anchor;
  corridor.length_left = search.DistanceFrom(corner);

  const Vec2 out = Normalized(corridor.next - bend.position);
  if ((corridor.flags & Corridor::kOffsetTurns) == 0)
    corridor.group_offset = {Dot(in, corridor.group_offset), Cross(in, corridor.group_offset)};
  const Vec2 across = Left(bend.outward);
  const bool rounding = Dot(out - in, bend.outward) < 0 && Dot(in, across) * Dot(out, across) > 0;
  corridor.forward = !rounding ? in : Dot(out, across) > 0 ? across : -across;
  corridor.flags = (corridor.flags & Corridor::kOwnSearch) | Corridor::kOffsetTurns |
                   (rounding ? Corridor::kRounding : 0) |
                   (next == ReverseSearch::kGoal ? Corridor::kLastCorner : 0);
  goal.state.Apply(transition::kHeadForCorner);
  if (!same) SetTarget(rounding ? LaneBeside(bend) : bend.position);
}

void WriteBack(const NavContext& nav, std::span<const NavUpdate> updates) {
  if (updates.empty()) return;
  AgentTable& agents = nav.agents;
  Goal* goals = agents.goals.Edit();
  Progress* progresses = agents.progresses.Edit();
  Corridor* corridors = nav.corridors.Edit();
  for (const NavUpdate& update : updates) {
    goals[update.row] = update.goal;
    progresses[update.row] = update.progress;
    corridors[agents.motions[update.row].slot] = update.corridor;
  }
}

}  // namespace throng::internal
