// A k-nearest-neighbour search, with one agent in each lane. Each candidate from the grid is
// broadcast to all lanes, where its nearness and its number are packed into one integer key. A
// sorting network keeps the least k keys in order, so there are no branches.
//
// Nearness is the power distance: the squared distance less the squared sum of the radii. Like the
// gap, it is negative for an overlap, and among equal radii it gives the same order. It needs no
// square root, which would double the cost of a candidate.

#include "step/broadphase/neighbor_search.h"

#include <algorithm>
#include <bit>

#include "base/float_bits.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "step/broadphase/neighbor_search.cc"
#include "hwy/foreach_target.h"
// Once for each instruction set, so after foreach_target.h:
#include "agents/records-inl.h"
#include "simd/top_k-inl.h"
#include "step/broadphase/candidates-inl.h"

HWY_BEFORE_NAMESPACE();
namespace throng::internal::HWY_NAMESPACE {
namespace {

// A key is a fixed-point power over a candidate number. Numbers rise with the row, so ties rank
// by cell and then id, whichever lanes shared the scan.
constexpr int kNumberBits = 17;
constexpr int kPowerBits = 32 - kNumberBits;
constexpr int32_t kNumberMask = (1 << kNumberBits) - 1;

// Turns a power into the fixed-point number at the top of a key, with one addition and no
// conversion.
//
// The floats from one power of two to the next are evenly spaced, and their mantissas count those
// steps. So after adding a large power of two to a small number, the low bits of the sum's mantissa
// hold that number in fixed point. Here kPowerBits bits are to cover the powers from -range to
// range, which makes a step 2 * range / 2^kPowerBits, and the power of two 2^23 steps. Shifting the
// sum's bits left by kNumberBits then drops its sign, its exponent and the unused top of its
// mantissa.
struct PowerEncoding {
  explicit PowerEncoding(float neighbor_distance) {
    // A neighbour's power is at most 4/3 of the squared distance. This leaves room for rounding.
    const float highest = 1.34F * neighbor_distance * neighbor_distance;
    // The least power of two above that.
    const auto range = std::bit_cast<float>((std::bit_cast<uint32_t>(highest) & kExponentMask) +
                                            (1 << kMantissaBits));
    least = range * (1 << (kMantissaBits + 1 - kPowerBits));
    zero = least + range;
  }

  float least;  // The sum for -range, whose bits are all 0. Deeper overlaps rank as this.
  float zero;   // What to add to a power.
};

// A pile of agents of every size must not cost the cap for each size. So up to three tiers that
// could reach it get all of it, and more than that share.
HWY_INLINE uint32_t CapForEachTier(const Settings& settings, const Grid& grid) {
  constexpr uint32_t kFullCaps = 3;
  constexpr uint32_t kLeastShare = 32;
  const auto cap = static_cast<uint32_t>(settings.maximum_candidate_checks);
  uint32_t large_tiers = 0;
  for (const Tier& tier : grid.tiers.span()) large_tiers += tier.rows.size() > cap ? 1 : 0;
  return std::min(cap, std::max(cap * kFullCaps / std::max(large_tiers, 1U), kLeastShare));
}

// Large agents that do not pile up see each small one only a few times. So a tier gets this many
// more candidates for each agent of a finer one, and in any world at least the second number.
constexpr uint64_t kLooksPerSmallAgent = 64;
constexpr uint64_t kSpareLooks = 1 << 20;
// Of radius. Beyond this the cap grows no more, so that it cannot overflow.
constexpr int kMostDoublings = 8;

HWY_INLINE Search PlanSearch(const Tier& own, const Tier& other, uint32_t cap, uint32_t most,
                             size_t tiers) {
  // A large agent covers more of a finer tier, by area.
  if (const int doublings = std::min(own.size_class - other.size_class, kMostDoublings);
      doublings > 0) {
    const uint64_t spare =
        (kLooksPerSmallAgent * other.rows.size() + kSpareLooks) / (tiers * own.rows.size());
    cap = static_cast<uint32_t>(std::min<uint64_t>(cap << 2 * doublings, cap + spare));
  }
  return {.reach = NeighborReach(own, other), .cap = std::min(cap, most)};
}

// What is known of some candidates. The less, the more each costs.
enum class Candidates : uint8_t {
  kOfOneRadius,  // Their keys rise with their distance, so only the nearest need be within reach.
  kOfOwnTier,    // And that is not of those who push others.
  kAny
};

// Without `kFiltered`, no mask keeps two agents apart, and without `kLeveled` no floor does.
template <uint32_t kRanks, bool kFiltered, bool kLeveled>
class NearestNeighbors {
 public:
  HWY_INLINE NearestNeighbors(const AgentTable& agents, Row first, float level_reach,
                              bool one_radius)
      : agents_(agents),
        level_reach_(level_reach),
        one_radius_(one_radius),
        self_(CountFrom(first)),
        body_(LoadRecords(&agents.bodies[first])) {
    if (kFiltered) filter_ = LoadRecords(&agents.filters[first]);
    if (kLeveled) level_ = LoadLevels(&agents.footings[first]);
    for (Ints& row : rows_) row = self_;
  }

