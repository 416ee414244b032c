// The nearest point of the free configuration space. Grown by the agent's radius, each wall is a
// capsule that its centre must stay out of. So the answer lies on a capsule's rim: where that comes
// nearest to the start, or where two rims cross. A best-first search takes walls from the tree by
// distance, offers those points, and stops at the first that is free. No union of the solids is
// ever built, and yet a seam or a slit between two of them is never free.

#include "nav/free_place.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <queue>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "model/outline.h"

namespace throng::internal {
namespace {

// In radii. A crowd presses an agent less deeply than this into a wall, and that is no trap.
constexpr float kPressedDepth = 0.01F;

// In radii. Without it, rounding would close a passage exactly as wide as the agent.
constexpr double kFitTolerance = 1e-4;

constexpr Work kWorkPerQueueEntry = 3;

// About two steps of a float there.
double Rounding(Point point) { return 0x1p-22 * (std::abs(point.x) + std::abs(point.y)); }

// The rim of a grown wall is two straight sides and two half circles.
struct Capsule {
  Capsule(const Wall& wall, float agent_radius)
      : center(wall.center),
        axis(wall.axis),
        half_length(wall.half_length),
        radius(double{wall.radius} + agent_radius) {}

  std::array<Point, 2> side_middles() const {
    return {center + axis.Left() * radius, center - axis.Left() * radius};
  }
  std::array<Point, 2> ends() const {
    return {center + axis * half_length, center - axis * half_length};
  }
  double Along(Point point) const {
    return std::clamp(axis.Dot(point - center), -half_length, half_length);
  }
  // Negative inside.
  double GapTo(Point point) const {
    return (point - center - axis * Along(point)).Length() - radius;
  }

  Point center;
  Point axis;
  double half_length;
  double radius;
};

// These call `offer` with each point where two whole lines or circles meet.

void CrossLines(Point a, Point a_axis, Point b, Point b_axis, const auto& offer) {
  const double sine = a_axis.Cross(b_axis);
  if (sine != 0) offer(a + a_axis * ((b - a).Cross(b_axis) / sine));
}

void CrossLineAndCircle(Point start, Point axis, Point center, double radius, const auto& offer) {
  const double miss = axis.Cross(center - start);
  if (std::abs(miss) > radius * (1 + kFitTolerance)) return;
  const Point middle = center - axis.Left() * miss;
  const Point half_chord = axis * std::sqrt(std::max(radius * radius - miss * miss, 0.0));
  offer(middle + half_chord);
  offer(middle - half_chord);
}

void CrossCircles(Point a, double a_radius, Point b, double b_radius, const auto& offer) {
  const double apart = (b - a).Length();
  if (apart == 0) return;
  const Point toward = (b - a) * (1 / apart);
  const double to_chord = (apart * apart + a_radius * a_radius - b_radius * b_radius) / (2 * apart);
  CrossLineAndCircle(a + toward * to_chord, toward.Left(), a, a_radius, offer);
}

bool BoundsSolid(const Terrain& terrain, const Wall& wall) {
  return wall.is_ground_edge() || HasInside(*terrain.obstacles().Find(wall.obstacle));
}

class Search {
 public:
  Search(Terrain& terrain, Vec2 start)
      : terrain_(terrain),
        walls_(terrain.obstacles().walls()),
        start_(start),
        may_cross_walls_(terrain.IsInsideSolid(start)) {}

  std::optional<Vec2> Run(Work max_work) {
    Offer(start_);
    if (!walls_.items.empty()) OpenNode(walls_.tree.levels().size() - 1, 0);
    while (!queue_.empty() && terrain_.work < max_work) {
      const Entry entry = queue_.top();
      queue_.pop();
      if (entry.level > 0) {
        OpenNode(entry.level - 1, entry.index);
      } else if (entry.level == 0) {
        if (const std::optional<Point> exit = StraightExit(entry)) return exit->Rounded();
        OpenWall(entry.index);
      } else if (IsFree(entry.place)) {
        return entry.place.Rounded();
      }
    }
    return std::nullopt;
  }

 private:
  // A box of the tree, or a place to try.
  struct Entry {
    static constexpr int kPlace = -1;

    // A total order, so that every standard library's heap gives the same.
    bool operator>(const Entry& other) const {
      return std::tie(distance, level, index, other.place.x, other.place.y) >
             std::tie(other.distance, other.level, other.index, place.x, place.y);
    }

    double distance;  // Nothing that it leads to is nearer.
    int level;        // A box of level 0 holds one wall.
    uint32_t index = 0;
    Point place{0, 0};
  };

  void Push(const Entry& entry) {
    queue_.push(entry);
    terrain_.work += kWorkPerQueueEntry;
  }

  void Offer(Point place) {
    Push({.distance = (place - start_).Length(), .level = Entry::kPlace, .place = place});
  }

  double Tolerance(const Capsule& capsule) const {
    return kFitTolerance * terrain_.radius() + Rounding(capsule.center) +
           Rounding({capsule.half_length, 0});
  }

  void OpenNode(size_t level, uint32_t index) {
    for (uint32_t i = 0; i < BoxTree::kFanOut; ++i) {
      const Box box = walls_.tree.levels()[level][index][i];
      if (box.empty()) break;
      const uint32_t item = index * BoxTree::kFanOut + i;
      double gap = 0;
      if (level > 0) {
        const Point nearest(std::clamp<double>(start_.x, box.low.x, box.high.x),
                            std::clamp<double>(start_.y, box.low.y, box.high.y));
        gap = (nearest - start_).Length() - terrain_.radius();
      } else if (const Wall& wall = walls_.items[item]; Blocks(wall)) {
        gap = Capsule(wall, terrain_.radius()).GapTo(start_);
      } else {
        continue;
      }
      Push({std::max(gap, 0.0), static_cast<int>(level), item});
    }
  }

