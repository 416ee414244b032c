// Whether the site of a new obstacle is free.
//
// The site is eroded by a tolerance, so that a neighbour may be flush against it. It is then taken
// if a wall or an agent reaches into what is left. If no wall does, each part of it is wholly
// inside or outside every solid and the ground, so a few sample points decide the rest.

#include "world/building.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "absl/strings/str_format.h"
#include "base/segment_distance.h"
#include "model/outline.h"
#include "obstacles/sweep.h"

namespace throng::internal {
namespace {

// Of the site's longer side.
constexpr float kDefaultToleranceShare = 1e-3F;
// Of its largest coordinate. With less, rounding alone would put two flush edges across each other.
constexpr float kRoundingShare = 0x1p-22F;
// Pairs of edges to compare, which take some tens of milliseconds. One site must not stall a tick.
constexpr size_t kMostSiteWork = size_t{1} << 20;

// The middle of each stretch of `line` that is further than `gap` from all of `edges`, each of
// which counts as a rectangle.
std::vector<Vec2> ClearStretches(const Segment& line, std::span<const Segment> edges, double gap) {
  const Point way = Point(line.b) - line.a;
  std::vector<Span> near;
  for (const Segment& edge : edges) {
    const Point along = Point(edge.b) - edge.a;
    const Point axis = edge.a == edge.b ? Point(1, 0) : along.Unit();
    const Point start = Point(line.a) - edge.a;
    Span span{0, 1};
    span.Clip(axis.Dot(start), axis.Dot(way), -gap, along.Length() + gap);
    span.Clip(axis.Cross(start), axis.Cross(way), -gap, gap);
    if (!span.empty()) near.push_back(span);
  }
  std::ranges::sort(near, {}, &Span::enter);
  near.push_back({1, 1});
  std::vector<Vec2> middles;
  double covered = 0;
  for (const Span& span : near) {
    if (span.enter > covered)
      middles.push_back((Point(line.a) + way * ((covered + span.enter) / 2)).Rounded());
    covered = std::max(covered, span.exit);
  }
  return middles;
}

// Whether the ends of `other` are on both sides of the line through `line`, by more than `gap`.
bool Straddles(const Segment& other, const Segment& line, double gap) {
  const Point axis = (Point(line.b) - line.a).Unit();
  const double a = axis.Cross(Point(other.a) - line.a);
  const double b = axis.Cross(Point(other.b) - line.a);
  return std::min(a, b) < -gap && std::max(a, b) > gap;
}

// An obstacle's shape, eroded by a tolerance.
class Site {
 public:
  Site(const Obstacle& obstacle, double tolerance)
      : polygon_(PolygonOf(obstacle)), tolerance_(tolerance) {
    ForEachEdge(obstacle, [&](Segment edge) {
      edge.radius = std::max(edge.radius, 0.0F);
      edges_.push_back(edge);
    });
  }

  bool IsEnteredBy(const Segment& capsule) const {
    const auto overlaps = [&](const Segment& edge) {
      const double reach = double{edge.radius} + capsule.radius - tolerance_;
      if (reach > 0) return DistanceBetweenSegments(edge.a, edge.b, capsule.a, capsule.b) < reach;
      // Two thin walls have no depth to overlap by.
      return polygon_ == nullptr && Straddles(capsule, edge, tolerance_) &&
             Straddles(edge, capsule, tolerance_);
    };
    if (std::ranges::any_of(edges_, overlaps)) return true;
    return polygon_ != nullptr &&
           std::ranges::any_of(
               ClearStretches(capsule, edges_, std::max(tolerance_ - capsule.radius, 0.0)),
               [&](Vec2 point) { return Contains(*polygon_, point); });
  }

  // Points in each part of it. `walls` are those near it, none of which enters it.
  std::vector<Vec2> Samples(std::span<const Segment> walls) const {
    std::vector<Vec2> samples;
    for (const Segment& edge : edges_) {
      std::ranges::copy(
          polygon_ != nullptr ? SamplesBeside(edge) : ClearStretches(edge, walls, tolerance_),
          std::back_inserter(samples));
    }
    return samples;
  }

 private:
  // On the line through the edge's middle, and square to it.
  std::vector<Vec2> SamplesBeside(const Segment& edge) const {
    const Point middle = (Point(edge.a) + edge.b) * 0.5;
    const Point along = Point(edge.b) - edge.a;
    const Point out = along.Unit().Left() * (along.Length() + 4 * tolerance_);
    const Segment across{(middle - out).Rounded(), (middle + out).Rounded()};
    const std::vector<Vec2> points = ClearStretches(across, edges_, tolerance_);
    // The two that are next to the edge are enough, since every part has edges of its own.
    const auto beyond = std::ranges::find_if(
        points, [&](Vec2 point) { return (Point(point) - middle).Dot(out) > 0; });
    std::vector<Vec2> beside(beyond - (beyond != points.begin()),
                             beyond + (beyond != points.end()));
    std::erase_if(beside, [&](Vec2 point) { return !Contains(*polygon_, point); });
    return beside;
  }

  const Polygon* polygon_;
  double tolerance_;
  std::vector<Segment> edges_;
};

class SiteCheck {
 public:
  SiteCheck(const WorldState& world, const Obstacle& obstacle, const SiteRules& rules)
      : agents_(world.agents),
        set_(*world.map.obstacles),
        obstacle_(obstacle),
        rules_(rules),
        bounds_(BoundsOf(obstacle)),
        z_(set_.ground() != nullptr ? obstacle.z : std::nullopt) {
    const Vec2 size = bounds_.high - bounds_.low;
    const float furthest =
        std::max({-bounds_.low.x, -bounds_.low.y, bounds_.high.x, bounds_.high.y});
    tolerance_ =
        std::max(rules.tolerance.value_or(kDefaultToleranceShare * std::max(size.x, size.y)),
                 kRoundingShare * furthest);
  }

