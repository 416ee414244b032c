#pragma once

#include <cstdint>
#include <span>

#include "base/box.h"
#include "base/column.h"

namespace throng::internal {

// A part of the map that commands have changed.
struct MapChange {
  static constexpr uint32_t kMayBlock = 1 << 0;    // A route through it may now be blocked.
  static constexpr uint32_t kMayShorten = 1 << 1;  // Another route through it may now be cheaper.
  static constexpr uint32_t kLink = 1 << 2;        // A link within it has changed or gone.
  static constexpr uint32_t kMerged = 1 << 3;      // It stands for all the changes of its tick.
  static constexpr uint32_t kBoth = kMayBlock | kMayShorten;

  Box box;
  uint32_t effects = 0;
  uint32_t tick = 0;  // Of the first step after it.
  // Each agent tests its route against it once within this many ticks, a power of two. It is 0
  // until that step.
  uint32_t period = 0;
};

// The recent changes to the map, oldest first. The order of a tick's commands does not show in it.
class MapChangeLog {
 public:
  static constexpr uint32_t kLongestPeriod = 16;
  static constexpr size_t kMostInATick = 32;

  void Add(const Box& box, uint32_t effects, uint64_t tick);

  // Call as a step starts. Drops the changes that all agents have seen.
  void StartTick(uint64_t tick, size_t navigators);

  std::span<const MapChange> all() const { return changes_.span(); }
  std::span<const MapChange> Of(uint64_t tick) const;

  void Restore(std::span<const MapChange> changes);

 private:
  Column<MapChange> changes_;
};

}  // namespace throng::internal
