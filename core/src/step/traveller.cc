// An army that aimed at each corner would file past it. So a corner is a gate that reaches outward
// as far as the army is wide or the gap allows, and each agent keeps its lane through every gate.

#include "step/traveller.h"

namespace throng::internal {
namespace {

constexpr int kMostCornersSkipped = 8;

Berth BerthOf(const World& world, Row row) {
  return {world.agents.bodies[row].radius, world.agents.filters[row].layer,
          world.agents.filters[row].collision_mask};
}

bool InWorld(Vec2 point) {
  return std::max(std::abs(point.x), std::abs(point.y)) <= kMaxCoordinate;
}

}  // namespace

Traveller::Traveller(const Tick& tick, Row row)
    : goal(tick.world.agents.goals[row]),
      progress(tick.world.agents.progresses[row]),
      course(tick.world.courses[tick.world.agents.motions[row].slot]),
      terrain(*tick.world.routes.map, BerthOf(tick.world, row)),
      size_class(tick.atlas.ClassOf(BerthOf(tick.world, row))),
      tick_(&tick),
      row_(row),
      body_(tick.world.agents.bodies[row]) {}

Vec2 Traveller::LegEnd() const { return tick_->world.orders.TargetOf(progress.order, goal.leg()); }

Vec2 Traveller::LegAnchor() const {
  const std::span<const Vec2> route = tick_->world.orders.RouteOf(progress.order);
  return route[goal.leg() % route.size()];
}

float Traveller::PackRadius() const {
  const float crowd =
      tick_->editor.census().CrowdRadiusAt(tick_->world.orders.RouteOf(progress.order).back());
  return IsArmy(crowd, radius()) ? kLoosePack * crowd : 0;
}

void Traveller::Aim(Vec2 target) {
  if (target == goal.target) return;
  goal.target = target;
  goal.state &= ~(Goal::kResting | Goal::kStuck);
  progress = {.order = progress.order};
}

void Traveller::Lose(Vec2 target) {
  goal.state = (goal.state & ~(Goal::kDetour | Goal::kAbreast | Goal::kHidden)) | Goal::kLost;
  Aim(target);
}

void Traveller::GoStraight() {
  goal.state &= ~(Goal::kDetour | Goal::kAbreast | Goal::kHidden | Goal::kLost | Goal::kStale);
  Vec2 place = course.place;
  if (place == Vec2{} || Has(Goal::kPassing | Goal::kCutOff | Goal::kAnnounced) ||
      LegEnd() != LegAnchor())
    return Aim(course.end);
  // It closes in as an army without a route does, from its place in the army's shape.
  const Vec2 heading = Normalized(course.end - position());
  if ((course.flags & Course::kFramed) != 0) place = heading * place.x + Left(heading) * place.y;
  place = course.end + place;
  course.place = {};
  const bool abreast = InWorld(place) && Sees(place) && terrain.IsClear(place, course.end);
  Aim(abreast ? place : course.end);
  if (abreast) goal.state |= Goal::kAbreast;
}

float Traveller::LaneOffset(const Corner& corner, Vec2 forward) const {
  const float pack = PackRadius();
  if (pack == 0) return 0;
  const float to_the_left =
      (course.flags & Course::kFramed) != 0 ? course.place.y : Cross(forward, course.place);
  const float outward = Cross(forward, corner.outward) > 0 ? to_the_left : -to_the_left;
  return std::clamp(0.5F + outward / (2 * pack), 0.0F, 1.0F) * std::min(corner.room, 2 * pack);
}

bool Traveller::CanSkip(const Corner& corner, Vec2 beyond) {
  const Vec2 heading = Normalized(beyond - position());
  const Vec2 to_corner = corner.position - position();
  const float lane = LaneOffset(corner, heading) * std::abs(Cross(heading, corner.outward));
  return (Dot(heading, to_corner) <= 0 || std::abs(Cross(heading, to_corner)) >= lane) &&
         Sees(beyond);
}

Vec2 Traveller::LaneBeside(const Corner& corner) {
  float offset = LaneOffset(corner, course.forward);
  if (offset == 0) return corner.position;
  for (int tries = 0; tries < 3; ++tries, offset /= 2) {
    const Vec2 lane = corner.position + corner.outward * offset;
    if (InWorld(lane) && Sees(lane)) return lane;
  }
  return corner.position;
}

void Traveller::GoRound(const Field& field, uint32_t corner) {
  const CornerGraph& graph = field.graph();
  uint32_t next = field.NextAfter(corner);
  for (int i = 0; i < kMostCornersSkipped && next != Field::kGoal &&
                  CanSkip(graph[corner], graph[next].position);
       ++i) {
    next = field.NextAfter(corner = next);
  }
  if (next == Field::kGoal && CanSkip(graph[corner], course.end)) return GoStraight();
  const Corner& bend = graph[corner];
  const bool same = Has(Goal::kDetour) && course.corner == bend.position && Sees(goal.target);
  // By the route itself where that is known, since from an outer lane a bend can look like none.
  const bool going_on = Has(Goal::kDetour) && !Has(Goal::kLost) && course.next == bend.position;
  const Vec2 in = Normalized(bend.position - (going_on ? course.corner : position()));
  course.corner = bend.position;
  course.next = next != Field::kGoal ? graph[next].position : course.anchor;
  course.left = field.DistanceFrom(corner);

  const Vec2 out = Normalized(course.next - bend.position);
  if ((course.flags & Course::kFramed) == 0)
    course.place = {Dot(in, course.place), Cross(in, course.place)};
  const Vec2 across = Left(bend.outward);
  const bool rounding = Dot(out - in, bend.outward) < 0 && Dot(in, across) * Dot(out, across) > 0;
  course.forward = !rounding ? in : Dot(out, across) > 0 ? across : -across;
  course.flags = (course.flags & Course::kOwnField) | Course::kFramed |
                 (rounding ? Course::kRounding : 0) |
                 (next == Field::kGoal ? Course::kLastCorner : 0);
  goal.state = (goal.state &
                ~(Goal::kAbreast | Goal::kHidden | Goal::kLost | Goal::kStale | Goal::kResting)) |
               Goal::kDetour;
  if (!same) Aim(rounding ? LaneBeside(bend) : bend.position);
}

void Apply(const Tick& tick, std::span<const Revision> revisions) {
  if (revisions.empty()) return;
  AgentTable& agents = tick.world.agents;
  Goal* goals = agents.goals.Edit();
  Progress* progresses = agents.progresses.Edit();
  Course* courses = tick.world.courses.Edit();
  for (const Revision& revision : revisions) {
    goals[revision.row] = revision.goal;
    progresses[revision.row] = revision.progress;
    courses[agents.motions[revision.row].slot] = revision.course;
  }
}

}  // namespace throng::internal
