// The shortest path for a disc runs along the common tangents of discs round the corners. Those are
// the corners that a point's path bends at, less some and plus some that it only comes near. The
// point's path says on which side each must stay, and the gates promise that there is room.

#include "nav/corner_rounding.h"

#include <algorithm>

namespace throng::internal {
namespace {

// Lengths are in the agent's radii.

// What a route keeps between the agent and a corner, so that rounding cannot block it.
constexpr double kMargin = 0.02;
// How far a waypoint may stand off the circle that it rounds. This lets one take a quarter turn.
constexpr double kLoosest = 0.45;
// The same at a gate with less room than that to spare.
constexpr double kTightest = 0.02;

struct Disc {
  Point center;
  double radius = 0;
  int side = 0;
  const Corner* corner = nullptr;
  bool tight = false;
  double along = 0;  // How far along the point's path it is,
  Point heading;     // and which way that leads there.
};

struct Tangent {
  Tangent(const Disc& from, const Disc& to) {
    const Point between = to.center - from.center;
    const double shift = to.side * to.radius - from.side * from.radius;
    length = std::sqrt(std::max(between.LengthSquared() - shift * shift, 0.0));
    direction = (between * length - between.Left() * shift).Unit();
    start = from.center - direction.Left() * (from.side * from.radius);
  }

  Point start;
  Point direction;
  double length;
};

class Rounder {
 public:
  Rounder(const NavGraph& graph, std::span<const Pivot> path, Terrain& terrain)
      : graph_(graph),
        path_(path),
        terrain_(terrain),
        radius_(terrain.radius()),
        band_(2 * ((1 + kMargin) * radius_ + graph.thickest_wall())) {}

  void Run(std::vector<Waypoint>& waypoints) {
    FindDiscs();
    Relax();
    for (size_t i = 1; i + 1 < taut_.size(); ++i) {
      const Disc& disc = taut_[i];
      Emit(disc, Tangent(taut_[i - 1], disc).direction.Left() * -disc.side,
           Tangent(disc, taut_[i + 1]).direction.Left() * -disc.side, waypoints);
    }
  }

 private:
  Point At(size_t index) const { return path_[index].at.position; }

  Disc DiscOf(const Corner& corner, int side, double along, Point heading) const {
    const bool tight = corner.narrowest_gate < (2 + kLoosest + 2 * kMargin) * radius_;
    const double least = corner.radius + radius_;
    // The margin must not swallow an end of the path.
    const double room = std::sqrt(std::min((At(0) - corner.vertex).LengthSquared(),
                                           (At(path_.size() - 1) - corner.vertex).LengthSquared()));
    const double spare =
        std::clamp((corner.narrowest_gate - 2 * radius_) / 4, 0.0, kMargin * radius_);
    const double rounding = 0x1p-23 * (std::abs(corner.vertex.x) + std::abs(corner.vertex.y));
    const double margin = corner.narrowest_gate < 2 * radius_ ? 0 : spare;
    return {corner.vertex, std::min(least + margin + rounding, room), side, &corner, tight, along,
            heading};
  }

  // Whether it is on the floor that the path is on where it passes.
  bool IsLevelWith(size_t segment, Point foot, const Corner& corner) const {
    const GroundMesh* ground = graph_.map().ground();
    if (ground == nullptr) return true;
    const Footprint from = Beside(path_[segment], graph_.profile());
    const Point to = Beside(path_[segment + 1], graph_.profile()).position;
    const GroundMesh::Walk walk = ground->WalkTo(
        from, from.position + (to - from.position) * NearestShare(from.position, to, foot));
    terrain_.work += walk.faces;
    // If the walk has brushed an edge, the ends of the segment are all that there is to go by.
    const auto [low, high] = std::minmax(from.z, path_[segment + 1].at.z);
    return corner.heights.Overlaps(walk.blocked ? Heights{low, high}
                                                : Heights{walk.end.z, walk.end.z});
  }

  void FindDiscsAlong(size_t segment, double along) {
    const Point from = At(segment);
    const Point to = At(segment + 1);
    const double length = (to - from).Length();
    const Point axis = (to - from).Unit();
    const bool last = segment + 2 == path_.size();
    const auto consider = [&](const Corner& corner) {
      const double ahead = axis.Dot(corner.vertex - from);
      if (corner.vertex == from || corner.vertex == to || (ahead < 0 && segment > 0)) return;
      int side = axis.Cross(InsideOf(corner, graph_.profile()) - from) > 0 ? 1 : -1;
      if (ahead > length && !last) {
        // Beyond the end, it is either the next segment's or on the outside of the bend.
        if ((At(segment + 2) - to).Dot(corner.vertex - to) >= 0) return;
        side = -path_[segment + 1].side;
      }
      if (IsLevelWith(segment, corner.vertex, corner))
        discs_.push_back(DiscOf(corner, side, along + std::clamp(ahead, 0.0, length), axis));
    };
    terrain_.work +=
        2 + graph_.ForEachCornerNear(
                BoxAround(from.Rounded(), to.Rounded()).Grown(static_cast<float>(band_)), from,
                axis, band_, consider);
  }

