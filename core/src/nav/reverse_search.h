#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "nav/corner_graph.h"

namespace throng::internal {

// Reverse resumable A*: one search from the goal, shared by all agents that go there. Its heuristic
// leads towards `focus`, and it resumes whenever an agent asks from somewhere that it has not
// reached. So it is fully described by those two points and how many corners it has settled.
class ReverseSearch {
 public:
  static constexpr uint32_t kGoal = 0x7FFFFFFF;  // In place of a next corner.

  struct Answer {
    bool final = false;              // No more spreading can improve it.
    std::optional<uint32_t> corner;  // Where to go first.
  };

  // `graph` must stay ready, and as it is.
  ReverseSearch(const CornerGraph& graph, Vec2 goal, Vec2 focus)
      : graph_(graph), goal_(goal), focus_(focus) {}

  // Looks round the goal. Call it before any of the rest; a second call does nothing.
  Work Seed();

  // Whether an agent fits at the goal, and can get there from where it has that sighting.
  bool Serves(const Sighting& sighting) const;

  Answer Ask(Vec2 eye, const Sighting& sighting) const;

  // Spreads until the answer is final, or soon after `budget`.
  Work SpreadFor(Vec2 eye, const Sighting& sighting, Work budget);
  Work Settle(size_t corners);

  bool IsSettled(uint32_t corner) const { return (At(corner).next & kSettled) != 0; }
  uint32_t NextAfter(uint32_t corner) const { return At(corner).next & ~kSettled; }
  float DistanceFrom(uint32_t corner) const { return At(corner).distance; }

  const CornerGraph& graph() const { return graph_; }
  Vec2 focus() const { return focus_; }
  uint32_t settled() const { return settled_; }
  size_t bytes() const;

 private:
  static constexpr uint32_t kSettled = 0x80000000;
  static constexpr uint32_t kPageSize = 64;  // Corners that are near in number are near in space.

  struct Entry {
    float distance = std::numeric_limits<float>::infinity();
    uint32_t next = 0;
  };
  using Page = std::array<Entry, kPageSize>;

  Entry At(uint32_t corner) const {
    const Page* page = pages_[corner / kPageSize].get();
    return page != nullptr ? (*page)[corner % kPageSize] : Entry{};
  }
  Entry& Edit(uint32_t corner);
  void Offer(uint32_t corner, float distance, uint32_t next);
  bool InRegion(uint32_t corner) const;

  const CornerGraph& graph_;
  const Vec2 goal_;
  const Vec2 focus_;
  std::optional<Sighting> seeds_;
  std::vector<std::unique_ptr<Page>> pages_;
  size_t page_count_ = 0;
  std::vector<uint64_t> frontier_;  // A heap of the estimate's bits, and then the corner.
  uint32_t settled_ = 0;
};

}  // namespace throng::internal
