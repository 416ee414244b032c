// Corridor following with lanes. A group that aimed at each corner would file past it. So a corner
// is a gate that reaches outward as far as the group is wide or the gap allows, and each agent
// keeps its lane through every gate.

#include "step/intent/nav_agent.h"

#include "base/parallel_edit.h"
#include "nav/places.h"
#include "nav/planner.h"
#include "step/intent/arrival.h"
#include "step/intent/berth.h"
#include "step/intent/group_offsets.h"

namespace throng::internal {
namespace {

// In one tick. It bounds the lines of sight that an agent tests.
constexpr int kMostCornersSkipped = 8;
// How often an agent halves the offset of a lane that it cannot see, before it aims at the corner.
constexpr int kLaneTries = 3;
// Of a group's width: the middle part that holds most of it.
constexpr float kDenseShare = 0.75F;
// In radii. It leaves room for another agent that stands on the link's start.
constexpr float kLinkReach = 2.5F;

bool InWorld(Vec2 point) {
  return std::max(std::abs(point.x), std::abs(point.y)) <= kMaxCoordinate;
}

}  // namespace

float RoomAt(const Waypoint& corner, float most, Terrain& terrain) {
  constexpr int kRounds = 6;
  constexpr float kNearlyAll = 0.95F;
  const Vec2 position = corner.place.position;
  terrain.set_z(corner.place.z);
  float half = most / 2;
  for (int round = 0; round < kRounds; ++round) {
    const Vec2 middle = position + corner.outward * half;
    const Wall* wall = terrain.NearestWall(middle, half * kNearlyAll);
    if (wall == nullptr) break;
    const Vec2 to_wall = NearestOn(*wall, middle) - position;
    const float reach = terrain.radius() + wall->radius;
    const float through = Dot(to_wall, corner.outward) + reach;
    if (through <= 0) return 0;
    half = std::clamp((Dot(to_wall, to_wall) - reach * reach) / (2 * through), 0.0F, half);
  }
  return 2 * half;
}

NavAgent::NavAgent(const NavContext& nav, Row row)
    : goal(nav.agents.goals[row]),
      progress(nav.agents.progresses[row]),
      corridor(nav.corridors[nav.agents.motions[row].slot]),
      route(nav.routes.LeftOf(corridor)),
      terrain(*nav.inputs.map.obstacles, nav.agents, row),
      nav_(&nav),
      row_(row),
      body_(nav.agents.bodies[row]) {}

NavUpdate NavAgent::update() const {
  NavUpdate update{row_, goal, progress, corridor, transit_};
  update.corridor.next = corridor.stop - static_cast<uint32_t>(route.size());
  return update;
}

NavAgent::Leg NavAgent::leg() const {
  const IntentPool& intents = nav_->inputs.intents;
  const IntentPool::Order& order = intents[progress.order];
  if (Is(Fact::kPursues) && order.leader == 0) {
    const std::optional<Target> pursued = target();
    if (!pursued) return {place(), place()};
    if (corridor.Has(Corridor::kPlanned) && !Is(PathStatus::kAwaitingPath))
      return {corridor.anchor, corridor.anchor};
    Place there = pursued->GoalFor(place());
    there.z = FootprintOf(terrain.obstacles(), there).z;
    return {there, there};
  }
  if (Is(IntentKind::kFollow)) {
    const std::optional<Row> row = nav_->inputs.RowOf(order.leader, nav_->agents);
    if (!row) return {place(), place()};
    const Place there{nav_->agents.bodies[*row].position,
                      nav_->inputs.map.ground() != nullptr ? nav_->agents.footings[*row].z : 0};
    return {there, there};
  }
  if (Is(Fact::kWanders)) {
    const Vec2 end = nav_->agents.stations[row_].place;
    const Place there{end,
                      FootprintOf(terrain.obstacles(), {end, order.z.value_or(terrain.z())}).z};
    return {there, there};
  }
  const uint32_t index = goal.state.leg() % order.point_count;
  const Vec2 end = intents.TargetOf(progress.order, index);
  const Vec2 anchor =
      corridor.Has(Corridor::kOwnSearch) ? end : intents.RouteOf(progress.order)[index];
  if (nav_->inputs.map.ground() == nullptr) return {{end}, {anchor}};

  // A floor that it has chosen by its own height stays chosen while it climbs.
  const bool same_leg = corridor.Has(Corridor::kPlanned) &&
                        (corridor.anchor.position == intents.RouteOf(progress.order)[index] ||
                         corridor.anchor.position == end || !Is(PathStatus::kAwaitingPath));
  const float own = same_leg ? corridor.anchor.z : terrain.z();
  const float z = FootprintOf(terrain.obstacles(),
                              {anchor, intents.HeightOf(progress.order, index).value_or(own)})
                      .z;
  return {{end, end == anchor ? z : FootprintOf(terrain.obstacles(), {end, z}).z}, {anchor, z}};
}

std::optional<Target> NavAgent::target() const {
  Quarry quarry = nav_->agents.quarries[row_];
  return Target::Of(nav_->world_inputs, nav_->agents, row_, progress.order, quarry);
}

bool NavAgent::FallsShort(Place end, Place wanted) {
  float tolerance = kAsGoodAsThere * radius();
  if (Is(Fact::kPursues)) {
    const std::optional<Target> pursued = target();
    if (!pursued || end == wanted) return false;
    const Target::Bearing bearing = pursued->From(end.position);
    return bearing.gap > pursued->range() + tolerance || !pursued->IsSeenFrom(end, bearing);
  }
  if (Is(IntentKind::kFollow))
    tolerance = std::max(tolerance, nav_->inputs.intents[progress.order].distance);
  if (std::abs(end.z - wanted.z) >= terrain.obstacles().reach()) return true;
  const float miss = Length(end.position - wanted.position);
  if (miss <= tolerance) return false;
  // Beside one who holds the place is as good as there.
  const ObstacleSet& real = *nav_->world_inputs.map.obstacles;
  const Wall* wall =
      &real != &terrain.obstacles() ? terrain.NearestWall(wanted.position, 0) : nullptr;
  return wall == nullptr || wall->is_ground_edge() || real.Find(wall->obstacle) != nullptr ||
         miss > tolerance + 2 * wall->radius;
}

Place NavAgent::KeepToPatch(std::span<const Waypoint>& waypoints, Place end, Place wanted) {
  const IntentPool& intents = nav_->inputs.intents;
  const Vec2 center = intents.RouteOf(progress.order)[0];
  const auto is_outside = [&](Vec2 point) {
    return Length(point - center) > intents[progress.order].distance + radius();
  };
  const auto strays = [&](const Waypoint& point) { return is_outside(point.place.position); };
  if (is_outside(position()) ||
      (!FallsShort(end, wanted) && std::ranges::none_of(waypoints, strays))) {
    return end;
  }
  waypoints = {};
  const Vec2 furthest = terrain.Furthest(position(), wanted.position);
  return {furthest, terrain.HeightAfter(place(), furthest).value_or(terrain.z())};
}

float NavAgent::LengthLeft() const {
  if (!Is(Aim::kCorner)) return Length(goal.target - position());
  return Length(route[0].place.position - position()) + route[0].length_left;
}

float NavAgent::PackRadius() const {
  if (pack_radius_ >= 0) return pack_radius_;
  if (Is(IntentKind::kFollow, Fact::kWanders)) return pack_radius_ = 0;
  const IntentInputs& inputs = nav_->inputs;
  const float crowd = inputs.stats.CrowdRadiusAt(inputs.intents.RouteOf(progress.order).back());
  return pack_radius_ = IsLargeGroup(crowd, radius()) ? kLoosePack * crowd : 0;
}

void NavAgent::SetTarget(Vec2 target) {
  if (target == goal.target) return;
  goal.target = target;
  goal.state.Apply(transition::kRestart);
  progress = {.order = progress.order};
}

void NavAgent::MoveTarget(Vec2 target) {
  if (progress.nearest != Progress::kUnmeasured && !Is(Activity::kResting))
    progress.nearest += Length(target - position()) - Length(goal.target - position());
  goal.target = target;
}

void NavAgent::JoinQueue() {
  if (!corridor.Has(Corridor::kQueued)) corridor.since = nav_->tick();
  corridor.flags |= Corridor::kQueued;
}

void NavAgent::DropPath() {
  goal.state.Apply(transition::kDropPath);
  route = {};
  JoinQueue();
}

void NavAgent::RevisePath() {
  goal.state.Apply(transition::kRevisePath);
  JoinQueue();
}

bool NavAgent::CanGoBy(Vec2 point, Place to) {
  const std::optional<float> z =
      InWorld(point) ? terrain.HeightAfter(place(), point) : std::nullopt;
  return z && terrain.IsClear(Place{point, *z}, to);
}

void NavAgent::GoStraight() {
  goal.state.Apply(transition::kHeadForEnd);
  route = {};
  const Vec2 end = corridor.end.position;
  Vec2 place = corridor.group_offset;
  if (place == Vec2{} || Is(Fact::kOnWaypointLeg, Reach::kUnreachable, Fact::kArrivalReported) ||
      nav_->inputs.intents[progress.order].has_offset()) {
    return SetTarget(end);
  }
  // It closes in as a group without a route does, from its place in the group's shape.
  const Vec2 heading = Normalized(end - position());
  if (corridor.Has(Corridor::kOffsetTurns)) place = heading * place.x + Left(heading) * place.y;
  place = end + place;
  corridor.group_offset = {};
  const bool usable = CanGoBy(place, corridor.end);
  SetTarget(usable ? place : end);
  if (usable) goal.state.Apply(transition::kKeepGroupOffset);
}

float NavAgent::LaneOffset(const Waypoint& corner, Vec2 forward) const {
  const float pack = corner.room > 0 ? PackRadius() : 0;
  if (pack == 0) return 0;
  const float to_the_left = corridor.Has(Corridor::kOffsetTurns)
                                ? corridor.group_offset.y
                                : Cross(forward, corridor.group_offset);
  const float outward = Cross(forward, corner.outward) > 0 ? to_the_left : -to_the_left;
  const float width = std::min(corner.room, 2 * pack);
  // A group is thin at its flanks, so those share the edges of a gate that is narrower than it.
  const float spread = std::max(width, 2 * kDenseShare * pack);
  return std::clamp(0.5F + outward / spread, 0.0F, 1.0F) * width;
}

bool NavAgent::CanSkip(const Waypoint& waypoint, Place beyond) {
  if (!waypoint.is_at_corner()) return false;
  const Vec2 heading = Normalized(beyond.position - position());
  const Vec2 to_corner = waypoint.place.position - position();
  const float lane = std::max(LaneOffset(waypoint, heading), LeastBerth(*this, waypoint, heading)) *
                     std::abs(Cross(heading, waypoint.outward));
  // Gates that are close together fan out, so one in an outer lane may be through this one already.
  const bool is_through =
      Dot(to_corner, waypoint.outward) < 0 &&
      Cross(waypoint.outward, to_corner) * Cross(waypoint.outward, heading) <= 0;
  return (is_through || Dot(heading, to_corner) <= 0 ||
          std::abs(Cross(heading, to_corner)) >= lane) &&
         Sees(beyond);
}

Vec2 NavAgent::LaneBeside(const Waypoint& corner) {
  float offset = std::max(LaneOffset(corner, corridor.forward), BerthAt(*this, corner));
  for (int tries = 0; tries < kLaneTries && offset > 0; ++tries) {
    const Vec2 lane = corner.place.position + corner.outward * offset;
    if (InWorld(lane) && Sees(lane)) return lane;
    offset /= 2;
  }
  return corner.place.position;
}

void NavAgent::GoRound(Vec2 from) {
  for (int i = 0; i < kMostCornersSkipped && route.size() > 1 && CanSkip(route[0], route[1].place);
       ++i) {
    route = route.subspan(1);
    from = position();
  }
  const Waypoint& bend = route[0];
  const bool is_partial = corridor.Has(Corridor::kPartial);
  if (route.size() == 1 && !is_partial && CanSkip(bend, corridor.end)) return GoStraight();

  // By the route itself where that is known, since from an outer lane a bend can look like none.
  const Vec2 in = Normalized(bend.place.position - from);
  const Vec2 next = route.size() > 1 ? route[1].place.position : corridor.anchor.position;
  const Vec2 out = Normalized(next - bend.place.position);
  if (!corridor.Has(Corridor::kOffsetTurns))
    corridor.group_offset = {Dot(in, corridor.group_offset), Cross(in, corridor.group_offset)};
  const Vec2 across = Left(bend.outward);
  const bool rounding = Dot(out - in, bend.outward) < 0 && Dot(in, across) * Dot(out, across) > 0;
  corridor.forward = !rounding ? in : Dot(out, across) > 0 ? across : -across;
  corridor.flags = (corridor.flags & ~Corridor::kRounding) | Corridor::kOffsetTurns |
                   (rounding ? Corridor::kRounding : 0);
  goal.state.Apply(transition::kHeadForCorner);
  SetTarget(rounding ? LaneBeside(bend) : bend.place.position);
  if (route.size() == 1 && is_partial) RevisePath();
}

bool NavAgent::TryRejoining() {
  const Vec2 from = route[0].place.position;
  const Waypoint& next = route[1];
  const Vec2 stretch = next.place.position - from;
  const auto go_by = [&](Vec2 point) {
    if (!CanGoBy(point, next.place)) return false;
    route = route.subspan(1);
    GoRound(from);
    if (goal.target == next.place.position) SetTarget(point);
    return true;
  };
  // In an S-bend, the outer lane of one corner comes at the next from its inner side.
  const Vec2 left = Left(Normalized(next.place.position - position())) * radius();
  const Vec2 aside = Cross(stretch, next.outward) > 0 ? left : -left;
  if (go_by(next.place.position + aside) || go_by(next.place.position + aside * 3)) return true;
  // Or something stands in its lane, and it slants back to the route in front of that.
  const float astray = Length(position() - from);
  if (astray <= kWaypointReach * radius()) return false;
  const float share = std::min(astray / Length(stretch), 0.25F);
  return go_by(from + stretch * (3 * share)) || go_by(from + stretch * share);
}

bool NavAgent::TryLink() {
  if (!Is(Aim::kCorner) || route[0].link == 0 || nav_->inputs.ScaleOf(row_) == 0) return false;
  const float reach = std::max(kLinkReach * radius(), goal.speed * nav_->step.seconds);
  if (Length(route[0].place.position - position()) > reach || !Sees(route[0].place)) return false;
  const Link* link = nav_->inputs.map.links->Find(route[0].link);
  if (link == nullptr) {
    DropPath();
    return true;
  }
  route = route.subspan(1);
  transit_ = {link->id, place(), route[0].place, link->seconds};
  corridor.forward = {};
  corridor.flags &= ~Corridor::kRounding;
  SetTarget(route[0].place.position);
  return true;
}

void WriteBack(const NavContext& nav, std::span<const NavUpdate> updates) {
  if (updates.empty()) return;
  AgentTable& agents = nav.agents;
  Goal* goals = EditInParallel(nav.step.workers, agents.goals);
  Progress* progresses = EditInParallel(nav.step.workers, agents.progresses);
  Corridor* corridors = EditInParallel(nav.step.workers, nav.corridors);
  for (const NavUpdate& update : updates) {
    const Slot slot = agents.motions[update.row].slot;
    goals[update.row] = update.goal;
    progresses[update.row] = update.progress;
    corridors[slot] = update.corridor;
    if (update.transit.link == 0) continue;
    agents.Enable(Feature::kLevels);
    agents.footings.Edit()[update.row].level = Footing::kOnLink;
    nav.transits.GrowTo(slot + 1);
    nav.transits.Edit()[slot] = update.transit;
    nav.events[0].push_back(
        {EventKind::kLinkEnter, agents.keys[update.row].id, update.transit.link});
  }
}

}  // namespace throng::internal
