// Finds the rows that a vector of agents must examine: a range query on the grid, shared by lanes.
//
// Consecutive agents in the table are neighbours in space, so their search windows nearly coincide:
// it is cheapest to test every lane against the union. A cap counts per agent, though, or results
// would depend on the width. So a group of lanes shares a scan only while even the union is within
// the cap; otherwise it is halved, and a lone agent's window is trimmed.

#if defined(THRONG_STEP_BROADPHASE_CANDIDATES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef THRONG_STEP_BROADPHASE_CANDIDATES_INL_H_
#undef THRONG_STEP_BROADPHASE_CANDIDATES_INL_H_
#else
#define THRONG_STEP_BROADPHASE_CANDIDATES_INL_H_
#endif

#include <algorithm>
#include <bit>
#include <span>

#include "agents/agent_table.h"
#include "agents/grid.h"
#include "base/box.h"
#include "step/broadphase/sliding_window-inl.h"

HWY_BEFORE_NAMESPACE();
namespace throng::internal::HWY_NAMESPACE {

// Consecutive candidates, all of one tier.
struct CandidateRun {
  RowRange rows;
  const Tier* tier;
};

// How the agents of one tier search another.
struct Search {
  float reach;   // Between centres. Negative skips the tier.
  uint32_t cap;  // Candidates for each agent.
};

enum class Scope : uint8_t { kAllRows, kLaterRows };
enum class OverCap : uint8_t { kTrim, kKeepAll };

class CandidateFinder {
 public:
  // Enough for a search some 3,000 times as wide as the smallest agents in it.
  static constexpr uint32_t kMaxRuns = 1024;

  HWY_INLINE CandidateFinder(const AgentTable& agents, const Grid& grid, Row first, Scope scope,
                             OverCap over_cap)
      : grid_(grid),
        bodies_(agents.bodies.data()),
        tier_(grid_.tiers.data()),
        strip_(&*std::partition_point(grid_.strips.span().begin(), grid_.strips.span().end(),
                                      [&](const Strip& s) { return s.rows.end <= first; })),
        scope_(scope),
        over_cap_(over_cap) {}

  // Calls `scan(lanes, own_tier, runs)` for groups of lanes that make up `rows`, which is one
  // vector, later than the last. Runs come in the order of the table. `plan(own, other)` gives
  // the Search between two tiers.
  template <typename Plan, typename Scan>
  HWY_INLINE void ForEachGroup(RowRange rows, Vec2s position, const Plan& plan, const Scan& scan) {
    for (Row begin = rows.begin; begin < rows.end;) {
      while (strip_->rows.end <= begin) ++strip_;
      while (tier_->rows.end <= begin) ++tier_;
      RowRange group{begin, std::min(rows.end, strip_->rows.end)};
      const auto lanes = [&]() HWY_ATTR {
        return FirstLanes(group.end - rows.begin) & ~FirstLanes(begin - rows.begin);
      };
      if (!Slide(group, lanes(), position, plan)) {
        while (!Collect(group, BoundsOf(lanes(), position), plan))
          group.end = begin + group.size() / 2;
      }
      scan(lanes(), *tier_, std::span<const CandidateRun>(runs_, count_));
      begin = group.end;
    }
  }

  // Allows the vector at `first` to be searched again.
  HWY_INLINE void Rewind(Row first) {
    while (strip_->rows.begin > first) --strip_;
    while (tier_->rows.begin > first) --tier_;
  }

  // Whether the group being scanned has lost candidates to the cap.
  HWY_INLINE bool trimmed() const { return trimmed_; }

 private:
  static constexpr size_t kMostWindows = 8;

  HWY_INLINE static Box BoundsOf(Mask lanes, Vec2s position) {
    return {
        {LeastLane(Select(lanes, position.x, kHuge)), LeastLane(Select(lanes, position.y, kHuge))},
        {GreatestLane(Select(lanes, position.x, -kHuge)),
         GreatestLane(Select(lanes, position.y, -kHuge))}};
  }

  HWY_INLINE void BoundStrip() {
    // The windows leave out this share of the strip at either edge. It keeps a search that reaches
    // exactly one strip further from taking in two.
    constexpr float kEdge = 0x1p-12F;
    bounded_strip_ = strip_;
    low_ = (static_cast<float>(strip_->number) + kEdge) / tier_->strips_per_unit;
    high_ = (static_cast<float>(strip_->number + 1) - kEdge) / tier_->strips_per_unit;
  }

