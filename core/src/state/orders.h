#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "state/column.h"
#include "throng/intent.h"

namespace throng::internal {

// What an agent is steering for at the moment.
struct Goal {
  // At most one of the first three.
  static constexpr uint32_t kDestination = 1 << 0;
  static constexpr uint32_t kFollow = 1 << 1;
  static constexpr uint32_t kFlock = 1 << 2;
  static constexpr uint32_t kKinds = kDestination | kFollow | kFlock;
  static constexpr uint32_t kPassing = 1 << 3;  // The target is a waypoint.
  static constexpr uint32_t kResting = 1 << 4;
  static constexpr uint32_t kStuck = 1 << 5;
  static constexpr uint32_t kAnnounced = 1 << 6;  // Its one arrival has been reported.
  static constexpr uint32_t kWaiting = 1 << 7;    // Its leader is inactive.
  static constexpr uint32_t kCutCorner = 1 << 8;  // It left the last waypoint before reaching it.
  static constexpr uint32_t kFresh = 1 << 9;      // No step has seen this order yet.
  // The target is its place in the shape of its army, from where it closes in on the destination.
  static constexpr uint32_t kAbreast = 1 << 10;

  static constexpr uint32_t kNavigating = 1 << 11;  // The rest are only for such an agent.
  static constexpr uint32_t kLost = 1 << 12;        // It waits for a route.
  static constexpr uint32_t kDetour = 1 << 13;      // The target is at a corner.
  static constexpr uint32_t kStale = 1 << 14;       // The map has changed since it got its route.
  static constexpr uint32_t kCutOff = 1 << 15;      // Its route ends short of where it was sent.
  static constexpr uint32_t kRefused = 1 << 16;     // That has been reported.
  static constexpr uint32_t kHidden = 1 << 17;      // It came to rest out of sight of its target.
  static constexpr uint32_t kRouteFlags = 0x7F * kNavigating;
  static constexpr int kLegShift = 20;

  uint32_t leg() const { return state >> kLegShift; }

  Vec2 target;
  float speed = 0;
  uint32_t state = 0;  // The flags above, and the index of the target in its route.
};

// How it is getting on.
struct Progress {
  static constexpr float kUnmeasured = 1e15F;

  uint32_t order = 0;  // In the OrderBook; for a flock member, the flock's id.
  // The nearest that it has lately been to the target. At rest, how near it rests.
  float nearest = kUnmeasured;
  float stalled_seconds = 0;
  float queued_seconds = 0;  // Spent against agents that rest at the same target.
};

// The parts of destinations and follow orders that a step seldom needs. It only grows, so that it
// is never copied for a reader's sake, until Compact leaves out what no agent uses.
class OrderBook {
 public:
  struct Order {
    AgentId leader = 0;
    float distance = 0;
    uint32_t first_point = 0;
    uint32_t point_count = 0;  // The waypoints, then the destination.
    Vec2 offset;
    bool patrol = false;
    bool navigate = false;

    bool has_offset() const { return offset != Vec2{}; }
  };

  // Fills in both records for a new intent. Agents given one destination in a row share an order.
  void Issue(const Intent& intent, Goal& goal, Progress& progress);
  Intent Read(const Goal& goal, const Progress& progress) const;

  const Order& operator[](uint32_t index) const { return orders_[index]; }
  std::span<const Vec2> RouteOf(uint32_t index) const {
    return points_.span().subspan(orders_[index].first_point, orders_[index].point_count);
  }

  // Point `leg` of the route, with the offset if it is the last.
  Vec2 TargetOf(uint32_t index, uint32_t leg) const;

  // Has a navigating agent ask for its route again, since it is not where or what it was.
  void Replan(Goal& goal, Progress& progress) const;

  // Aims at point `leg` of the route, or after the last point of a patrol, at the first.
  void StartLeg(uint32_t leg, Goal& goal, Progress& progress) const;

  // `agents` is how many the world has, which a compaction must visit.
  bool IsDueForCompaction(size_t agents) const {
    return size() > 2 * compacted_size_ + agents + 1024;
  }

  // `for_each(renumber)` must call `renumber(goal, progress)` for every agent.
  template <typename ForEach>
  void Compact(const ForEach& for_each) {
    const OrderBook old = *this;
    orders_.Overwrite(0);
    points_.Overwrite(0);
    constexpr uint32_t kDropped = 0xFFFFFFFF;
    std::vector<uint32_t> moved_to(old.orders_.size(), kDropped);
    for_each([&](const Goal& goal, Progress& progress) {
      if ((goal.state & (Goal::kDestination | Goal::kFollow)) == 0) return;
      uint32_t& index = moved_to[progress.order];
      if (index == kDropped) index = Add(old[progress.order], old.RouteOf(progress.order));
      progress.order = index;
    });
    compacted_size_ = size();
  }

 private:
  size_t size() const { return orders_.size() + points_.size(); }
  uint32_t Add(Order order, std::span<const Vec2> route);
  bool LastIs(const Destination& destination) const;

  Column<Order> orders_;
  Column<Vec2> points_;
  size_t compacted_size_ = 0;
};

}  // namespace throng::internal