  void FindDiscs() {
    taut_.reserve(2 * path_.size());
    discs_.reserve(4 * path_.size());
    taut_.push_back({.center = At(0)});
    double along = 0;
    for (size_t i = 1; i < path_.size(); ++i) {
      FindDiscsAlong(i - 1, along);
      along += (At(i) - At(i - 1)).Length();
      if (i + 1 == path_.size()) break;
      taut_.push_back(
          DiscOf(*path_[i].corner, path_[i].side, along, (At(i + 1) - At(i - 1)).Unit()));
      discs_.push_back(taut_.back());
    }
    taut_.push_back({.center = At(path_.size() - 1), .along = along});
    std::ranges::stable_sort(discs_, {}, &Disc::along);
  }

  // The disc that the tangent cuts deepest into, or has on the wrong side.
  const Disc* WorstIntruder(const Disc& from, const Disc& to, const Tangent& tangent) {
    const Disc* worst = nullptr;
    double deepest = kTouchTolerance / 2 * radius_;
    const auto [low, high] = std::minmax(from.along, to.along);
    for (auto disc = std::ranges::lower_bound(discs_, low - band_, {}, &Disc::along);
         disc != discs_.end() && disc->along <= high + band_; ++disc) {
      const Point offset = disc->center - tangent.start;
      const double ahead = tangent.direction.Dot(offset);
      const double depth = std::min(disc->radius, disc->corner->radius + radius_) -
                           disc->side * tangent.direction.Cross(offset);
      if (depth <= deepest || ahead <= 0 || ahead >= tangent.length ||
          disc->center == from.center || disc->center == to.center) {
        continue;
      }
      // Round a hairpin, those of the way back are near, but their sides are not this way's.
      const bool between = disc->along > low && disc->along < high;
      if (!between && (disc->heading.Dot(tangent.direction) <= 0 || depth > 2 * disc->radius))
        continue;
      deepest = depth;
      worst = &*disc;
    }
    return worst;
  }

  // A larger disc on the same side that holds it, as where a thin wall ends in a pillar.
  const Disc* Swallower(const Disc& disc) const {
    if (graph_.thickest_wall() == 0 || disc.corner == nullptr) return nullptr;
    for (auto other = std::ranges::lower_bound(discs_, disc.along - band_, {}, &Disc::along);
         other != discs_.end() && other->along <= disc.along + band_; ++other) {
      if (other->side == disc.side && other->radius > disc.radius &&
          (other->center - disc.center).Length() <= other->radius - disc.radius) {
        return &*other;
      }
    }
    return nullptr;
  }

  void Relax() {
    size_t i = 0;
    for (size_t steps = 8 * (discs_.size() + taut_.size()); steps > 0 && i + 1 < taut_.size();
         --steps, ++terrain_.work) {
      while (const Disc* larger = Swallower(taut_[i + 1])) taut_[i + 1] = *larger;
      const auto here = taut_.begin() + static_cast<ptrdiff_t>(i);
      const Tangent onward(here[0], here[1]);
      if (i > 0) {
        const Point before = Tangent(here[-1], here[0]).direction;
        // Past half a turn, the sign of the bend changes though it is still wrapped.
        const bool unwrapped =
            here->side * before.Cross(onward.direction) < 0 && before.Dot(onward.direction) > 0;
        if (unwrapped || here[0].center == here[1].center) {
          taut_.erase(here);
          --i;
          continue;
        }
      }
      if (const Disc* intruder = WorstIntruder(here[0], here[1], onward)) {
        taut_.insert(here + 1, *intruder);
      } else {
        ++i;
      }
    }
  }

  // A polygon round the arc from one outward direction to another.
  void Emit(const Disc& disc, Point first, Point last, std::vector<Waypoint>& waypoints) const {
    const Point middle =
        first.Dot(last) > 0 ? (first + last).Unit() : ((first - last).Left() * disc.side).Unit();
    const double cosine = middle.Dot(first);
    const double allowed = (disc.tight ? kTightest : kLoosest) * radius_;
    constexpr double kFinest = 0.9999;
    if (disc.radius > (disc.radius + allowed) * cosine && cosine < kFinest && middle != Point()) {
      Emit(disc, first, middle, waypoints);
      Emit(disc, middle, last, waypoints);
      return;
    }
    if (middle == Point()) return;
    const Point at = disc.center + middle * (disc.radius / cosine);
    Place place{{std::clamp(static_cast<float>(at.x), -kMaxCoordinate, kMaxCoordinate),
                 std::clamp(static_cast<float>(at.y), -kMaxCoordinate, kMaxCoordinate)},
                disc.corner->z};
    if (const GroundMesh* ground = graph_.map().ground())
      place.z = ground->FloorNear(at, place.z).value_or(Footprint{.z = place.z}).z;
    waypoints.push_back({place, middle.Rounded()});
  }

  const NavGraph& graph_;
  const std::span<const Pivot> path_;
  Terrain& terrain_;
  const double radius_;
  const double band_;  // No corner further from the point's path can matter.
  std::vector<Disc> discs_;
  std::vector<Disc> taut_;
};

}  // namespace

void RoundCorners(const NavGraph& graph, std::span<const Pivot> path, Terrain& terrain,
                  std::vector<Waypoint>& waypoints) {
  Rounder(graph, path, terrain).Run(waypoints);
}

}  // namespace throng::internal
