#pragma once

#include <span>

#include "absl/container/flat_hash_map.h"
#include "base/column.h"
#include "nav/route.h"

namespace throng::internal {

// What a navigating agent knows of its route, besides its Goal.
struct Corridor {
  static constexpr uint32_t kOffsetTurns = 1 << 0;  // `group_offset` is in the frame of its travel.
  static constexpr uint32_t kOwnSearch = 1 << 1;    // It no longer shares its formation's route.
  static constexpr uint32_t kPartial = 1 << 2;      // The route goes on beyond its last waypoint.
  static constexpr uint32_t kRounding = 1 << 3;     // The route bends round the next waypoint.
  static constexpr uint32_t kPlanned = 1 << 4;      // `end` and `anchor` have been set.
  static constexpr uint32_t kQueued = 1 << 5;       // It has asked for a route.
  static constexpr uint32_t kBlocked = 1 << 6;      // Something has been put on it, further on.

  bool Has(uint32_t flag) const { return (flags & flag) != 0; }

  Place end;     // Of this leg, or the nearest that it can get to that.
  Place anchor;  // What the route was planned for: the leg's end, or the middle of a formation.
  Vec2 forward;  // It has passed its next waypoint once it is beyond it in this direction.
  Vec2 group_offset;  // From the middle of its group: ahead, and to the left.
  // Its waypoints in the RoutePool, from the one that Goal::target is at or beside.
  uint32_t next = 0;
  uint32_t stop = 0;
  float length_left = 0;  // Of its route, when it came to rest behind others.
  uint32_t since = 0;     // The tick when it asked for a route, if kQueued, or else got this one.
  uint32_t flags = 0;
};

// An agent's way along a link.
struct Transit {
  LinkId link = 0;
  Place from;
  Place to;
  float seconds = 0;
};

// The waypoints of all routes. Agents that travel together share them. The pool is append-only, so
// it is never copied for a reader's sake, and Compact is its copying garbage collector.
class RoutePool {
 public:
  // Returns where they start.
  uint32_t Add(std::span<const Waypoint> route) {
    const auto first = static_cast<uint32_t>(waypoints_.size());
    for (const Waypoint& waypoint : route) waypoints_.Append(waypoint);
    return first;
  }

  std::span<const Waypoint> LeftOf(const Corridor& corridor) const {
    return waypoints_.span().subspan(corridor.next, corridor.stop - corridor.next);
  }
  size_t size() const { return waypoints_.size(); }

  // `agents` is how many the world has, which a compaction must visit.
  bool IsDueForCompaction(size_t agents) const {
    constexpr size_t kLeastGarbage = 4096;
    return size() > 2 * compacted_size_ + agents + kLeastGarbage;
  }

  // `for_each(visit)` must call `visit(corridor)` for every corridor in use.
  void Compact(const auto& for_each) {
    // For each route, by its end: the agent that has most of it left, and where it is moved to.
    struct Use {
      uint32_t next;
      uint32_t new_stop = 0;
    };
    absl::flat_hash_map<uint32_t, Use> uses;
    for_each([&](const Corridor& corridor) {
      if (corridor.next == corridor.stop) return;
      uint32_t& next = uses.try_emplace(corridor.stop, Use{corridor.next}).first->second.next;
      next = std::min(next, corridor.next);
    });
    compacted_size_ = 0;
    for (const auto& [stop, use] : uses) compacted_size_ += stop - use.next;
    // While many routes are being planned, it grows with little garbage.
    if (size() - compacted_size_ < size() / 3) return;
    const RoutePool old = *this;
    waypoints_.Overwrite(0);
    for_each([&](Corridor& corridor) {
      const uint32_t count = corridor.stop - corridor.next;
      if (count == 0) return void(corridor.next = corridor.stop = 0);
      Use& use = uses.at(corridor.stop);
      if (use.new_stop == 0) {
        Add(old.LeftOf({.next = use.next, .stop = corridor.stop}));
        use.new_stop = static_cast<uint32_t>(size());
      }
      corridor.stop = use.new_stop;
      corridor.next = use.new_stop - count;
    });
  }

 private:
  Column<Waypoint> waypoints_;
  size_t compacted_size_ = 0;
};

}  // namespace throng::internal
