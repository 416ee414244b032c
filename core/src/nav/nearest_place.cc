#include "nav/nearest_place.h"

#include <algorithm>
#include <vector>

namespace throng::internal {
namespace {

constexpr size_t kCornersTried = 6;
constexpr size_t kWallsTried = 12;
constexpr int kSlides = 4;

// Keeps the `most` lowest, in order.
template <typename T>
void Rank(std::vector<std::pair<float, T>>& best, size_t most, float score, T item) {
  if (best.size() == most && score >= best.back().first) return;
  if (best.size() == most) best.pop_back();
  best.emplace(std::partition_point(best.begin(), best.end(),
                                    [&](const auto& other) { return other.first <= score; }),
               score, item);
}

class Search {
 public:
  Search(const CornerGraph& graph, Vec2 eye, const Sighting& sighting, Vec2 goal)
      : terrain(graph.terrain()), graph_(graph), eye_(eye), goal_(goal) {
    if (sighting.count > 0) region_ = graph.RegionOf(sighting.indexes[0]);
  }

  Vec2 Run() {
    std::vector<std::pair<float, Vec2>> starts;
    for (uint32_t corner = 0; region_ && corner < graph_.size(); ++corner) {
      if (graph_.RegionOf(corner) == region_)
        Rank(starts, kCornersTried, Miss(graph_[corner].position), graph_[corner].position);
    }
    terrain.work += graph_.size() / 8;
    best_ = region_ ? starts[0].second : eye_;
    if (!region_) Approach(eye_);
    for (const auto& start : starts) Approach(start.second);
    TryWallsRoundGoal();
    return best_;
  }

  Terrain terrain;

 private:
  float Miss(Vec2 place) const { return Length(place - goal_); }

  // The point against `wall` that is nearest to the goal, on the side that `side` is on.
  Vec2 Beside(const Wall& wall, Vec2 side) const {
    const Vec2 core = NearestOn(wall, goal_);
    const Vec2 flank = Left(wall.axis) * (Cross(wall.axis, side - wall.center) < 0 ? -1.0F : 1.0F);
    const Vec2 outward = Normalized(goal_ - core);
    return core + (Dot(outward, flank) > 0 ? outward : flank) *
                      (wall.radius + terrain.radius() + terrain.Margin(core));
  }

  // Walks at the goal, and slides along what it meets.
  void Approach(Vec2 place) {
    Vec2 aim = goal_;
    for (int slide = 0; slide < kSlides; ++slide) {
      place = terrain.Furthest(place, aim);
      if (Miss(place) < Miss(best_) && (!region_ || terrain.Fits(place))) best_ = place;
      const Wall* wall = terrain.NearestWall(place, 4 * terrain.Margin(place));
      if (wall == nullptr) return;
      aim = Beside(*wall, place);
    }
  }

  void TryWallsRoundGoal() {
    std::vector<std::pair<float, const Wall*>> walls;
    float horizon = Miss(best_);
    terrain.ForEachWallNear(goal_, horizon, [&](const Wall& wall, float gap) {
      Rank(walls, kWallsTried, gap, &wall);
      if (walls.size() == kWallsTried) horizon = walls.back().first;
    });
    for (const auto& [gap, wall] : walls) {
      for (const float side : {1.0F, -1.0F}) {
        const Vec2 place = Beside(
            *wall, wall->center + Left(wall->axis) *
                                      (side * (terrain.radius() + terrain.Margin(wall->center))));
        if (Miss(place) < Miss(best_) + terrain.Margin(place) && terrain.Fits(place) &&
            Reaches(place))
          best_ = place;
      }
    }
  }

  bool Reaches(Vec2 place) {
    if (!region_) return terrain.IsClear(eye_, place);
    const Sighting there = graph_.LookAround(place, terrain);
    return there.count > 0 && graph_.RegionOf(there.indexes[0]) == region_;
  }

  const CornerGraph& graph_;
  const Vec2 eye_;
  const Vec2 goal_;
  std::optional<uint32_t> region_;
  Vec2 best_;
};

}  // namespace

Vec2 NearestPlace(const CornerGraph& graph, Vec2 eye, const Sighting& sighting, Vec2 goal,
                  Work& work) {
  Search search(graph, eye, sighting, goal);
  const Vec2 place = search.Run();
  work += search.terrain.work;
  return {std::clamp(place.x, -kMaxCoordinate, kMaxCoordinate),
          std::clamp(place.y, -kMaxCoordinate, kMaxCoordinate)};
}

}  // namespace throng::internal