  HWY_INLINE Vec2s position() const { return body_.position; }

  // `most` is how many numbers there are for each tier.
  HWY_INLINE void Scan(Mask lanes, const Tier& own, std::span<const CandidateRun> runs,
                       uint32_t most) {
    if (kFiltered) lanes = lanes & filter_.CollidesWith(kAllLayers, kAllLayers);
    if (!Any(lanes)) return;
    TopK<kRanks> nearest;
    Numbering numberings[CandidateFinder::kMaxRuns];
    Numbering* numbering = numberings;
    uint32_t next_number = 0;
    for (auto run = runs.begin(); run != runs.end(); ++numbering) {
      auto end = run + 1;
      while (end != runs.end() && end->tier == run->tier) ++end;
      // Numbering the rows between the strips too makes the numbers quicker to turn back.
      if (end[-1].rows.end - run->rows.begin > most) end = run + 1;
      *numbering = {next_number, run->rows.begin - next_number};
      next_number = end[-1].rows.end - numbering->offset;
      if (one_radius_) {
        Offer<Candidates::kOfOneRadius>(own, {run, end}, numbering->offset, nearest);
      } else if (run->tier == &own && !own.pushes_others) {
        Offer<Candidates::kOfOwnTier>(own, {run, end}, numbering->offset, nearest);
      } else {
        Offer<Candidates::kAny>(own, {run, end}, numbering->offset, nearest);
      }
      run = end;
    }
    Decode(lanes, own, nearest.Finish(), {numberings, numbering});
  }

  HWY_INLINE void Write(uint32_t ranks, RecordOffset* to) const {
    PrefetchAhead(to, size_t{kRanks} * kLanes);
    for (uint32_t rank = 0; rank < ranks; ++rank)
      Store(ShiftLeft<kRecordShift>(rows_[rank]), to + size_t{rank} * kLanes);
  }

 private:
  // From number `first` on, a candidate's row is its number plus `offset`.
  struct Numbering {
    uint32_t first;
    Row offset;
  };

  // Where all have one radius: what turns a squared distance into an encoded power, and the power
  // at which a candidate is out of reach.
  HWY_INLINE Floats EvenShift(const Tier& own) const {
    return PowerEncoding(own.neighbor_distance).zero - Square(body_.radius + body_.radius);
  }
  HWY_INLINE Floats EvenLimit(const Tier& own) const {
    return EvenShift(own) + own.neighbor_distance * own.neighbor_distance;
  }

  // The runs are of one tier.
  template <Candidates kCandidates>
  HWY_INLINE void Offer(const Tier& own, std::span<const CandidateRun> runs, Row offset,
                        TopK<kRanks>& nearest) const {
    const Tier& tier = *runs[0].tier;
    const PowerEncoding encoding(own.neighbor_distance);
    const float distance = std::min(own.neighbor_distance, tier.neighbor_distance);
    const Floats gap_reach = distance * GridLayout::kGapShare;
    // Large agents, and those that push others, rank as if a radius nearer, so that a ring of
    // ordinary ones cannot hide them.
    const bool prominent = tier.pushes_others || tier.size_class > own.size_class;
    const Floats head_start = prominent ? body_.radius : 0;
    const Ints own_number = self_ - offset;
    const Bodies body = body_;
    const Floats even_shift = EvenShift(own);
    const Floats even_limit = EvenLimit(own);
    const Body* const bodies = agents_.bodies.data();
    const Filter* const filters = agents_.filters.data();
    const Footing* const footings = agents_.footings.data();
    for (const CandidateRun& run : runs) {
      Ints number = run.rows.begin - offset;
      nearest.Offer(run.rows.begin, run.rows.end, [&](size_t row) HWY_ATTR {
        const Floats apart_squared = LengthSquared(body.position - bodies[row].position);
        const Floats radii = body.radius + bodies[row].radius;
        const Floats shift =
            kCandidates == Candidates::kOfOneRadius ? even_shift : encoding.zero - Square(radii);
        Floats power = apart_squared + shift;
        Mask rejected{};
        if (kCandidates == Candidates::kOfOneRadius) power = Min(power, even_limit);
        if (kCandidates == Candidates::kOfOwnTier) rejected = power >= shift + distance * distance;
        if (kCandidates == Candidates::kAny) {
          // It ranks as one of the agent's own size would, across the same gap.
          const Floats gap = Sqrt(apart_squared) - radii;
          rejected = (apart_squared >= distance * distance) & (gap >= gap_reach);
          power =
              Max((gap - head_start) * (Abs(gap - head_start) + body.radius * 4) + encoding.zero,
                  encoding.least);
        }
        rejected = rejected | (number == own_number);
        if (kFiltered)
          rejected = rejected | filter_.Passes(filters[row].layer, filters[row].collision_mask);
        if (kLeveled) rejected = rejected | ~(Abs(level_ - footings[row].level) < level_reach_);
        const Ints key = ShiftLeft<kNumberBits>(BitsOf(power)) | number;
        number = number + 1;
        return key | AllOnesWhere(rejected);
      });
    }
  }

