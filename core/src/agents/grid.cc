#include "agents/grid.h"

#include <bit>
#include <cmath>

namespace throng::internal {
namespace {

// Below this share of the typical radius agents get finer cells, or a packed swarm of them would
// pass the candidate cap.
constexpr float kSmallestTypicalShare = 0.25F;

// Thinner strips would only add lookups, without end for a tiny cell size.
constexpr float kMostStripsPerNeighborDistance = 4;

float PowerOfTwo(int exponent) { return std::bit_cast<float>((127 + exponent) << 23); }

Tier TierOf(const GridLayout& layout, const PopulationStats& stats, uint64_t cell) {
  const int number = static_cast<int>(cell >> GridLayout::kTierShift);
  const int size_class = number / 2 - GridLayout::kClassBias;
  const float scale = PowerOfTwo(size_class);
  const float bound = size_class >= 0 ? layout.largest_typical : 2 * layout.smallest_typical;
  return {.size_class = size_class,
          .pushes_others = number % 2 != 0,
          .largest_radius = stats.LargestRadiusUpTo(bound * scale),
          .neighbor_distance = layout.neighbor_distance * scale,
          .strips_per_unit = 1 / layout.cell_size / scale};
}

// The end of the strip that starts at `begin`, by galloping search.
Row StripEnd(std::span<const SortKey> keys, Row begin) {
  const uint64_t strip = keys[begin].cell >> GridLayout::kStripShift;
  const auto in_strip = [&](const SortKey& key) {
    return key.cell >> GridLayout::kStripShift == strip;
  };
  size_t stride = 1;
  while (begin + stride < keys.size() && in_strip(keys[begin + stride])) stride *= 2;
  const auto last = keys.begin() + static_cast<ptrdiff_t>(std::min(begin + stride, keys.size()));
  const auto first = keys.begin() + static_cast<ptrdiff_t>(begin + stride / 2);
  return static_cast<Row>(std::partition_point(first, last, in_strip) - keys.begin());
}

}  // namespace

// Two agents that each cover `step` head-on must see each other before they touch.
float GridLayout::SightFor(float typical_radius, float step) {
  if (typical_radius == 0) return kLeastSight;
  return std::clamp(std::ceil(2 + 2 * step / typical_radius), kLeastSight, kMostSight);
}

GridLayout GridLayout::For(const Settings& settings, float typical_radius, float sight) {
  // An empty world needs some layout, and any will do.
  const bool arbitrary = typical_radius == 0 && !settings.neighbor_distance && !settings.cell_size;
  if (typical_radius == 0) typical_radius = kMinRadius;
  const float distance = settings.neighbor_distance.value_or(
      std::max(sight * typical_radius, settings.cell_size.value_or(0)));
  const float largest = distance * kGapShare;
  return {.cell_size = std::max(settings.cell_size.value_or(distance),
                                distance / kMostStripsPerNeighborDistance),
          .neighbor_distance = distance,
          .smallest_typical = std::min(typical_radius * kSmallestTypicalShare, largest / 2),
          .largest_typical = largest,
          .arbitrary = arbitrary};
}

void Grid::Index(std::span<const SortKey> keys, const PopulationStats& stats) {
  THRONG_ASSERT(std::is_sorted(keys.begin(), keys.end()));
  tiers.Overwrite(0);
  strips.Overwrite(0);
  for (Row row = 0; row < keys.size();) {
    const uint64_t first_cell = keys[row].cell;
    Tier tier = TierOf(layout, stats, first_cell);
    tier.first_strip = static_cast<uint32_t>(strips.size());
    tier.rows.begin = row;
    while (row < keys.size() && (keys[row].cell ^ first_cell) >> GridLayout::kTierShift == 0) {
      const auto biased = static_cast<int32_t>(keys[row].cell >> GridLayout::kStripShift &
                                               (2 * GridLayout::kMaxStrip + 1));
      const Row end = StripEnd(keys, row);
      strips.Append({biased - GridLayout::kMaxStrip, {row, end}, columns[row], columns[end - 1]});
      row = end;
    }
    tier.strip_count = static_cast<uint32_t>(strips.size()) - tier.first_strip;
    tier.rows.end = row;
    tiers.Append(tier);
  }
}

}  // namespace throng::internal
