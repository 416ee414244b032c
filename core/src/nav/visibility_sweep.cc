// A front-to-back visibility sweep with an angular depth buffer. It visits walls and corners from
// the eye outwards, and keeps for each direction the distance beyond which nothing can be seen.
// So the work follows what is in sight, not the size of the map.

#include "nav/visibility_sweep.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

namespace throng::internal {
namespace {

constexpr int kBins = 64;
// A corner in sight stands in for all further ones this many bins to either side of its own.
constexpr int kStandIn = 2;
static_assert(Sighting::kMostCorners == kBins / (kStandIn + 1));
// Walls that are too far off to fill a bin can still do so together, slice by slice.
constexpr int kSlices = 32;
constexpr float kUnbounded = 1e9F;

constexpr Work kNodeWork = 12;
constexpr Work kItemWork = 3;
constexpr Work kShadowWork = 4;

// Rises from 0 to kBins anticlockwise, like an angle but without a library call.
float Bearing(Vec2 v) {
  constexpr float kEighth = kBins / 8.0F;
  if (std::abs(v.x) >= std::abs(v.y)) return kEighth * ((v.x > 0 ? 1 : 5) + v.y / v.x);
  return kEighth * ((v.y > 0 ? 3 : 7) - v.x / v.y);
}

// The unit vectors between the bins, with the first again at the end.
struct Spokes {
  Spokes() {
    for (int i = 0; i <= kBins; ++i) {
      Vec2 v{1, static_cast<float>(i % (kBins / 4)) / (kBins / 8.0F) - 1};
      for (int turns = i / (kBins / 4); turns > 0; --turns) v = Left(v);
      x[i] = Normalized(v).x;
      y[i] = Normalized(v).y;
    }
  }

  std::array<float, kBins + 1> x;
  std::array<float, kBins + 1> y;
};

class Lookout {
 public:
  Lookout(Vec2 eye, std::span<const Corner> corners, const BoxTree& tree, Terrain& terrain)
      : eye_(eye),
        corners_(corners),
        terrain_(terrain),
        trees_{&terrain.obstacles().walls().tree, &tree} {
    depths_.fill(kUnbounded);
    queue_.clear();
    for (const uint32_t which : {kWalls, kCorners}) {
      if (const auto levels = trees_[which]->levels(); !levels.empty())
        Expand(which, levels.size() - 1, 0);
    }
  }

  Sighting Run() {
    while (!queue_.empty()) {
      std::pop_heap(queue_.begin(), queue_.end(), std::greater());
      const Entry entry = queue_.back();
      queue_.pop_back();
      terrain_.work += kItemWork;
      const float distance = std::bit_cast<float>(static_cast<uint32_t>(entry.order >> 32));
      if (distance > horizon_) break;
      const uint32_t index = entry.index;
      if (entry.level == 0 && entry.tree == kCorners) {
        TryCorner(index, distance);
      } else if (Matters(BoxOf(entry.tree, entry.level, index), distance)) {
        entry.level > 0 ? Expand(entry.tree, entry.level - 1, index)
                        : Shade(terrain_.obstacles().walls().items[index]);
      }
    }
    sighting_.depends_on.Include(eye_);
    for (int i = 0; i <= kBins; ++i) {
      const float depth = std::max(depths_[i % kBins], depths_[(i + kBins - 1) % kBins]);
      sighting_.depends_on.Include(eye_ + Vec2{kSpokes.x[i], kSpokes.y[i]} * (1.01F * depth));
    }
    return sighting_;
  }

 private:
  static constexpr uint32_t kWalls = 0;
  static constexpr uint32_t kCorners = 1;

  // A box of one of the trees.
  struct Entry {
    // Its distance, and then whatever puts every box before the corners that it may hold.
    uint64_t order;
    uint32_t index;
    uint16_t tree;
    uint16_t level;

    friend auto operator<=>(const Entry&, const Entry&) = default;
  };

  // The slices of a bin that are hidden beyond a depth.
  struct Shadow {
    uint32_t slices;
    float depth;
  };

  // From the eye. A wall casts its shadow as thick as the agent makes it.
  Box BoxOf(uint32_t tree, size_t level, uint32_t index) const {
    const Box box =
        trees_[tree]->levels()[level][index / BoxTree::kFanOut][index % BoxTree::kFanOut];
    return Box{box.low - eye_, box.high - eye_}.Grown(tree == kWalls ? terrain_.radius() : 0);
  }

  void Expand(uint32_t tree, size_t level, uint32_t node) {
    terrain_.work += kNodeWork;
    for (uint32_t index = node * BoxTree::kFanOut; index < (node + 1) * BoxTree::kFanOut; ++index) {
      const Box box = BoxOf(tree, level, index);
      if (box.empty()) return;
      const float distance = Length(
          {std::max({box.low.x, -box.high.x, 0.0F}), std::max({box.low.y, -box.high.y, 0.0F})});
      if (distance > horizon_) continue;
      queue_.push_back(
          {uint64_t{std::bit_cast<uint32_t>(distance)} << 32 | (level == 0 && tree == kCorners),
           index, static_cast<uint16_t>(tree), static_cast<uint16_t>(level)});
      std::push_heap(queue_.begin(), queue_.end(), std::greater());
    }
  }

