// Each candidate is broadcast to all lanes, and becomes one integer of gap and candidate number. A
// sorting network then keeps the least few in order. There are no branches, and since the two loops
// are apart, neither waits for a square root.

#include <algorithm>
#include <bit>

#include "step/phases.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "step/neighbor_search.cc"
#include "hwy/foreach_target.h"
#include "simd/records-inl.h"
#include "simd/shortlist-inl.h"
#include "step/candidates-inl.h"

HWY_BEFORE_NAMESPACE();
namespace throng::internal::HWY_NAMESPACE {
namespace {

// A key is a fixed-point gap over a candidate number. Numbers rise with the row, so equal gaps rank
// by cell and then id, whichever lanes shared the scan.
constexpr int kNumberBits = 18;
constexpr int kGapBits = 32 - kNumberBits;
constexpr int32_t kNumberMask = (1 << kNumberBits) - 1;

// A pile of agents of every size must not cost the cap for each size. So up to three tiers that
// could reach it get all of it, and more than that share.
HWY_INLINE uint32_t CapForEachTier(const World& world) {
  constexpr uint32_t kFullCaps = 3;
  constexpr uint32_t kLeastShare = 32;
  const auto cap = static_cast<uint32_t>(world.settings.maximum_candidate_checks);
  uint32_t large_tiers = 0;
  for (const Tier& tier : world.grid.tiers.span()) large_tiers += tier.rows.size() > cap ? 1 : 0;
  return std::min(cap, std::max(cap * kFullCaps / std::max(large_tiers, 1U), kLeastShare));
}

// Large agents that do not pile up see each small one only a few times. So a tier gets this many
// more candidates for each agent of a finer one, and in any world at least the second number.
constexpr uint64_t kLooksPerSmallAgent = 64;
constexpr uint64_t kSpareLooks = 1 << 20;

HWY_INLINE Search PlanSearch(const Tier& own, const Tier& other, uint32_t cap, uint32_t most,
                             size_t tiers) {
  // A large agent covers more of a finer tier, by area.
  if (const int doublings = std::min(own.size_class - other.size_class, 8); doublings > 0) {
    const uint64_t spare =
        (kLooksPerSmallAgent * other.rows.size() + kSpareLooks) / (tiers * own.rows.size());
    cap = static_cast<uint32_t>(std::min<uint64_t>(cap << 2 * doublings, cap + spare));
  }
  return {.reach = NeighborReach(own, other), .cap = std::min(cap, most)};
}

// Without `kFiltered`, all agents collide with each other.
template <uint32_t kRanks, bool kFiltered>
class NearestNeighbors {
 public:
  HWY_INLINE NearestNeighbors(const AgentTable& agents, Row first)
      : agents_(agents), self_(CountFrom(first)), body_(LoadRecords(&agents.bodies[first])) {
    if (kFiltered) filter_ = LoadRecords(&agents.filters[first]);
    for (Ints& row : rows_) row = self_;
  }

  HWY_INLINE Vec2s position() const { return body_.position; }

