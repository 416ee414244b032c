#pragma once

#include <memory>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "nav/corridor.h"

namespace throng::internal {

// The waypoints of all routes. Agents that travel together share them. The pool is append-only, so
// it is never copied for a reader's sake, and it is paged, so it is not copied when it grows.
// Compact is its copying garbage collector.
class RoutePool {
 public:
  // Returns where they start. That may be beyond the end of the last.
  uint32_t Add(std::span<const Waypoint> route);

  std::span<const Waypoint> LeftOf(const Corridor& corridor) const {
    if (corridor.next == corridor.stop) return {};
    return {At(corridor.next), corridor.stop - corridor.next};
  }
  size_t size() const { return size_; }

  // `agents` is how many the world has, which a compaction must visit.
  bool IsDueForCompaction(size_t agents) const {
    constexpr size_t kLeastGarbage = 4096;
    return size() > 2 * compacted_size_ + agents + kLeastGarbage;
  }

  // `for_each(visit)` must call `visit(corridor)` for every corridor in use.
  using Visit = absl::FunctionRef<void(Corridor&)>;
  void Compact(absl::FunctionRef<void(Visit)> for_each);

 private:
  static constexpr uint32_t kPage = 256;
  // The pages that one route spans are parts of one allocation.
  struct Pages {
    std::vector<Waypoint*> starts;
    std::vector<std::shared_ptr<std::vector<Waypoint>>> allocations;
  };

  Waypoint* At(uint32_t index) const { return pages_->starts[index / kPage] + index % kPage; }
  size_t capacity() const { return pages_ != nullptr ? pages_->starts.size() * kPage : 0; }
  void Allocate(size_t waypoints);

  std::shared_ptr<const Pages> pages_;
  uint32_t size_ = 0;
  size_t compacted_size_ = 0;
};

}  // namespace throng::internal