  HWY_INLINE void Decode(Mask lanes, const Tier& own, const Ints* keys,
                         std::span<const Numbering> all) {
    if (all.empty()) return;
    // The least key that is out of reach.
    const Ints beyond =
        one_radius_ ? ShiftLeft<kNumberBits>(BitsOf(EvenLimit(own))) : Ints(TopK<kRanks>::kNothing);
    Ints offsets[kRanks];
    for (Ints& offset : offsets) offset = all[0].offset;
    for (const Numbering& later : all.subspan(1)) {
      for (uint32_t rank = 0; rank < kRanks; ++rank)
        Set(~((keys[rank] & kNumberMask) < later.first), offsets[rank], later.offset);
    }
    for (uint32_t rank = 0; rank < kRanks; ++rank) {
      Set(lanes & (UnsignedMax(keys[rank], beyond) != keys[rank]), rows_[rank],
          (keys[rank] & kNumberMask) + offsets[rank]);
    }
  }

  const AgentTable& agents_;
  const float level_reach_;
  const bool one_radius_;  // And nobody pushes others, so there is one tier.
  const Ints self_;
  const Bodies body_;
  Filters filter_;
  Floats level_;
  Ints rows_[kRanks];
};

template <uint32_t kRanks, bool kFiltered, bool kLeveled>
void SearchBatch(const StepContext& step, const AgentTable& agents, const Grid& grid,
                 RowRange batch, RecordOffset* neighbors) {
  const Settings& settings = step.settings;
  const auto ranks = static_cast<uint32_t>(settings.maximum_neighbors);
  // An agent's own row is among its candidates, and is not charged to it.
  const uint32_t cap = CapForEachTier(settings, grid) + 1;
  const auto most = static_cast<uint32_t>(kNumberMask / grid.tiers.size());
  const bool one_radius =
      step.stats.AllHaveOneRadius() && grid.tiers.size() == 1 && !grid.tiers[0].pushes_others;
  CandidateFinder finder(agents, grid, batch.begin, Scope::kAllRows, OverCap::kTrim);
  for (Row first = batch.begin; first < batch.end; first += kLanes) {
    NearestNeighbors<kRanks, kFiltered, kLeveled> nearest(agents, first, step.floors.reach,
                                                          one_radius);
    finder.ForEachGroup(
        {first, std::min(first + kLanes, batch.end)}, nearest.position(),
        [&](const Tier& own, const Tier& other)
            HWY_ATTR { return PlanSearch(own, other, cap, most, grid.tiers.size()); },
        [&](Mask lanes, const Tier& own, std::span<const CandidateRun> runs)
            HWY_ATTR { nearest.Scan(lanes, own, runs, most); });
    nearest.Write(ranks, neighbors + size_t{first} * ranks);
  }
}

template <bool kLeveled>
auto SearchFor(size_t ranks, bool all_collide) {
  return ranks > 8     ? SearchBatch<16, true, kLeveled>
         : all_collide ? SearchBatch<8, false, kLeveled>
                       : SearchBatch<8, true, kLeveled>;
}

}  // namespace

void FindNeighborsWide(const StepContext& step, const AgentTable& agents, const Grid& grid,
                       NeighborLists& neighbors) {
  neighbors.ranks = step.settings.maximum_neighbors;
  neighbors.lanes = kLanes;
  THRONG_ASSERT(neighbors.ranks <= kMaxNeighbors && grid.columns.size() == agents.size());
  RecordOffset* entries =
      neighbors.entries.Overwrite((agents.size() + kWidestVector) * neighbors.ranks);
  const auto search = agents.has_levels()
                          ? SearchFor<true>(neighbors.ranks, step.stats.all_collide())
                          : SearchFor<false>(neighbors.ranks, step.stats.all_collide());
  step.ForEachBatch(
      agents.size(), [&](RowRange batch) { search(step, agents, grid, batch, entries); },
      [](RowRange /*asleep*/) {});
}

}  // namespace throng::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace throng::internal {

HWY_EXPORT(FindNeighborsWide);

void FindNeighbors(const StepContext& step, const AgentTable& agents, const Grid& grid,
                   NeighborLists& neighbors) {
  THRONG_DISPATCH(step.simd, FindNeighborsWide)(step, agents, grid, neighbors);
}

}  // namespace throng::internal
#endif
