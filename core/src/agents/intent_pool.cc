#include "agents/intent_pool.h"

#include <algorithm>
#include <bit>

namespace throng::internal {

uint32_t IntentPool::Add(Order order, std::span<const Vec2> route) {
  order.first_point = static_cast<uint32_t>(points_.size());
  for (const Vec2 point : route) points_.Append(point);
  orders_.Append(order);
  return static_cast<uint32_t>(orders_.size() - 1);
}

// By bits, since 0 and -0 are equal and yet hash differently.
bool IntentPool::LastIs(const Destination& destination) const {
  if (orders_.empty()) return false;
  const auto last = static_cast<uint32_t>(orders_.size() - 1);
  const std::span<const Vec2> route = RouteOf(last);
  const std::vector<Vec2>& waypoints = destination.waypoints;
  const auto same = [](Vec2 a, Vec2 b) {
    return std::bit_cast<uint64_t>(a) == std::bit_cast<uint64_t>(b);
  };
  return route.size() == waypoints.size() + 1 && orders_[last].patrol == destination.patrol &&
         orders_[last].navigate == destination.navigate &&
         same(orders_[last].offset, destination.offset) &&
         same(route.back(), destination.position) &&
         std::equal(waypoints.begin(), waypoints.end(), route.begin(), same);
}

void IntentPool::Issue(const Intent& intent, Goal& goal, Progress& progress) {
  Clear(goal, progress);
  if (const auto* destination = std::get_if<Destination>(&intent)) {
    if (!LastIs(*destination)) {
      const auto count = static_cast<uint32_t>(destination->waypoints.size() + 1);
      Add({.point_count = count,
           .offset = destination->offset,
           .patrol = destination->patrol,
           .navigate = destination->navigate},
          destination->waypoints);
      points_.Append(destination->position);
    }
    progress.order = static_cast<uint32_t>(orders_.size() - 1);
    goal.speed = destination->speed;
    StartLeg(0, goal, progress);
    if (destination->waypoints.empty() || destination->navigate)
      goal.state.Apply(transition::kIssue);
  } else if (const auto* follow = std::get_if<Follow>(&intent)) {
    progress.order = Add({.leader = follow->agent, .distance = follow->distance}, {});
    goal = {.speed = follow->speed, .state = OrderState(IntentKind::kFollow)};
  } else if (const auto* member = std::get_if<InFlock>(&intent)) {
    progress.order = member->flock;
    goal.state = OrderState(IntentKind::kFlock);
  }
}

Intent IntentPool::Read(const Goal& goal, const Progress& progress) const {
  if (goal.state.kind() == IntentKind::kNone) return {};
  if (goal.state.Is(IntentKind::kFlock)) return InFlock{progress.order};
  const Order& order = orders_[progress.order];
  if (goal.state.Is(IntentKind::kFollow)) return Follow{order.leader, goal.speed, order.distance};
  const std::span<const Vec2> route = RouteOf(progress.order);
  return Destination{route.back(), goal.speed,     {route.begin(), route.end() - 1},
                     order.patrol, order.navigate, order.offset};
}

Vec2 IntentPool::TargetOf(uint32_t index, uint32_t leg) const {
  const std::span<const Vec2> route = RouteOf(index);
  const Order& order = orders_[index];
  leg %= route.size();
  return leg + 1 == route.size() && order.has_offset() ? route[leg] + order.offset : route[leg];
}

void IntentPool::Replan(Goal& goal, Progress& progress) const {
  if (!goal.state.Is(Fact::kNavigates)) return;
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
