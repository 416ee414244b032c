// Each candidate is broadcast to all lanes and pushed, as one integer of gap and candidate number,
// through a chain of min/max pairs that keeps the nearest few in order. There are no branches.

#include <algorithm>
#include <bit>
#include <limits>

#include "step/phases.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "step/neighbor_search.cc"
#include "hwy/foreach_target.h"
#include "simd/records-inl.h"
#include "step/candidates-inl.h"

HWY_BEFORE_NAMESPACE();
namespace throng::internal::HWY_NAMESPACE {
namespace {

// A key is a signed fixed-point gap over a candidate number. Numbers rise with the row, so equal
// gaps rank by cell and then id, whichever lanes shared the scan.
constexpr int kNumberBits = 18;
constexpr int kGapBits = 32 - kNumberBits;
constexpr int32_t kNumberMask = (1 << kNumberBits) - 1;
constexpr int32_t kNoNeighbor = std::numeric_limits<int32_t>::max();

// Two agents of typical size are neighbours within the neighbour distance. Between others, the
// smaller one's distance counts, and stretches to cover their radii.
HWY_INLINE Search PlanSearch(const Tier& own, const Tier& other, uint32_t cap, uint32_t most) {
  const float distance = std::min(own.neighbor_distance, other.neighbor_distance);
  const float radii = own.largest_radius + other.largest_radius;
  // A large agent covers more of a finer tier, by area.
  const int doublings = std::clamp(own.size_class - other.size_class, 0, 8);
  return {.reach = std::max(distance, radii + distance * GridLayout::kGapShare),
          .cap = std::min(cap << 2 * doublings, most)};
}

template <uint32_t kRanks>
class NearestNeighbors {
 public:
  HWY_INLINE NearestNeighbors(const AgentTable& agents, Row first)
      : agents_(agents),
        self_(CountFrom(first)),
        body_(LoadRecords(&agents.bodies[first])),
        filter_(LoadRecords(&agents.filters[first])) {
    for (Ints& row : rows_) row = self_;
  }

  HWY_INLINE Vec2s position() const { return body_.position; }

  HWY_INLINE void Scan(Mask lanes, const Tier& own, std::span<const Stretch> stretches) {
    lanes = lanes & filter_.CollidesWith(kAllLayers, kAllLayers);
    if (!Any(lanes)) return;
    Ints keys[kRanks];
    for (Ints& key : keys) key = kNoNeighbor;

    // Adding `rounder` leaves a gap as a fixed-point number in the low bits of the mantissa.
    const float span = std::bit_cast<float>(
        (std::bit_cast<uint32_t>(own.neighbor_distance) & 0x7F800000) + (1 << 23));
    const float rounder = span * (1.5F * (1 << (24 - kGapBits)));
    const Floats deepest = -span;

    Ints number = 0;
    for (const Stretch& stretch : stretches) {
      const Tier& tier = *stretch.tier;
      const float distance = std::min(own.neighbor_distance, tier.neighbor_distance);
      const Floats center_reach = Select(lanes, distance, 0);
      const Floats gap_reach = Select(lanes, distance * GridLayout::kGapShare, -kHuge);
      // Large and assertive agents rank as if a radius nearer, so that a ring of ordinary ones
      // cannot hide them.
      const bool prominent = tier.assertive || tier.size_class > own.size_class;
      const Floats head_start = prominent ? body_.radius : 0;

      for (Row row = stretch.rows.begin; row < stretch.rows.end; ++row, number = number + 1) {
        const Body& other = agents_.bodies[row];
        const Filter& filter = agents_.filters[row];
        const Floats apart = Length(body_.position - other.position);
        const Floats gap = apart - (body_.radius + other.radius);
        const Mask neighbor = ((apart < center_reach) | (gap < gap_reach)) & (self_ != row) &
                              filter_.CollidesWith(filter.layer, filter.collision_mask);
        const Ints fixed_gap = BitsOf(Max(gap - head_start, deepest) + rounder);
        Ints key = Select(neighbor, ShiftLeft<kNumberBits>(fixed_gap) | number, kNoNeighbor);
        for (Ints& kept : keys) {
          const Ints further = Max(kept, key);
          kept = Min(kept, key);
          key = further;
        }
      }
    }
    Decode(keys, stretches);
  }

  HWY_INLINE void Write(uint32_t ranks, Row* to) const {
    PrefetchAhead(to, size_t{ranks} * kLanes);
    for (uint32_t rank = 0; rank < ranks; ++rank) Store(rows_[rank], to + size_t{rank} * kLanes);
  }

 private:
  HWY_INLINE void Decode(const Ints (&keys)[kRanks], std::span<const Stretch> stretches) {
    for (uint32_t rank = 0; rank < kRanks; ++rank) {
      const Ints number = keys[rank] & kNumberMask;
      Ints offset = 0;
      int32_t before = 0;
      for (const Stretch& stretch : stretches) {
        Set(number > before - 1, offset, static_cast<int32_t>(stretch.rows.begin) - before);
        before += static_cast<int32_t>(stretch.rows.size());
      }
      Set(keys[rank] != kNoNeighbor, rows_[rank], number + offset);
    }
  }

  const AgentTable& agents_;
  const Ints self_;
  const Bodies body_;
  const Filters filter_;
  Ints rows_[kRanks];
};

template <uint32_t kRanks>
void SearchBatch(const World& world, RowRange batch, Row* neighbors) {
  const Settings& settings = world.settings;
  // An agent's own row is among its candidates, and is not charged to it.
  const auto cap = static_cast<uint32_t>(settings.maximum_candidate_checks) + 1;
  const auto most = static_cast<uint32_t>(kNumberMask / world.grid.tiers.size());
  CandidateFinder finder(world, batch.begin, Scope::kAllRows, OverCap::kTrim);
  for (Row first = batch.begin; first < batch.end; first += kLanes) {
    NearestNeighbors<kRanks> nearest(world.agents, first);
    finder.ForEachGroup(
        {first, std::min(first + kLanes, batch.end)}, nearest.position(),
        [&](const Tier& own, const Tier& other)
            HWY_ATTR { return PlanSearch(own, other, cap, most); },
        [&](Mask lanes, const Tier& own, std::span<const Stretch> stretches)
            HWY_ATTR { nearest.Scan(lanes, own, stretches); });
    nearest.Write(settings.maximum_neighbors, neighbors + NeighborsAt(settings, first));
  }
}

}  // namespace

void FindNeighborsWide(const Tick& tick) {
  const World& world = tick.world;
  const int ranks = world.settings.maximum_neighbors;
  tick.scratch.neighbor_lanes = kLanes;
  Row* neighbors = tick.scratch.neighbors.Overwrite(
      NeighborsAt(world.settings, static_cast<Row>(world.agents.size()) + kWidestVector));
  const auto search = ranks <= 4   ? SearchBatch<4>
                      : ranks <= 8 ? SearchBatch<8>
                                   : SearchBatch<kMaxNeighbors>;
  tick.ForEachBatch([&](RowRange batch) { search(world, batch, neighbors); });
}

}  // namespace throng::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace throng::internal {

HWY_EXPORT(FindNeighborsWide);

void FindNeighbors(const Tick& tick) { THRONG_DISPATCH(tick.simd, FindNeighborsWide)(tick); }

}  // namespace throng::internal
#endif