  HWY_INLINE void Scan(Mask lanes, const Tier& own, std::span<const Stretch> stretches) {
    if (kFiltered) lanes = lanes & filter_.CollidesWith(kAllLayers, kAllLayers);
    if (!Any(lanes)) return;
    // Adding `zero` to a gap of -span or more leaves it, from 0 up, in the low bits of the
    // mantissa.
    const float span = std::bit_cast<float>(
        (std::bit_cast<uint32_t>(own.neighbor_distance) & 0x7F800000) + (1 << 23));
    const float deepest = span * (1 << (24 - kGapBits));
    const float zero = deepest + span;

    Shortlist<kRanks> nearest;
    const Body* const bodies = agents_.bodies.data();
    const Filter* const filters = agents_.filters.data();
    Ints number = 0;
    for (const Stretch& stretch : stretches) {
      const Tier& tier = *stretch.tier;
      const float distance = std::min(own.neighbor_distance, tier.neighbor_distance);
      const Floats gap_reach = distance * GridLayout::kGapShare;
      // Large and assertive agents rank as if a radius nearer, so that a ring of ordinary ones
      // cannot hide them.
      const bool prominent = tier.assertive || tier.size_class > own.size_class;
      const Floats bias = prominent ? zero - body_.radius : zero;
      const Ints own_number = number + (self_ - stretch.rows.begin);

      nearest.Offer(stretch.rows.begin, stretch.rows.end, [&](Row row) HWY_ATTR {
        const Floats apart = Length(body_.position - bodies[row].position);
        const Floats gap = apart - (body_.radius + bodies[row].radius);
        Mask stranger = ((apart >= distance) & (gap >= gap_reach)) | (number == own_number);
        if (kFiltered)
          stranger = stranger | filter_.Passes(filters[row].layer, filters[row].collision_mask);
        const Ints key = ShiftLeft<kNumberBits>(BitsOf(Max(gap + bias, deepest))) | number;
        number = number + 1;
        return key | AllOnesWhere(stranger);
      });
    }
    Decode(lanes, nearest.Finish(), stretches);
  }

  HWY_INLINE void Write(uint32_t ranks, Row* to) const {
    PrefetchAhead(to, size_t{ranks} * kLanes);
    for (uint32_t rank = 0; rank < ranks; ++rank) Store(rows_[rank], to + size_t{rank} * kLanes);
  }

 private:
  HWY_INLINE void Decode(Mask lanes, std::span<const Ints, kRanks> keys,
                         std::span<const Stretch> stretches) {
    Ints rows[kRanks];
    for (uint32_t rank = 0; rank < kRanks; ++rank) rows[rank] = keys[rank] & kNumberMask;
    // Rows rise with the numbers, so each stretch need only add the gap before it.
    Row end = 0;
    for (const Stretch& stretch : stretches) {
      const Ints last = static_cast<int32_t>(end) - 1;
      const Ints skipped = stretch.rows.begin - std::exchange(end, stretch.rows.end);
      for (Ints& row : rows) row = row + Where(row > last, skipped);
    }
    for (uint32_t rank = 0; rank < kRanks; ++rank)
      Set(lanes & (keys[rank] != Shortlist<kRanks>::kNothing), rows_[rank], rows[rank]);
  }

  const AgentTable& agents_;
  const Ints self_;
  const Bodies body_;
  Filters filter_;
  Ints rows_[kRanks];
};

template <uint32_t kRanks, bool kFiltered>
void SearchBatch(const World& world, RowRange batch, Row* neighbors) {
  const Settings& settings = world.settings;
  // An agent's own row is among its candidates, and is not charged to it.
  const uint32_t cap = CapForEachTier(world) + 1;
  const auto most = static_cast<uint32_t>(kNumberMask / world.grid.tiers.size());
  CandidateFinder finder(world, batch.begin, Scope::kAllRows, OverCap::kTrim);
  for (Row first = batch.begin; first < batch.end; first += kLanes) {
    NearestNeighbors<kRanks, kFiltered> nearest(world.agents, first);
    finder.ForEachGroup(
        {first, std::min(first + kLanes, batch.end)}, nearest.position(),
        [&](const Tier& own, const Tier& other)
            HWY_ATTR { return PlanSearch(own, other, cap, most, world.grid.tiers.size()); },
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
  const auto search = ranks > 8                            ? SearchBatch<16, true>
                      : tick.editor.census().all_collide() ? SearchBatch<8, false>
                                                           : SearchBatch<8, true>;
  tick.ForEachBatch([&](RowRange batch) { search(world, batch, neighbors); },
                    [](RowRange /*asleep*/) {});
}

}  // namespace throng::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace throng::internal {

HWY_EXPORT(FindNeighborsWide);

void FindNeighbors(const Tick& tick) { THRONG_DISPATCH(tick.simd, FindNeighborsWide)(tick); }

}  // namespace throng::internal
#endif
