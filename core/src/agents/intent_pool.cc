#include "agents/intent_pool.h"

#include <algorithm>
#include <bit>

namespace throng::internal {
namespace {

// A new destination is near the last within this many radii, or this share of the way there.
constexpr float kNearRadii = 4;
constexpr float kNearShare = 0.25F;

// `first`, and then on to `next`. `z` stands in for the heights that neither gives.
Destination Joined(Destination first, const Destination& next, float z) {
  Destination joined = next;
  joined.patrol |= first.patrol;
  joined.navigate |= first.navigate;
  joined.report_waypoints |= first.report_waypoints;
  if (first.z || !first.waypoint_heights.empty() || !next.waypoint_heights.empty()) {
    first.waypoint_heights.resize(first.waypoints.size(), z);
    first.waypoint_heights.push_back(first.z.value_or(z));
    joined.waypoint_heights.resize(next.waypoints.size(), first.waypoint_heights.back());
    joined.waypoint_heights.insert(joined.waypoint_heights.begin(), first.waypoint_heights.begin(),
                                   first.waypoint_heights.end());
  }
  first.waypoints.push_back(first.position + first.offset);
  joined.waypoints.insert(joined.waypoints.begin(), first.waypoints.begin(), first.waypoints.end());
  return joined;
}

}  // namespace

uint32_t IntentPool::Add(Order order, std::span<const Vec2> points, const Terms& terms) {
  order.first_point = static_cast<uint32_t>(points_.size());
  for (const Vec2 point : points) points_.Append(point);
  order.terms = terms == Terms{} ? 0 : static_cast<uint32_t>(terms_.size());
  if (order.terms != 0) terms_.Append(terms);
  orders_.Append(order);
  return static_cast<uint32_t>(orders_.size() - 1);
}

uint32_t IntentPool::Add(const Destination& destination) {
  const auto last = static_cast<uint32_t>(orders_.size() - 1);
  if (!orders_.empty() && Matches(last, destination)) return last;
  Add({.point_count = static_cast<uint32_t>(destination.waypoints.size() + 1),
       .offset = destination.offset,
       .z = destination.z,
       .patrol = destination.patrol,
       .navigate = destination.navigate,
       .reports_waypoints = destination.report_waypoints,
       .has_heights = !destination.waypoint_heights.empty()},
      destination.waypoints, {});
  points_.Append(destination.position);
  for (const float z : destination.waypoint_heights) points_.Append({z, 0});
  return last + 1;
}

uint32_t IntentPool::CopyFrom(const IntentPool& old, uint32_t index) {
  const Order& order = old[index];
  Terms terms = old.TermsOf(index);
  if (terms.afterwards) terms.afterwards = CopyFrom(old, *terms.afterwards);
  const uint32_t points = order.has_heights ? 2 * order.point_count - 1 : order.point_count;
  return Add(order, old.points_.span().subspan(order.first_point, points), terms);
}

// By bits, since 0 and -0 are equal and yet hash differently.
bool IntentPool::Matches(uint32_t index, const Destination& destination) const {
  const Order& order = orders_[index];
  const std::span<const Vec2> route = RouteOf(index);
  const std::vector<Vec2>& waypoints = destination.waypoints;
  const auto same = [](Vec2 a, Vec2 b) {
    return std::bit_cast<uint64_t>(a) == std::bit_cast<uint64_t>(b);
  };
  const std::vector<float>& heights = destination.waypoint_heights;
  const auto same_height = [&](float z, Vec2 stored) { return same({z, 0}, stored); };
  return route.size() == waypoints.size() + 1 && order.distance == 0 &&
         order.reports_waypoints == destination.report_waypoints &&
         order.has_heights == !heights.empty() &&
         std::equal(heights.begin(), heights.end(), route.data() + route.size(), same_height) &&
         order.patrol == destination.patrol && order.navigate == destination.navigate &&
         order.z.has_value() == destination.z.has_value() &&
         same({order.z.value_or(0), 0}, {destination.z.value_or(0), 0}) &&
         same(order.offset, destination.offset) && same(route.back(), destination.position) &&
         std::equal(waypoints.begin(), waypoints.end(), route.begin(), same);
}

bool IntentPool::Holds(const AgentInputs& agent, const Destination& destination) const {
  return agent.goal.Is(IntentKind::kDestination) && agent.goal.speed == destination.speed &&
         Matches(agent.progress.order, destination);
}

void IntentPool::Issue(const Destination& destination, Goal& goal, Progress& progress) {
  goal = {.speed = destination.speed};
  progress.order = Add(destination);
  StartLeg(0, goal, progress);
  if (destination.waypoints.empty() || destination.navigate) goal.state.Apply(transition::kIssue);
}

void IntentPool::Reissue(const Intent& intent, AgentInputs& agent) {
  if (const auto* destination = std::get_if<Destination>(&intent))
    return Reissue(*destination, agent);
  if (const auto* pursue = std::get_if<Pursue>(&intent)) return Reissue(*pursue, agent);
  Issue(intent, agent);
}

void IntentPool::Reissue(const Pursue& pursue, AgentInputs& agent) {
  const AgentInputs before = agent;
  Issue(pursue, agent);
  if (!before.goal.Is(Fact::kPursues) || before.quarry.id != pursue.agent ||
      TermsOf(before.progress.order).obstacle != pursue.obstacle) {
    return;
  }
  if (before.goal.Is(Fact::kArrivalReported)) agent.goal.state.Apply(transition::kComeInRange);
  if (before.goal.Is(Fact::kNavigates) != pursue.navigate) return;
  agent.goal = {before.goal.target, pursue.speed, before.goal.state};
  const uint32_t order = std::exchange(agent.progress, before.progress).order;
  agent.progress.order = order;
  const uint32_t has_terms = std::exchange(agent.station, before.station).flags;
  agent.station.flags = (agent.station.flags & ~Station::kHasTerms) | has_terms;
}

bool IntentPool::Append(const Destination& destination, AgentInputs& agent) {
  Goal& goal = agent.goal;
  if (goal.Is(Fact::kPursues)) {
    Pursue pursue = std::get<Pursue>(Read(goal, agent.progress));
    pursue.afterwards =
        pursue.afterwards ? Joined(*pursue.afterwards, destination, agent.footing.z) : destination;
    if (pursue.afterwards->waypoints.size() > kMaxWaypoints) return false;
    Reissue(pursue, agent);
    return true;
  }
  if (!goal.Is(IntentKind::kDestination) || goal.Is(Fact::kArrivalReported)) {
    Reissue(destination, agent);
    return true;
  }

  Destination joined =
      Joined(DestinationOf(agent.progress.order, goal.speed), destination, agent.footing.z);
  const bool forgets = joined.waypoints.size() > kMaxWaypoints;
  const uint32_t passed =
      joined.patrol ? 0 : goal.state.leg() % orders_[agent.progress.order].point_count;
  if (forgets) {
    if (joined.waypoints.size() - passed > kMaxWaypoints) return false;
    const auto forget = [&](auto& list) { list.erase(list.begin(), list.begin() + passed); };
    forget(joined.waypoints);
    if (!joined.waypoint_heights.empty()) forget(joined.waypoint_heights);
  }
  agent.progress.order = Add(joined);
  goal.speed = joined.speed;
  if (forgets || goal.Is(Aim::kOwnPlace) || goal.Is(Fact::kNavigates) != joined.navigate) {
    StartLeg(forgets ? 0 : goal.state.leg(), goal, agent.progress);
    if (joined.navigate) goal.state.Apply(transition::kIssue);
  } else {
    goal.state.Apply(transition::kGoOnBeyond);
  }
  return true;
}

void IntentPool::Reissue(const Destination& destination, AgentInputs& agent) {
  const Goal goal = agent.goal;
  const Progress progress = agent.progress;
  Issue(destination, agent.goal, agent.progress);
  if (!destination.waypoints.empty() || destination.patrol || !goal.Is(IntentKind::kDestination) ||
      goal.Is(Fact::kNavigates) != destination.navigate || goal.state.leg() != 0 ||
      goal.Is(Fact::kNewOrder, Fact::kOnWaypointLeg, Fact::kWanders) ||
      orders_[progress.order].z.has_value() != destination.z.has_value()) {
    return;
  }
  const Vec2 last = TargetOf(progress.order, 0);
  const Vec2 shift = agent.goal.target - last;
  const float by_distance = kNearShare * Length(last - agent.body.position);
  // A pointer that trembles must not keep a crowd from settling.
  const bool is_slight = Length(shift) < std::min(agent.body.radius, by_distance) &&
                         orders_[progress.order].z == destination.z;
  const bool keeps_route = destination.navigate &&
                           !goal.Is(Fact::kArrivalReported, Activity::kResting) &&
                           Length(shift) <= std::max(kNearRadii * agent.body.radius, by_distance);
  if (!is_slight && !keeps_route) return;
  const Vec2 target = destination.navigate      ? goal.target
                      : goal.Is(Aim::kOwnPlace) ? goal.target + shift
                                                : agent.goal.target;
  const uint32_t order = agent.progress.order;
  agent.goal = {target, destination.speed, goal.state};
  agent.goal.state.Apply(transition::kKeepPlace);
  if (destination.navigate) agent.goal.state.Apply(transition::kMoveGoal);
  agent.progress = progress;
  agent.progress.order = order;
}

void IntentPool::Issue(const Pursue& pursue, AgentInputs& agent) {
  Terms terms{.obstacle = pursue.obstacle, .blocked_by = pursue.blocked_by, .leash = pursue.leash};
  if (pursue.leash) {
    const Terms last = agent.goal.Is(Fact::kPursues) ? TermsOf(agent.progress.order) : Terms{};
    terms.leash_anchor =
        pursue.leash_anchor.value_or(last.leash ? last.leash_anchor : agent.body.position);
  }
  if (pursue.afterwards) {
    // An army that is given one order shares the route.
    const std::optional<uint32_t> last = terms_[terms_.size() - 1].afterwards;
    terms.afterwards = last && Matches(*last, *pursue.afterwards) ? *last : Add(*pursue.afterwards);
    terms.speed_afterwards = pursue.afterwards->speed;
  }
  agent.progress = {
      .order = Add({.leader = pursue.agent, .distance = pursue.range, .navigate = pursue.navigate},
                   {}, terms)};
  agent.goal = {.speed = pursue.speed, .state = OrderState(IntentKind::kFollow)};
  agent.goal.state.Apply(transition::kStartPursuing);
  if (pursue.navigate) agent.goal.state.Apply(transition::kStartNavigating);
  agent.quarry = {.id = pursue.agent, .range = pursue.range};
  const bool has_terms = terms.obstacle != 0 || terms.blocked_by || terms.leash;
  agent.station = {.flags = has_terms ? Station::kHasTerms : 0};
}

void IntentPool::Issue(const Intent& intent, AgentInputs& agent) {
  if (const auto* pursue = std::get_if<Pursue>(&intent)) return Issue(*pursue, agent);
  Goal& goal = agent.goal;
  Progress& progress = agent.progress;
  Clear(goal, progress);
  if (const auto* destination = std::get_if<Destination>(&intent)) {
    Issue(*destination, goal, progress);
  } else if (const auto* follow = std::get_if<Follow>(&intent)) {
    progress.order =
        Add({.leader = follow->agent, .distance = follow->distance, .navigate = follow->navigate},
            {}, {});
    goal = {.speed = follow->speed, .state = OrderState(IntentKind::kFollow)};
    if (follow->navigate) goal.state.Apply(transition::kStartNavigating);
  } else if (const auto* member = std::get_if<InFlock>(&intent)) {
    progress.order = member->flock;
    goal.state = OrderState(IntentKind::kFlock);
  } else if (const auto* wander = std::get_if<Wander>(&intent)) {
    progress.order =
        Add({.distance = wander->radius, .point_count = 1, .z = wander->z, .navigate = true},
            {&wander->center, 1}, {.pause_seconds = wander->pause_seconds});
    goal = {agent.body.position, wander->speed, OrderState(IntentKind::kDestination)};
    goal.state.Apply(transition::kStartWandering);
    agent.station = {.place = agent.body.position};
  }
}

Destination IntentPool::DestinationOf(uint32_t index, float speed) const {
  const Order& order = orders_[index];
  const std::span<const Vec2> route = RouteOf(index);
  Destination destination{route.back(), speed,          {route.begin(), route.end() - 1},
                          order.patrol, order.navigate, order.offset,
                          order.z};
  destination.report_waypoints = order.reports_waypoints;
  for (uint32_t leg = 0; order.has_heights && leg + 1 < order.point_count; ++leg)
    destination.waypoint_heights.push_back(*HeightOf(index, leg));
  return destination;
}

Intent IntentPool::Read(const Goal& goal, const Progress& progress) const {
  if (goal.state.kind() == IntentKind::kNone) return {};
  if (goal.state.Is(IntentKind::kFlock)) return InFlock{progress.order};
  const Order& order = orders_[progress.order];
  const Terms& terms = TermsOf(progress.order);
  if (goal.Is(Fact::kPursues)) {
    Pursue pursue{order.leader,   terms.obstacle,   goal.speed, order.distance,
                  order.navigate, terms.blocked_by, terms.leash};
    if (terms.leash) pursue.leash_anchor = terms.leash_anchor;
    if (terms.afterwards)
      pursue.afterwards = DestinationOf(*terms.afterwards, terms.speed_afterwards);
    return pursue;
  }
  if (goal.Is(IntentKind::kFollow))
    return Follow{order.leader, goal.speed, order.distance, order.navigate};
  if (goal.Is(Fact::kWanders)) {
    return Wander{RouteOf(progress.order)[0], order.distance, goal.speed, terms.pause_seconds,
                  order.z};
  }
  return DestinationOf(progress.order, goal.speed);
}

std::optional<float> IntentPool::HeightOf(uint32_t index, uint32_t leg) const {
  const Order& order = orders_[index];
  if (leg + 1 == order.point_count) return order.z;
  if (!order.has_heights) return std::nullopt;
  return points_[order.first_point + order.point_count + leg].x;
}

Vec2 IntentPool::TargetOf(uint32_t index, uint32_t leg) const {
  const std::span<const Vec2> route = RouteOf(index);
  const Order& order = orders_[index];
  leg %= route.size();
  return leg + 1 == route.size() && order.has_offset() ? route[leg] + order.offset : route[leg];
}

void IntentPool::Replan(Goal& goal, Progress& progress) const {
  if (!goal.state.Is(Fact::kNavigates)) return;
  if (goal.state.Is(IntentKind::kFollow, Fact::kWanders)) {
    goal.state.Apply(transition::kDropPath);
    goal.state.Apply(transition::kIssue);
    return;
  }
  const bool has_arrived = goal.state.Is(Fact::kArrivalReported);
  StartLeg(goal.state.leg(), goal, progress);
  goal.state.Apply(transition::kIssue);
  if (has_arrived) goal.state.Apply(transition::kReportArrival);
}

void IntentPool::StartLeg(uint32_t leg, Goal& goal, Progress& progress) const {
  const Order& order = orders_[progress.order];
  THRONG_ASSERT(order.point_count > 0);
  leg %= order.point_count;
  goal.target = TargetOf(progress.order, leg);
  goal.state.StartLeg(leg, order.patrol || leg + 1 < order.point_count, order.navigate);
  progress = {.order = progress.order};
}

}  // namespace throng::internal
