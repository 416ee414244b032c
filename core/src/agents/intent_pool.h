#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "agents/records.h"
#include "base/column.h"
#include "throng/intent.h"

namespace throng::internal {

// The parts of orders that a step seldom needs. The pool is append-only, so
// it is never copied for a reader's sake. Compact is its copying garbage collector.
class IntentPool {
 public:
  struct Order {
    AgentId leader = 0;  // Or the agent that it pursues.
    float distance = 0;  // To keep from that one, or the radius to wander in.
    uint32_t first_point = 0;
    uint32_t point_count = 0;  // The waypoints, then the destination or the centre to wander round.
    uint32_t terms = 0;        // Of a pursuit or a wander.
    Vec2 offset;
    std::optional<float> z;
    bool patrol = false;
    bool navigate = false;
    bool reports_waypoints = false;
    bool has_heights = false;  // Each follows the route as a point's x.

    bool has_offset() const { return offset != Vec2{}; }
  };

  // What few orders have. The defaults are at index 0.
  struct Terms {
    uint64_t obstacle = 0;
    std::optional<uint32_t> blocked_by;
    std::optional<float> leash;
    Vec2 leash_anchor;
    std::optional<uint32_t> afterwards;  // An order.
    float speed_afterwards = 0;
    float pause_seconds = 0;

    friend bool operator==(const Terms&, const Terms&) = default;
  };

  IntentPool() { terms_.Append({}); }

  // Fills in the agent's records for a new intent. Agents given one destination in a row share an
  // order.
  void Issue(const Intent& intent, AgentInputs& agent);
  // The same for an agent with these records. If it is on its way to a place near the new one, it
  // keeps its route and its stuck timer. If the two differ by less than its radius, and that is
  // little beside how far it is from them, it also keeps its place in a pack. A pursuer with
  // the same target keeps its place.
  void Reissue(const Intent& intent, AgentInputs& agent);
  void Reissue(const Destination& destination, AgentInputs& agent);
  // Makes its present destination a waypoint on the way to this one, or has it go there after its
  // pursuit. False if it would have too many waypoints.
  bool Append(const Destination& destination, AgentInputs& agent);
  Intent Read(const Goal& goal, const Progress& progress) const;

  // Whether the agent has this very order already.
  bool Holds(const AgentInputs& agent, const Destination& destination) const;

  // Drops the intent.
  static void Clear(Goal& goal, Progress& progress) {
    goal = {};
    progress = {};
  }

  const Order& operator[](uint32_t index) const { return orders_[index]; }
  std::span<const Vec2> RouteOf(uint32_t index) const {
    return points_.span().subspan(orders_[index].first_point, orders_[index].point_count);
  }

  const Terms& TermsOf(uint32_t index) const { return terms_[orders_[index].terms]; }
  // Of point `leg` of the route, if the order gives one.
  std::optional<float> HeightOf(uint32_t index, uint32_t leg) const;
  // Point `leg` of the route, with the offset if it is the last.
  Vec2 TargetOf(uint32_t index, uint32_t leg) const;

  // Has a navigating agent ask for its route again, after a change to its position or type.
  void Replan(Goal& goal, Progress& progress) const;

  // Aims at point `leg` of the route, or after the last point of a patrol, at the first.
  void StartLeg(uint32_t leg, Goal& goal, Progress& progress) const;

  // `agents` is how many the world has, which a compaction must visit.
  bool IsDueForCompaction(size_t agents) const {
    return size() > 2 * compacted_size_ + agents + kLeastGarbage;
  }

  // `for_each(renumber)` must call `renumber(goal, progress)` for every agent.
  template <typename ForEach>
  void Compact(const ForEach& for_each) {
    const IntentPool old = *this;
    orders_.Overwrite(0);
    points_.Overwrite(0);
    terms_.Overwrite(1)[0] = {};
    constexpr uint32_t kDropped = 0xFFFFFFFF;
    std::vector<uint32_t> moved_to(old.orders_.size(), kDropped);
    for_each([&](const Goal& goal, Progress& progress) {
      if (!goal.state.Is(IntentKind::kDestination, IntentKind::kFollow)) return;
      uint32_t& index = moved_to[progress.order];
      if (index == kDropped) index = CopyFrom(old, progress.order);
      progress.order = index;
    });
    compacted_size_ = size();
  }

 private:
  // In orders and points. Without it, a small world would be compacted at almost every order.
  static constexpr size_t kLeastGarbage = 1024;

  size_t size() const { return orders_.size() + points_.size() + terms_.size(); }
  uint32_t Add(Order order, std::span<const Vec2> points, const Terms& terms);
  uint32_t Add(const Destination& destination);
  uint32_t CopyFrom(const IntentPool& old, uint32_t index);
  void Issue(const Destination& destination, Goal& goal, Progress& progress);
  void Issue(const Pursue& pursue, AgentInputs& agent);
  void Reissue(const Pursue& pursue, AgentInputs& agent);
  Destination DestinationOf(uint32_t index, float speed) const;
  // In all but its speed.
  bool Matches(uint32_t index, const Destination& destination) const;

  Column<Order> orders_;
  Column<Vec2> points_;
  Column<Terms> terms_;
  size_t compacted_size_ = 0;
};

}  // namespace throng::internal
