#include "nav/corners.h"

#include <algorithm>
#include <cmath>

#include "model/outline.h"

namespace throng::internal {
namespace {

// Lengths are in the agent's radii.

// How far a corner may stand off the circle that it rounds. This lets one corner take a quarter
// turn round a thin wall.
constexpr float kLoosest = 0.45F;
// In a gap, corners are split until they are this close. A narrower gap counts as closed.
constexpr float kTightest = 0.01F;
// The same two for a large circle, as shares of its radius, or it would need thousands.
constexpr float kLoosestShare = 0.02F;
constexpr float kTightestShare = 1e-4F;

// A crowd spreads no wider than this.
constexpr float kMostRoom = 64;

class Rounder {
 public:
  Rounder(const Tip& tip, Terrain& terrain)
      : center_(tip.center),
        terrain_(terrain),
        radius_(tip.radius + terrain.radius() + terrain.Margin(tip.center)) {}

  // `first` and `last` are at most a quarter turn apart.
  void Round(Vec2 first, Vec2 last) {
    const Vec2 outward = Normalized(first + last);
    const float distance = radius_ / Dot(outward, first);
    const auto within = [&](float radii, float share) {
      return distance - radius_ <= std::max(radii * terrain_.radius(), share * radius_);
    };
    const Vec2 position = center_ + outward * distance;
    const bool tightest = within(kTightest, kTightestShare);
    if (within(kLoosest, kLoosestShare) && terrain_.Fits(position) &&
        (tightest || (terrain_.IsClear(position, center_ + first * radius_) &&
                      terrain_.IsClear(position, center_ + last * radius_)))) {
      corners.push_back({position, outward, RoomAt(position, outward)});
    } else if (!tightest) {
      Round(first, outward);
      Round(outward, last);
    }
  }

  Corners corners;

 private:
  // The width of the largest free disc that touches `position` from outside.
  float RoomAt(Vec2 position, Vec2 outward) {
    float half = kMostRoom / 2 * terrain_.radius();
    for (int round = 0; round < 6; ++round) {
      const Vec2 middle = position + outward * half;
      const Wall* wall = terrain_.NearestWall(middle, half * 0.95F);
      if (wall == nullptr) break;
      const Vec2 to_wall = NearestOn(*wall, middle) - position;
      const float reach = terrain_.radius() + wall->radius;
      const float through = Dot(to_wall, outward) + reach;
      half = through > 0
                 ? std::clamp((Dot(to_wall, to_wall) - reach * reach) / (2 * through), 0.0F, half)
                 : 0;
    }
    return 2 * half;
  }

  const Vec2 center_;
  Terrain& terrain_;
  const float radius_;
};

// Narrows the tip for one more wall that leaves it along `direction`. False once nothing is left.
bool Narrow(Tip& tip, Vec2 direction) {
  if (direction == Vec2{}) return true;
  const Vec2 first = Left(direction);
  if (tip.first == Vec2{}) {
    tip.first = first;
    tip.last = -first;
    return true;
  }
  // A wall that goes straight on leaves a single direction on either side, and no path bends there.
  constexpr float kStraight = 1e-5F;
  const bool first_stays = Dot(tip.first, direction) <= kStraight;
  const bool last_stays = Dot(tip.last, direction) <= kStraight;
  if (!first_stays) tip.first = first;
  if (!last_stays) tip.last = -first;
  return (first_stays || last_stays) &&
         Dot(Normalized(Left(tip.first - tip.last)), direction) < -kStraight;
}

}  // namespace

std::vector<Tip> FindTips(const Terrain& terrain, absl::FunctionRef<bool(Vec2)> wanted) {
  // One for each end of each wall, with `first` along the wall.
  std::vector<Tip> ends;
  for (const std::shared_ptr<const Obstacle>& obstacle : terrain.obstacles().by_id()) {
    if (!terrain.Blocks(obstacle->layer, obstacle->collides_with)) continue;
    ForEachEdge(*obstacle, [&](const Segment& edge) {
      for (const auto& [end, other] : {std::pair(edge.a, edge.b), std::pair(edge.b, edge.a)}) {
        if (wanted(end))
          ends.push_back({CurvePosition(end), end + Vec2{}, edge.radius, Normalized(other - end)});
      }
    });
  }
  std::stable_sort(ends.begin(), ends.end(),
                   [](const Tip& a, const Tip& b) { return a.key() < b.key(); });

  std::vector<Tip> tips;
  for (auto end = ends.begin(); end != ends.end();) {
    Tip tip{end->curve_position, end->center, end->radius};
    bool open = true;
    for (; end != ends.end() && end->key() == tip.key(); ++end)
      open = open && Narrow(tip, end->first);
    if (open) tips.push_back(tip);
  }
  return tips;
}

Corners CornersOf(const Tip& tip, Terrain& terrain) {
  Rounder rounder(tip, terrain);
  if (tip.first == Vec2{}) {
    Vec2 direction{1, 0};
    for (int quarter = 0; quarter < 4; ++quarter, direction = Left(direction))
      rounder.Round(direction, Left(direction));
  } else if (Dot(tip.first, tip.last) > -1e-3F) {
    rounder.Round(tip.first, tip.last);
  } else {
    const Vec2 middle = Normalized(Left(tip.first - tip.last));
    rounder.Round(tip.first, middle);
    rounder.Round(middle, tip.last);
  }
  return std::move(rounder.corners);
}

Box ReachOfCorners(const Tip& tip, const Terrain& terrain) {
  return Box{tip.center, tip.center}.Grown((1 + 2 * kLoosestShare) * tip.radius +
                                           3 * terrain.radius() + 4 * terrain.Margin(tip.center));
}

Box ReachOfRoom(const Tip& tip, const Terrain& terrain) {
  return ReachOfCorners(tip, terrain).Grown(kMostRoom * terrain.radius());
}

}  // namespace throng::internal
