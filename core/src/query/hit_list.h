#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <tuple>

#include "agents/agent_table.h"
#include "obstacles/obstacle_set.h"
#include "query/team_sight.h"
#include "throng/query.h"

namespace throng::internal {

// The nearest hits of a query so far, and the work that it has done.
class HitList {
 public:
  // `query` is a Ray or a Probe.
  template <typename Query>
  HitList(const Query& query, const ObstacleSet& obstacles, std::span<Hit> hits, size_t max_work)
      : floors_{obstacles.reach(), obstacles.inset()},
        z_(obstacles.ground() != nullptr ? query.z : std::nullopt),
        layer_(query.layer),
        mask_(query.collision_mask),
        filter_(query.filter),
        for_teams_(query.for_teams),
        sight_(query.sight),
        ignore_(query.ignore),
        hits_(hits),
        max_work_(max_work) {}

  const Found& found() const { return found_; }

  // Nothing further away than this can change the answer.
  double horizon() const { return horizon_; }

  // False once the query has done too much, and must give up.
  bool Spend(size_t work) { return (found_.work += work) <= max_work_; }

  // Whether it finds only what is on one floor, and the height of that floor where it now looks.
  bool has_floor() const { return z_.has_value(); }
  void set_z(float z) { z_ = z; }

  // Selects obstacles by their layers alone, whatever they collide with.
  void set_obstacle_layers(std::optional<uint32_t> layers) { obstacle_layers_ = layers; }

  // For a Wall or a Solid.
  bool Selects(const auto& item) const {
    if (z_ && !item.heights.Contains(*z_)) return false;
    if (item.obstacle == kGroundEdge) return has_floor();
    return obstacle_layers_ ? OnLayers(item.layer, *obstacle_layers_)
                            : Collide(layer_, mask_, item.layer, item.collides_with);
  }

  // As it was given. For agents, the ground's inset has been added.
  float RadiusOf(const Wall& wall) const { return std::max(wall.radius - floors_.inset, 0.0F); }
  float inset() const { return floors_.inset; }

  bool Selects(const AgentTable& agents, Row row) {
    const Filter& filter = agents.filters[row];
    if (filter_ ? !filter_->Selects(filter.layer, agents.TeamOf(row))
                : !Collide(layer_, mask_, filter.layer, filter.collision_mask)) {
      return false;
    }
    if (z_ && !floors_.AreOne(*z_, agents.footings[row].z)) return false;
    if (!IsShown(agents, row, for_teams_, sight_)) return false;
    Spend(ignore_.size() / kItemsPerWork);
    return std::find(ignore_.begin(), ignore_.end(), agents.keys[row].id) == ignore_.end();
  }

  // An obstacle is hit once, at the nearest of its walls.
  void AddObstacle(const Hit& hit) {
    const std::span listed = hits_.first(found_.hit_count);
    Spend(listed.size() / kItemsPerWork);
    const auto same = std::find_if(listed.begin(), listed.end(), [&](const Hit& other) {
      return other.obstacle == hit.obstacle;
    });
    if (same != listed.end()) {
      if (same->distance <= hit.distance) return;
      std::move(same + 1, listed.end(), same);
      --found_.hit_count;
    }
    Add(hit);
  }

  void Add(const Hit& hit) {
    const bool full = found_.hit_count == hits_.size();
    if (!full || (!hits_.empty() && Before(hit, hits_.back()))) {
      const std::span listed = hits_.first(found_.hit_count += !full);
      const auto place = std::upper_bound(listed.begin(), listed.end() - 1, hit, Before);
      Spend((listed.end() - place) / kItemsPerWork);
      std::move_backward(place, listed.end() - 1, listed.end());
      *place = hit;
    }
    if (!full) return;
    found_.truncated = true;
    // The margin keeps hits that round to the same distance.
    horizon_ = hits_.empty() ? 0 : hits_.back().distance * (1 + 0x1p-22);
  }

 private:
  // Passing over this many entries of a list takes about as long as looking at one agent.
  static constexpr size_t kItemsPerWork = 8;

  static bool Before(const Hit& a, const Hit& b) {
    const auto order = [](const Hit& hit) {
      return std::tuple(hit.distance, hit.agent | hit.obstacle, hit.obstacle);
    };
    return order(a) < order(b);
  }

  const Floors floors_;
  std::optional<float> z_;
  const uint32_t layer_;
  const uint32_t mask_;
  const std::optional<AgentFilter> filter_;
  const uint64_t for_teams_;
  const TeamSight* const sight_;
  std::optional<uint32_t> obstacle_layers_;
  const std::span<const AgentId> ignore_;
  const std::span<Hit> hits_;
  const size_t max_work_;
  Found found_;
  double horizon_ = std::numeric_limits<double>::infinity();
};

// Fills in the point and normal of a hit on the circle at `x`, `y`, made from `out_x`, `out_y` away
// from that centre. From the centre itself the normal is `fallback`.
inline Hit OnCircle(Hit hit, double x, double y, double radius, double out_x, double out_y,
                    Vec2 fallback) {
  const double length = std::sqrt(out_x * out_x + out_y * out_y);
  hit.normal = length > 0
                   ? Vec2{static_cast<float>(out_x / length), static_cast<float>(out_y / length)}
                   : fallback;
  hit.point = {static_cast<float>(x + hit.normal.x * radius),
               static_cast<float>(y + hit.normal.y * radius)};
  return hit;
}

}  // namespace throng::internal
