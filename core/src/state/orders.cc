#include "state/orders.h"

#include <algorithm>
#include <bit>

namespace throng::internal {

uint32_t OrderBook::Add(Order order, std::span<const Vec2> route) {
  order.first_point = static_cast<uint32_t>(points_.size());
  for (const Vec2 point : route) points_.Append(point);
  orders_.Append(order);
  return static_cast<uint32_t>(orders_.size() - 1);
}

// By bits, since 0 and -0 are equal and yet hash differently.
bool OrderBook::LastIs(const Destination& destination) const {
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

void OrderBook::Issue(const Intent& intent, Goal& goal, Progress& progress) {
  goal = {};
  progress = {};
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
    if (destination->waypoints.empty() || destination->navigate) goal.state |= Goal::kFresh;
  } else if (const auto* follow = std::get_if<Follow>(&intent)) {
    progress.order = Add({.leader = follow->agent, .distance = follow->distance}, {});
    goal = {.speed = follow->speed, .state = Goal::kFollow};
  } else if (const auto* member = std::get_if<InFlock>(&intent)) {
    progress.order = member->flock;
    goal.state = Goal::kFlock;
  }
}

Intent OrderBook::Read(const Goal& goal, const Progress& progress) const {
  if ((goal.state & Goal::kKinds) == 0) return {};
  if ((goal.state & Goal::kFlock) != 0) return InFlock{progress.order};
  const Order& order = orders_[progress.order];
  if ((goal.state & Goal::kFollow) != 0) return Follow{order.leader, goal.speed, order.distance};
  const std::span<const Vec2> route = RouteOf(progress.order);
  return Destination{route.back(), goal.speed,     {route.begin(), route.end() - 1},
                     order.patrol, order.navigate, order.offset};
}

Vec2 OrderBook::TargetOf(uint32_t index, uint32_t leg) const {
  const std::span<const Vec2> route = RouteOf(index);
  const Order& order = orders_[index];
  leg %= route.size();
  return leg + 1 == route.size() && order.has_offset() ? route[leg] + order.offset : route[leg];
}

void OrderBook::Replan(Goal& goal, Progress& progress) const {
  if ((goal.state & Goal::kNavigating) == 0) return;
  const uint32_t announced = goal.state & Goal::kAnnounced;
  StartLeg(goal.leg(), goal, progress);
  goal.state |= announced | Goal::kFresh;
}

void OrderBook::StartLeg(uint32_t leg, Goal& goal, Progress& progress) const {
  const std::span<const Vec2> route = RouteOf(progress.order);
  leg %= route.size();
  const bool passing = orders_[progress.order].patrol || leg + 1 < route.size();
  goal.target = TargetOf(progress.order, leg);
  goal.state = Goal::kDestination | (passing ? Goal::kPassing : 0) | leg << Goal::kLegShift |
               (goal.state & Goal::kRefused) |
               (orders_[progress.order].navigate ? Goal::kNavigating | Goal::kLost : 0);
  progress = {.order = progress.order};
}

}  // namespace throng::internal
