// Goes through walls and corners from the eye outwards, and keeps how far it can still matter to
// look in each direction. So the work follows what is in sight, not the size of the map.

#include "route/lookout.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

namespace throng::internal {
namespace {

constexpr int kBinsPerCone = 4;
constexpr int kBins = Sighting::kCones * kBinsPerCone;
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
    const int cone = bin / kBinsPerCone;
    if ((found_ >> cone & 1) != 0 || distance > kSlack * depths_[bin] ||
        !terrain_.IsClear(eye_, corners_[index].position))
      return;
    found_ |= 1U << cone;
    sighting_.indexes[sighting_.count++] = index;
    for (float& depth : std::span(depths_).subspan(cone * kBinsPerCone, kBinsPerCone))
      depth = std::min(depth, distance);
    UpdateHorizon();
  }

  void Shade(const Wall& wall) {
    if (!terrain_.Blocks(wall.layer, wall.collides_with)) return;
    const Vec2 center = wall.center - eye_;
    if (wall.half_length > 0)
      Shade(center - wall.axis * wall.half_length, center + wall.axis * wall.half_length);
    // The chord between the tangents to its nearest disc, which also covers a joint with the next
    // wall.
    const Vec2 nearest = NearestOn(wall, eye_) - eye_;
    const float distance = Length(nearest);
    if (distance > 0) {
      const float sine = 0.98F * std::min((wall.radius + terrain_.radius()) / distance, 1.0F);
      const Vec2 middle = nearest * (1 - sine * sine);
      const Vec2 half = Left(nearest) * (sine * std::sqrt(1 - sine * sine));
      Shade(middle - half, middle + half);
    }
    UpdateHorizon();
  }

  // A bin ends at a line that crosses both its sides.
  void Shade(Vec2 a, Vec2 b) {
    terrain_.work += kShadowWork;
    if (Cross(a, b) < 0) std::swap(a, b);
    const float area = Cross(a, b);
    if (area == 0) return;
    const float from = Bearing(a);
    const float to = Bearing(b);
    const float turn = to >= from ? to - from : to - from + kBins;
    if (turn > kBins / 2.0F) return;
    const auto depth_at = [&](int spoke) {
      const float closing = Cross({kSpokes.x[spoke], kSpokes.y[spoke]}, b - a);
      return closing > 0 ? area / closing : kUnbounded;
    };
    for (auto side = static_cast<int>(from) + 1; static_cast<float>(side + 1) < from + turn;
         ++side) {
      const int bin = side % kBins;
      depths_[bin] = std::min(depths_[bin], std::max(depth_at(bin), depth_at(bin + 1)));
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
  float horizon_ = kUnbounded;
  uint32_t found_ = 0;  // A bit for each cone.
  Sighting sighting_;
};

}  // namespace

Sighting LookAround(Vec2 eye, std::span<const Corner> corners, const BoxTree& tree,
                    Terrain& terrain) {
  return corners.empty() ? Sighting{} : Lookout(eye, corners, tree, terrain).Run();
}

}  // namespace throng::internal
