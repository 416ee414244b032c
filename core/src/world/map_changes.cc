#include "world/map_changes.h"

#include <algorithm>
#include <array>
#include <bit>

#include "absl/container/inlined_vector.h"

namespace throng::internal {
namespace {

// About this many agents test their routes in a tick, until the period is at its longest.
constexpr size_t kTestsPerTick = 512;

using Changes = absl::InlinedVector<MapChange, 64>;

auto BitsOf(const MapChange& change) {
  return std::bit_cast<std::array<uint32_t, sizeof(MapChange) / 4>>(change);
}

}  // namespace

std::span<const MapChange> MapChangeLog::Of(uint64_t tick) const {
  size_t first = changes_.size();
  while (first > 0 && changes_[first - 1].tick == static_cast<uint32_t>(tick)) --first;
  return all().subspan(first);
}

void MapChangeLog::Add(const Box& box, uint32_t effects, uint64_t tick) {
  if (box.empty()) return;
  // Adding zero turns -0 into 0, so that the order of merging cannot show.
  MapChange change{{box.low + Vec2{}, box.high + Vec2{}}, effects, static_cast<uint32_t>(tick)};
  const std::span<const MapChange> fresh = Of(tick);
  Changes changes(all().begin(), all().end() - std::ssize(fresh));
  if (fresh.size() == kMostInATick ||
      (!fresh.empty() && (fresh[0].effects & MapChange::kMerged) != 0)) {
    for (const MapChange& other : fresh) {
      change.box.Include(other.box);
      change.effects |= other.effects | MapChange::kMerged;
    }
    changes.push_back(change);
  } else {
    const auto place = std::ranges::upper_bound(fresh, BitsOf(change), {}, BitsOf);
    changes.insert(changes.end(), fresh.begin(), place);
    changes.push_back(change);
    changes.insert(changes.end(), place, fresh.end());
  }
  Restore(changes);
}

void MapChangeLog::StartTick(uint64_t tick, size_t navigators) {
  if (changes_.empty()) return;
  const auto period = std::min(std::bit_ceil(static_cast<uint32_t>(1 + navigators / kTestsPerTick)),
                               kLongestPeriod);
  Changes changes;
  for (MapChange change : all()) {
    if (change.period == 0) change.period = period;
    if (static_cast<uint32_t>(tick) - change.tick < change.period) changes.push_back(change);
  }
  Restore(changes);
}

void MapChangeLog::Restore(std::span<const MapChange> changes) {
  std::ranges::copy(changes, changes_.Overwrite(changes.size()));
}

}  // namespace throng::internal
