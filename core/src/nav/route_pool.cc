#include "nav/route_pool.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"

namespace throng::internal {

uint32_t RoutePool::Add(std::span<const Waypoint> route) {
  if (route.empty()) return size_;
  if (size_ + route.size() > capacity()) Allocate(route.size());
  std::ranges::copy(route, At(size_));
  return std::exchange(size_, size_ + static_cast<uint32_t>(route.size()));
}

void RoutePool::Allocate(size_t waypoints) {
  // An allocation grows with the pool up to here, which takes about a millisecond to clear.
  constexpr size_t kMostAtOnce = 1 << 16;
  size_ = static_cast<uint32_t>(capacity());
  const size_t count = std::max(waypoints, std::min<size_t>(size_, kMostAtOnce)) / kPage + 1;
  const auto memory = std::make_shared<std::vector<Waypoint>>(count * kPage);
  Pages pages = pages_ != nullptr ? *pages_ : Pages();
  for (size_t page = 0; page < count; ++page) pages.starts.push_back(&(*memory)[page * kPage]);
  pages.allocations.push_back(memory);
  pages_ = std::make_shared<const Pages>(std::move(pages));
}

void RoutePool::Compact(absl::FunctionRef<void(Visit)> for_each) {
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
  pages_.reset();
  size_ = 0;
  for_each([&](Corridor& corridor) {
    const uint32_t count = corridor.stop - corridor.next;
    if (count == 0) return void(corridor.next = corridor.stop = 0);
    Use& use = uses.at(corridor.stop);
    if (use.new_stop == 0) {
      Add(old.LeftOf({.next = use.next, .stop = corridor.stop}));
      use.new_stop = size_;
    }
    corridor.stop = use.new_stop;
    corridor.next = use.new_stop - count;
  });
}

}  // namespace throng::internal