  // The usual way to list the runs. False if it does not serve, as in a pile.
  template <typename Plan>
  HWY_INLINE bool Slide(RowRange group, Mask lanes, Vec2s position, const Plan& plan) {
    if (strip_ != bounded_strip_) BoundStrip();
    if (grid_.tiers.size() > kMostWindows ||
        Any(lanes & ((position.y < low_) | (position.y > high_)))) {
      return false;
    }
    const Floats left = Least(Select(lanes, position.x, kHuge));
    const Floats right = Greatest(Select(lanes, position.x, -kHuge));
    const bool later_rows = scope_ == Scope::kLaterRows;
    const Row first_row = later_rows ? group.begin + 1 : 0;
    CandidateRun* next = runs_;
    SlidingWindow* windows = windows_;
    for (const Tier& tier : grid_.tiers.span()) {
      SlidingWindow& window = *windows++;
      const Search search = plan(*tier_, tier);
      if (search.reach < 0 || tier.rows.end <= first_row) continue;
      if (!window.IsOpenFor(*strip_, search.reach))
        window.Open(grid_, tier, *strip_, search.reach, low_, high_,
                    later_rows ? strip_->rows.begin : 0);
      if (!window.fits()) return false;
      uint32_t total = 0;
      window.SlideTo(grid_, left, right, [&](RowRange rows) {
        rows.begin = std::min(std::max(rows.begin, first_row), rows.end);
        *next = {rows, &tier};
        next += rows.size() > 0;
        total += rows.size();
      });
      if (total > search.cap) return false;
    }
    count_ = next - runs_;
    trimmed_ = false;
    return true;
  }

  // Lists the runs from scratch. False if the group must be split.
  template <typename Plan>
  HWY_NOINLINE bool Collect(RowRange group, const Box& bounds, const Plan& plan) {
    const bool alone = group.size() == 1;
    count_ = 0;
    trimmed_ = false;
    for (const Tier& tier : grid_.tiers.span()) {
      if (scope_ == Scope::kLaterRows && &tier < tier_) continue;
      const Search search = plan(*tier_, tier);
      if (search.reach < 0) continue;
      const Box window = bounds.Grown(search.reach * kReachMargin);
      const int32_t first_column = tier.ColumnAt(window.low.x);
      const int32_t last_column = tier.ColumnAt(window.high.x);
      const uint32_t first_run = count_;
      uint32_t total = 0;
      const std::span strips = grid_.StripsBetween(tier, window.low.y, window.high.y);
      // Too many strips are sampled evenly, so that what the agent sees has no bias.
      size_t stride = 1;
      if (count_ + strips.size() > kMaxRuns) {
        if (!alone || count_ == kMaxRuns) return trimmed_ = alone;
        stride = strips.size() * 2 / (kMaxRuns - count_) + 1;
        trimmed_ = true;
      }
      for (size_t i = stride / 2; i < strips.size(); i += stride) {
        const Strip& strip = strips[i];
        RowRange rows = strip.rows;
        if (scope_ == Scope::kLaterRows) rows.begin = std::max(rows.begin, group.begin + 1);
        if (rows.begin >= rows.end) continue;
        rows.begin = std::max(rows.begin, grid_.Seek(strip, first_column));
        rows.end = grid_.SearchFrom(rows.begin, rows, last_column + 1);
        runs_[count_] = {rows, &tier};
        count_ += rows.size() > 0;
        total += rows.size();
      }
      if (total <= search.cap) continue;
      if (!alone) return false;
      if (over_cap_ == OverCap::kTrim) Trim(first_run, search.cap, group.begin);
    }
    return true;
  }

  // Shortens the longest runs from `first` on to fit `cap`, keeping the candidates nearest to
  // the agent at `row`. In a pile, agents thus see different parts of it.
  void Trim(uint32_t first, uint32_t cap, Row row) {
    trimmed_ = true;
    const std::span<CandidateRun> runs(runs_ + first, runs_ + count_);
    uint32_t longest = 1;
    for (uint32_t step = std::bit_floor(cap); step > 0; step /= 2) {
      uint32_t total = 0;
      for (const CandidateRun& s : runs) total += std::min(s.rows.size(), longest + step);
      if (total <= cap) longest += step;
    }
    for (CandidateRun& run : runs) {
      RowRange& rows = run.rows;
      if (rows.size() <= longest) continue;
      const Row middle = rows.begin <= row && row < rows.end
                             ? row
                             : grid_.LowerBound(rows, run.tier->ColumnAt(bodies_[row].position.x));
      rows.begin =
          std::min(middle - std::min(longest / 2, middle - rows.begin), rows.end - longest);
      rows.end = rows.begin + longest;
    }
  }

  const Grid& grid_;
  const Body* bodies_;
  const Tier* tier_;
  const Strip* strip_;
  const Scope scope_;
  const OverCap over_cap_;
  // The windows serve the agents of this strip that are within these heights.
  const Strip* bounded_strip_ = nullptr;
  float low_ = 0;
  float high_ = 0;
  SlidingWindow windows_[kMostWindows];
  bool trimmed_ = false;
  uint32_t count_ = 0;
  CandidateRun runs_[kMaxRuns];
};

}  // namespace throng::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