  // From deep inside a solid, no place can be nearer than the far side of the nearest wall. To try
  // that first spares opening all the others that are about as near, as round a lake.
  std::optional<Point> StraightExit(const Entry& entry) {
    const Wall& wall = walls_.items[entry.index];
    if (!may_cross_walls_ || !opened_.empty() || entry.distance == 0 ||
        !BoundsSolid(terrain_, wall))
      return std::nullopt;
    const Capsule capsule(wall, terrain_.radius());
    const Point foot = capsule.center + capsule.axis * capsule.Along(start_);
    const Point exit = foot + (foot - start_).Unit() * capsule.radius;
    return IsFree(exit) ? std::optional(exit) : std::nullopt;
  }

  void OpenWall(uint32_t index) {
    const Capsule capsule(walls_.items[index], terrain_.radius());
    for (const Point middle : capsule.side_middles())
      Offer(middle + capsule.axis * capsule.Along(start_));
    for (const Point end : capsule.ends()) {
      const double distance = (start_ - end).Length();
      if (distance > 0) Offer(end + (start_ - end) * (capsule.radius / distance));
    }
    ForEachWallIn(walls_.boxes[index].Grown(2 * terrain_.radius()), [&](uint32_t other) {
      if (opened_.contains(other))
        OfferCrossings(capsule, Capsule(walls_.items[other], terrain_.radius()));
      return true;
    });
    opened_.insert(index);
  }

  void OfferCrossings(const Capsule& a, const Capsule& b) {
    const double tolerance = Tolerance(a) + Tolerance(b);
    const auto offer = [&](Point place) {
      if (std::abs(a.GapTo(place)) <= tolerance && std::abs(b.GapTo(place)) <= tolerance)
        Offer(place);
    };
    for (const Point side : a.side_middles()) {
      for (const Point other : b.side_middles()) CrossLines(side, a.axis, other, b.axis, offer);
      for (const Point end : b.ends()) CrossLineAndCircle(side, a.axis, end, b.radius, offer);
    }
    for (const Point end : a.ends()) {
      for (const Point side : b.side_middles())
        CrossLineAndCircle(side, b.axis, end, a.radius, offer);
      for (const Point other : b.ends()) CrossCircles(end, a.radius, other, b.radius, offer);
    }
    constexpr Work kWorkPerPair = 12;
    terrain_.work += kWorkPerPair;
  }

  bool IsFree(Point place) {
    const Vec2 rounded = place.Rounded();
    if (std::max(std::abs(rounded.x), std::abs(rounded.y)) > kMaxCoordinate ||
        terrain_.IsInsideSolid(rounded)) {
      return false;
    }
    const bool fits =
        ForEachWallIn(Box{rounded, rounded}.Grown(terrain_.radius()), [&](uint32_t index) {
          const Capsule capsule(walls_.items[index], terrain_.radius());
          return capsule.GapTo(place) >= -2 * Tolerance(capsule);
        });
    return fits && (may_cross_walls_ || IsOnTheSameSide(place));
  }

  bool IsOnTheSameSide(Point place) {
    return ForEachWallIn(BoundsOf(std::array{start_.Rounded(), place.Rounded()}), [&](uint32_t i) {
      const Wall& wall = walls_.items[i];
      const auto [a, b] = Capsule(wall, 0).ends();
      const Point way = place - start_;
      return (b - a).Cross(start_ - a) * (b - a).Cross(place - a) >= 0 ||
             way.Cross(a - start_) * way.Cross(b - start_) > 0 || BoundsSolid(terrain_, wall);
    });
  }

  bool Blocks(const Wall& wall) const { return terrain_.Blocks(wall); }

  // Stops, and returns false, once `visit(index)` does.
  bool ForEachWallIn(const Box& region, absl::FunctionRef<bool(uint32_t)> visit) {
    bool going = true;
    terrain_.work += walls_.tree.ForEachIn(region, [&](uint32_t index) {
      ++terrain_.work;
      return going = !Blocks(walls_.items[index]) || visit(index);
    });
    return going;
  }

  Terrain& terrain_;
  const SpatialIndex<Wall>& walls_;
  const Point start_;
  const bool may_cross_walls_;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue_;
  absl::flat_hash_set<uint32_t> opened_;
};

}  // namespace

bool IsTrapped(Terrain& terrain, Vec2 point) {
  if (terrain.IsInsideSolid(point)) return true;
  const Wall* deepest = nullptr;
  float depth = 0;
  bool overlaps_solid = false;
  bool overlaps_pillar = false;
  float horizon = -kPressedDepth * terrain.radius() - static_cast<float>(Rounding(point));
  terrain.ForEachWallNear(point, horizon, [&](const Wall& wall, float gap) {
    overlaps_solid = overlaps_solid || BoundsSolid(terrain, wall);
    if (overlaps_solid) horizon = -INFINITY;
    overlaps_pillar |= wall.half_length == 0;
    if (-gap <= depth) return;
    deepest = &wall;
    depth = -gap;
  });
  if (overlaps_solid || !overlaps_pillar) return overlaps_solid;
  const Vec2 pushed = point + Normalized(point - NearestOn(*deepest, point)) * depth;
  return terrain.NearestWall(pushed, horizon) != nullptr || terrain.IsInsideSolid(pushed);
}

std::optional<Vec2> NearestFreePlace(Terrain& terrain, Vec2 point, Work max_work) {
  return Search(terrain, point).Run(max_work);
}

}  // namespace throng::internal
