#include "agents/intent_pool.h"

#include <algorithm>
#include <bit>

namespace throng::internal {
namespace {

// A new destination is near the last within this many radii, or this share of the way there.
constexpr float kNearRadii = 4;
constexpr float kNearShare = 0.25F;

}  // namespace

uint32_t IntentPool::Add(Order order, std::span<const Vec2> route) {
  order.first_point = static_cast<uint32_t>(points_.size());
  for (const Vec2 point : route) points_.Append(point);
  orders_.Append(order);
  return static_cast<uint32_t>(orders_.size() - 1);
}

// By bits, since 0 and -0 are equal and yet hash differently.
bool IntentPool::Matches(uint32_t index, const Destination& destination) const {
  const Order& order = orders_[index];
  const std::span<const Vec2> route = RouteOf(index);
  const std::vector<Vec2>& waypoints = destination.waypoints;
  const auto same = [](Vec2 a, Vec2 b) {
    return std::bit_cast<uint64_t>(a) == std::bit_cast<uint64_t>(b);
  };
  return route.size() == waypoints.size() + 1 && order.patrol == destination.patrol &&
         order.navigate == destination.navigate &&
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
  if (orders_.empty() || !Matches(static_cast<uint32_t>(orders_.size() - 1), destination)) {
    Add({.point_count = static_cast<uint32_t>(destination.waypoints.size() + 1),
         .offset = destination.offset,
         .z = destination.z,
         .patrol = destination.patrol,
         .navigate = destination.navigate},
        destination.waypoints);
    points_.Append(destination.position);
  }
  goal = {.speed = destination.speed};
  progress.order = static_cast<uint32_t>(orders_.size() - 1);
  StartLeg(0, goal, progress);
  if (destination.waypoints.empty() || destination.navigate) goal.state.Apply(transition::kIssue);
}

void IntentPool::Reissue(const Intent& intent, AgentInputs& agent) {
  if (const auto* destination = std::get_if<Destination>(&intent))
    return Reissue(*destination, agent);
  Issue(intent, agent.goal, agent.progress);
}

void IntentPool::Reissue(const Destination& destination, AgentInputs& agent) {
  const Goal goal = agent.goal;
  const Progress progress = agent.progress;
  Issue(destination, agent.goal, agent.progress);
  if (!destination.waypoints.empty() || destination.patrol || !goal.Is(IntentKind::kDestination) ||
      goal.Is(Fact::kNavigates) != destination.navigate || goal.state.leg() != 0 ||
      goal.Is(Fact::kNewOrder, Fact::kOnWaypointLeg) ||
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
  const Vec2 target = destination.navigate         ? goal.target
                      : goal.Is(Aim::kGroupOffset) ? goal.target + shift
                                                   : agent.goal.target;
  const uint32_t order = agent.progress.order;
  agent.goal = {target, destination.speed, goal.state};
  agent.goal.state.Apply(transition::kKeepPlace);
  if (destination.navigate) agent.goal.state.Apply(transition::kMoveGoal);
  agent.progress = progress;
  agent.progress.order = order;
}

void IntentPool::Issue(const Intent& intent, Goal& goal, Progress& progress) {
  Clear(goal, progress);
  if (const auto* destination = std::get_if<Destination>(&intent)) {
    Issue(*destination, goal, progress);
  } else if (const auto* follow = std::get_if<Follow>(&intent)) {
    progress.order = Add(
        {.leader = follow->agent, .distance = follow->distance, .navigate = follow->navigate}, {});
    goal = {.speed = follow->speed, .state = OrderState(IntentKind::kFollow)};
    if (follow->navigate) goal.state.Apply(transition::kStartNavigating);
  } else if (const auto* member = std::get_if<InFlock>(&intent)) {
    progress.order = member->flock;
    goal.state = OrderState(IntentKind::kFlock);
  }
}

Intent IntentPool::Read(const Goal& goal, const Progress& progress) const {
  if (goal.state.kind() == IntentKind::kNone) return {};
  if (goal.state.Is(IntentKind::kFlock)) return InFlock{progress.order};
  const Order& order = orders_[progress.order];
  if (goal.state.Is(IntentKind::kFollow))
    return Follow{order.leader, goal.speed, order.distance, order.navigate};
  const std::span<const Vec2> route = RouteOf(progress.order);
  return Destination{route.back(), goal.speed,     {route.begin(), route.end() - 1},
                     order.patrol, order.navigate, order.offset,
                     order.z};
}

Vec2 IntentPool::TargetOf(uint32_t index, uint32_t leg) const {
  const std::span<const Vec2> route = RouteOf(index);
  const Order& order = orders_[index];
  leg %= route.size();
  return leg + 1 == route.size() && order.has_offset() ? route[leg] + order.offset : route[leg];
}

void IntentPool::Replan(Goal& goal, Progress& progress) const {
  if (!goal.state.Is(Fact::kNavigates)) return;
  if (goal.state.Is(IntentKind::kFollow)) {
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