  absl::Status Run() {
    FindObstacles();
    FindAgents();
    const size_t near = walls_.size() + ground_edges_.size() + rows_.size();
    if (near * EdgeCount(obstacle_) > kMostSiteWork) return TooCrowded();
    const Site site(obstacle_, tolerance_);
    for (size_t i = 0; i < walls_.size(); ++i) {
      if (site.IsEnteredBy(walls_[i])) return Taken(absl::StrFormat("obstacle %d", owners_[i]));
    }
    std::vector<Vec2> samples = site.Samples(walls_);
    // Erosion may leave nothing of a small site.
    if (samples.empty() && HasInside(obstacle_)) samples.push_back(Center());
    size_t work = 0;
    for (const Solid* solid : solids_) {
      work += samples.size() * ContainsWork(*solid->shape);
      if (work > kMostSiteWork) return TooCrowded();
      if (std::ranges::any_of(samples, [&](Vec2 point) { return Contains(*solid->shape, point); }))
        return Taken(absl::StrFormat("obstacle %d", solid->obstacle));
    }
    if (set_.ground() != nullptr && !IsOnGround()) return Taken("the edge of the ground");
    for (const Row row : rows_) {
      const Body& body = agents_.bodies[row];
      if (site.IsEnteredBy({body.position, body.position, body.radius}))
        return Taken(absl::StrFormat("agent %d", agents_.keys[row].id));
    }
    return absl::OkStatus();
  }

 private:
  Vec2 Center() const { return (bounds_.low + bounds_.high) / 2; }

  // For a Wall or a Solid.
  bool Counts(const auto& item) const {
    return (!z_ || item.heights.Contains(*z_)) &&
           (item.obstacle == kGroundEdge || OnLayers(item.layer, rules_.obstacle_layers));
  }

  void FindObstacles() {
    const Box around = bounds_.Grown(tolerance_ + set_.inset());
    const auto is_near = [&](const Box& box) { return box.Overlaps(around); };
    const PatchedObstacles obstacles(set_, nullptr);
    obstacles.ForEachWall(is_near, [&](const Wall& wall) {
      if (!Counts(wall)) return;
      if (wall.is_ground_edge()) return ground_edges_.push_back({wall.a, wall.b});
      walls_.push_back({wall.a, wall.b, std::max(wall.radius - set_.inset(), 0.0F)});
      owners_.push_back(wall.obstacle);
    });
    obstacles.ForEachSolid(is_near, [&](const Solid& solid) {
      if (Counts(solid)) solids_.push_back(&solid);
    });
  }

  // Commands leave the grid stale, and this is quicker than sorting it.
  void FindAgents() {
    for (Row row = 0; row < agents_.size(); ++row) {
      const Body& body = agents_.bodies[row];
      if (!bounds_.Grown(body.radius).Contains(body.position)) continue;
      if (agents_.motions[row].Has(Motion::kRemoved)) continue;
      if (z_ && !Floors{set_.reach()}.AreOne(*z_, agents_.footings[row].z)) continue;
      const Filter& filter = agents_.filters[row];
      if (rules_.agent_layers ? OnLayers(filter.layer, *rules_.agent_layers)
                              : Collide(filter.layer, filter.collision_mask, obstacle_.layer,
                                        obstacle_.collides_with)) {
        rows_.push_back(row);
      }
    }
    // The order of the rows depends on when they were last sorted, and the answer must not.
    std::ranges::sort(rows_, {}, [&](Row row) { return agents_.keys[row].id; });
  }

  // The ground stops short of the level's real walls by its inset.
  bool IsOnGround() const {
    const Site site(obstacle_, double{tolerance_} + set_.inset());
    if (std::ranges::any_of(ground_edges_,
                            [&](const Segment& edge) { return site.IsEnteredBy(edge); })) {
      return false;
    }
    std::vector<Vec2> samples = site.Samples(ground_edges_);
    if (samples.empty() && HasInside(obstacle_)) samples.push_back(Center());
    const GroundMesh& ground = *set_.ground();
    return std::ranges::all_of(samples, [&](Vec2 point) {
      return z_ ? ground.FloorNear(point, *z_).has_value() : !ground.FloorsAt(point).empty();
    });
  }

  absl::Status Taken(const std::string& by) const {
    return absl::FailedPreconditionError(
        absl::StrFormat("the site of obstacle %d is not free: %s is in the way", obstacle_.id, by));
  }

  absl::Status TooCrowded() const {
    return absl::ResourceExhaustedError(absl::StrFormat(
        "the site of obstacle %d has too much near it to check: build it in smaller parts",
        obstacle_.id));
  }

  const AgentTable& agents_;
  const ObstacleSet& set_;
  const Obstacle& obstacle_;
  const SiteRules& rules_;
  const Box bounds_;
  const std::optional<float> z_;
  float tolerance_;

  // What is near the site, and counts.
  std::vector<Segment> walls_;
  std::vector<ObstacleId> owners_;  // Of those.
  std::vector<Segment> ground_edges_;
  std::vector<const Solid*> solids_;
  std::vector<Row> rows_;
};

}  // namespace

absl::Status CheckSite(const WorldState& world, const Obstacle& obstacle, const SiteRules& rules) {
  return SiteCheck(world, obstacle, rules).Run();
}

}  // namespace throng::internal