  // It errs towards yes, so that the result does not depend on how the trees group things.
  bool Matters(const Box& box, float distance) const {
    if (distance <= terrain_.radius()) return true;
    const float middle = Bearing(box.low + box.high);
    float least = 0;
    float most = 0;
    for (const Vec2 point :
         {box.low, box.high, Vec2{box.low.x, box.high.y}, Vec2{box.high.x, box.low.y}}) {
      float turn = Bearing(point) - middle;
      turn += turn > kBins / 2.0F ? -kBins : turn < -kBins / 2.0F ? kBins : 0;
      least = std::min(least, turn);
      most = std::max(most, turn);
    }
    const auto last = static_cast<int>(middle + most + kBins + 0.01F);
    for (auto bin = static_cast<int>(middle + least + kBins - 0.01F); bin <= last; ++bin) {
      if (distance <= kSlack * depths_[bin % kBins]) return true;
    }
    return false;
  }

  void TryCorner(uint32_t index, float distance) {
    if (distance == 0) return;
    const int bin = static_cast<int>(Bearing(corners_[index].position - eye_)) % kBins;
    if ((taken_ >> bin & 1) != 0 || distance > kSlack * depths_[bin] ||
        !terrain_.IsClear(eye_, corners_[index].position))
      return;
    sighting_.indexes[sighting_.count++] = index;
    for (int side = bin + kBins - kStandIn; side <= bin + kBins + kStandIn; ++side) {
      taken_ |= uint64_t{1} << side % kBins;
      depths_[side % kBins] = std::min(depths_[side % kBins], distance);
    }
    UpdateHorizon();
  }

  // By the chord between the two points at which lines from the eye touch it.
  void Shade(const Wall& wall) {
    if (!terrain_.Blocks(wall.layer, wall.collides_with)) return;
    terrain_.work += kShadowWork;
    const float radius =
        0.98F * std::min(wall.radius + terrain_.radius(), Length(NearestOn(wall, eye_) - eye_));
    if (radius == 0) return;
    const auto tangents = [&](Vec2 end) {
      const float share = std::min(radius * radius / Dot(end, end), 1.0F);
      const Vec2 half = Left(end) * std::sqrt(share * (1 - share));
      return std::pair(end * (1 - share) - half, end * (1 - share) + half);
    };
    const auto [right_a, left_a] = tangents(wall.center - eye_ - wall.axis * wall.half_length);
    const auto [right_b, left_b] = tangents(wall.center - eye_ + wall.axis * wall.half_length);
    Shade(Cross(right_a, right_b) > 0 ? right_a : right_b,
          Cross(left_a, left_b) > 0 ? left_b : left_a);
    UpdateHorizon();
  }

  // The line from `a` to `b` runs anticlockwise.
  void Shade(Vec2 a, Vec2 b) {
    const float area = Cross(a, b);
    if (area <= 0) return;
    const float from = Bearing(a);
    const float to = Bearing(b) + (Bearing(b) < from ? kBins : 0);
    if (to - from > kBins / 2.0F) return;
    const auto first = static_cast<int>(from * kSlices) + 1;
    const auto end = static_cast<int>(to * kSlices);
    float depth = Length(a);
    for (int slice = first; slice < end;) {
      const int bin = slice / kSlices % kBins;
      const int stop = std::min(end, (slice / kSlices + 1) * kSlices);
      const float closing = Cross({kSpokes.x[bin + 1], kSpokes.y[bin + 1]}, b - a);
      const float next_depth = stop == end ? Length(b) : closing > 0 ? area / closing : kUnbounded;
      Cover(bin, ~0U >> (kSlices - (stop - slice)) << slice % kSlices, std::max(depth, next_depth));
      depth = next_depth;
      slice = stop;
    }
  }

  void Cover(int bin, uint32_t slices, float depth) {
    Shadow& shadow = shadows_[bin];
    if (slices == ~0U) {
      depths_[bin] = std::min(depths_[bin], depth);
    } else if ((slices & ~shadow.slices) != 0) {
      shadow = {shadow.slices | slices, std::max(shadow.depth, depth)};
      if (shadow.slices == ~0U) depths_[bin] = std::min(depths_[bin], shadow.depth);
    }
  }

  void UpdateHorizon() {
    // Positive floats order like their bits, and the compiler makes vectors of integers.
    int32_t deepest = 0;
    for (const float depth : depths_) deepest = std::max(deepest, std::bit_cast<int32_t>(depth));
    horizon_ = kSlack * std::bit_cast<float>(deepest);
  }

  static constexpr float kSlack = 1.001F;  // For rounding.
  static inline const Spokes kSpokes;
  static inline thread_local std::vector<Entry> spare_queue_;

  const Vec2 eye_;
  const std::span<const Corner> corners_;
  Terrain& terrain_;
  const std::array<const BoxTree*, 2> trees_;
  std::vector<Entry>& queue_ = spare_queue_;
  std::array<float, kBins> depths_;
  std::array<Shadow, kBins> shadows_{};
  float horizon_ = kUnbounded;
  uint64_t taken_ = 0;  // A bit for each bin that a corner stands in for.
  Sighting sighting_;
};

}  // namespace

Sighting LookAround(Vec2 eye, std::span<const Corner> corners, const BoxTree& tree,
                    Terrain& terrain) {
  return corners.empty() ? Sighting{} : Lookout(eye, corners, tree, terrain).Run();
}

}  // namespace throng::internal
