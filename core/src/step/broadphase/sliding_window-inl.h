// The search window of one strip's agents, which slides along with them.
//
// From one vector of a strip to the next, the same strips are within reach, and the window has only
// moved a little to the right. So each end of it is a cursor, which a comparison or two moves on.

#if defined(THRONG_STEP_BROADPHASE_SLIDING_WINDOW_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef THRONG_STEP_BROADPHASE_SLIDING_WINDOW_INL_H_
#undef THRONG_STEP_BROADPHASE_SLIDING_WINDOW_INL_H_
#else
#define THRONG_STEP_BROADPHASE_SLIDING_WINDOW_INL_H_
#endif

#include <algorithm>
#include <bit>
#include <span>

#include "agents/grid.h"
#include "simd/wide-inl.h"

HWY_BEFORE_NAMESPACE();
namespace throng::internal::HWY_NAMESPACE {

// Covers the rounding of a distance test.
inline constexpr float kReachMargin = 1.00001F;

// Over the strips of one tier.
class SlidingWindow {
 public:
  static constexpr uint32_t kMostStrips = 6;

  HWY_INLINE bool IsOpenFor(const Strip& own, float reach) const {
    return &own == own_ && reach == reach_;
  }

  // `low` and `high` bound the searchers in y. Strips that end before `first_row` are left out.
  HWY_NOINLINE void Open(const Grid& grid, const Tier& tier, const Strip& own, float reach,
                         float low, float high, Row first_row) {
    own_ = &own;
    reach_ = reach;
    columns_per_unit_ = tier.strips_per_unit * GridLayout::kColumnsPerCell;
    std::span strips =
        grid.StripsBetween(tier, low - reach * kReachMargin, high + reach * kReachMargin);
    fits_ = strips.size() <= kMostStrips;
    count_ = 0;
    if (!fits_) return;
    for (const Strip& strip : strips) {
      if (strip.rows.end > first_row) tracks_[count_++].strip = strip.rows;
    }
    Reset();
  }

  // If not, there are too many strips within reach, and it must not be used.
  HWY_INLINE bool fits() const { return fits_; }

  // Calls `visit(rows)` for each strip, with at least the rows that are within reach of the
  // searchers. `left` and `right` bound those in x, and are the same in all lanes.
  HWY_INLINE void SlideTo(const Grid& grid, Floats left, Floats right, const auto& visit) {
    const Floats reach = reach_ * kReachMargin;
    const Ints first = Floor((left - reach) * columns_per_unit_, GridLayout::kMaxColumn);
    const Ints last = Floor((right + reach) * columns_per_unit_, GridLayout::kMaxColumn);
    if (FirstLane(first) < std::exchange(first_column_, FirstLane(first))) Reset();
    for (Track& track : std::span(tracks_, count_)) {
      track.window = {Skip(grid, {track.window.begin, track.strip.end}, first - 1),
                      Skip(grid, {track.window.end, track.strip.end}, last)};
      visit(track.window);
    }
  }

 private:
  struct Track {
    RowRange strip;
    RowRange window;
  };

  HWY_INLINE void Reset() {
    for (Track& track : std::span(tracks_, count_))
      track.window = {track.strip.begin, track.strip.begin};
  }

  // The first of `rows` that is past `column`. Fast if that is one of the first few.
  HWY_INLINE static Row Skip(const Grid& grid, RowRange rows, Ints column) {
    constexpr uint32_t kLookAhead = std::min(3 * kLanes, 32U);
    static_assert(kLookAhead <= Column<int32_t>::kPadding);
    const int32_t* columns = grid.columns.data() + rows.begin;
    uint64_t past = uint64_t{1} << kLookAhead;
    for (uint32_t i = 0; i < kLookAhead; i += kLanes)
      past |= uint64_t{Bits(Load(columns + i) > column)} << i;
    const uint32_t skipped = std::min<uint32_t>(std::countr_zero(past), rows.size());
    if (skipped < kLookAhead) return rows.begin + skipped;
    return grid.LowerBound({rows.begin + skipped, rows.end}, FirstLane(column) + 1);
  }

  const Strip* own_ = nullptr;
  float reach_ = 0;
  float columns_per_unit_ = 0;
  int32_t first_column_ = 0;
  bool fits_ = false;
  uint32_t count_ = 0;
  Track tracks_[kMostStrips];
};

}  // namespace throng::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
