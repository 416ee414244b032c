#include "nav/places.h"

#include <algorithm>

#include "base/hash.h"
#include "nav/free_place.h"

namespace throng::internal {
namespace {

// In the agent's radii. A solid that reaches further from the goal than this is no building but a
// lake or a cliff, and the agent goes to the nearest side of it instead.
constexpr float kLargestBuilding = 48;
// The near side of any solid will do if it is at most this many times as far as the nearest.
constexpr float kAboutAsNear = 1.5F;

// For moving a point beside a wall out of a corner.
constexpr Work kWorkToFit = 2000;
constexpr int kSlides = 4;

bool IsFree(Terrain& terrain, Vec2 point) {
  return terrain.Fits(point) && !terrain.IsInsideSolid(point);
}

class NearestSearch {
 public:
  NearestSearch(const NavGraph& graph, Terrain& terrain, const Footprint& start,
                const Footprint& goal, Work max_work)
      : graph_(graph),
        terrain_(terrain),
        goal_(goal),
        max_work_(max_work),
        // How long the links take plays no part in where they lead.
        search_(graph, terrain, 1, start, PortalSearch::Direction::kFromOrigin, max_work),
        best_(start) {}

  Footprint Run() {
    std::vector<std::pair<float, uint32_t>> tiles;
    for (const uint32_t tile : search_.Flood())
      tiles.emplace_back(graph_.tile(tile).shape().Grown(0).DistanceTo(goal_.position.Rounded()),
                         tile);
    std::sort(tiles.begin(), tiles.end());
    for (const auto& [distance, tile] : tiles) {
      if (distance - terrain_.radius() >= Miss(best_) || terrain_.work > max_work_) break;
      TryWallsOf(graph_.tile(tile));
    }
    SlideTowardsGoal();
    return best_;
  }

 private:
  double Miss(const Footprint& at) const {
    const double rise = at.z - goal_.z;
    return std::sqrt((at.position - goal_.position).LengthSquared() + rise * rise);
  }

  void TryWallsOf(const Tile& tile) {
    std::vector<Footprint> places;
    const Box square = tile.shape().Grown(0);
    const Vec2 goal = goal_.position.Rounded();
    const Point inside(std::clamp(goal.x, square.low.x, square.high.x),
                       std::clamp(goal.y, square.low.y, square.high.y));
    for (const Barrier& barrier : tile.barriers()) {
      if (barrier.width >= 2 * terrain_.radius()) break;
      const Point left = (barrier.b - barrier.a).Unit().Left();
      // A long wall may be nearest to the goal in a tile that cannot be reached.
      for (const Point aim : {goal_.position, inside}) {
        const Point core = NearestOnSegment(barrier.a, barrier.b, aim);
        const double offset = barrier.radius + terrain_.radius() + terrain_.Margin(core.Rounded());
        const Point toward = left != Point() ? left : (goal_.position - core).Unit();
        for (const Point side : {toward, -toward}) {
          graph_.map().ForEachFloorAt(core + side * offset, [&](const Footprint& at) {
            if (barrier.heights.Contains(at.z) && Miss(at) < Miss(best_)) places.push_back(at);
          });
        }
        if (inside == goal_.position) break;
      }
    }
    std::ranges::stable_sort(places, {}, [&](const Footprint& at) { return Miss(at); });
    terrain_.work += 2 * tile.barriers().size();
    for (const Footprint& at : places) {
      if (Miss(at) >= Miss(best_) || terrain_.work > max_work_) break;
      terrain_.set_z(at.z);
      if (terrain_.IsInsideSolid(at.position.Rounded()) || search_.Reach(at) == Tile::kNoWay)
        continue;
      const auto free = FreePlaceNear(terrain_, PlaceOf(at), terrain_.work + kWorkToFit);
      if (free && Miss(*free) < Miss(best_) &&
          (free->position == at.position || search_.Reach(*free) != Tile::kNoWay)) {
        best_ = *free;
      }
    }
  }

  // Walks at the goal, and slides along what it meets.
  void SlideTowardsGoal() {
    const Vec2 goal = goal_.position.Rounded();
    Place place = PlaceOf(best_);
    Vec2 aim = goal;
    for (int slide = 0; slide < kSlides; ++slide) {
      terrain_.set_z(place.z);
      const Vec2 reached = terrain_.Furthest(place.position, aim);
      place = {reached, terrain_.HeightAfter(place, reached).value_or(place.z)};
      const Footprint at = FootprintOf(terrain_.obstacles(), place);
      if (Miss(at) < Miss(best_) && terrain_.Fits(reached)) best_ = at;
      const Wall* wall = terrain_.NearestWall(reached, 4 * terrain_.Margin(reached));
      if (wall == nullptr) return;
      const Vec2 normal = Normalized(reached - NearestOn(*wall, reached));
      aim =
          goal + normal * (std::max(Dot(reached - goal, normal), 0.0F) + terrain_.Margin(reached));
    }
  }

  const NavGraph& graph_;
  Terrain& terrain_;
  const Footprint goal_;
  const Work max_work_;
  PortalSearch search_;
  Footprint best_;
};

}  // namespace

Footprint FootprintOf(const ObstacleSet& obstacles, Place place) {
  return obstacles.ground() != nullptr ? obstacles.ground()->Nearest(place)
                                       : Footprint{place.position, 0, 0};
}

Footing StandOn(const GroundMesh& ground, Vec2& position, float z) {
  const Footprint floor = ground.Nearest({position, z});
  position = floor.position.Rounded();
  return {.z = floor.z, .level = floor.z, .face = floor.face};
}

std::optional<Footprint> FreePlaceNear(Terrain& terrain, Place place, Work max_work) {
  const Footprint floor = FootprintOf(terrain.obstacles(), place);
  terrain.set_z(floor.z);
  if (IsFree(terrain, floor.position.Rounded())) return floor;
  const std::optional<Vec2> free = NearestFreePlace(terrain, floor.position.Rounded(), max_work);
  if (!free) return std::nullopt;
  return FootprintOf(terrain.obstacles(), {*free, floor.z});
}

std::optional<Footprint> PlaceOutside(Terrain& terrain, const Footprint& goal, Vec2 start,
                                      Work max_work) {
  const std::optional<Footprint> nearest = FreePlaceNear(terrain, PlaceOf(goal), max_work);
  if (!nearest) return std::nullopt;
  const float radius = terrain.type().radius;
  const Vec2 center = goal.position.Rounded();
  const float least = Length(nearest->position.Rounded() - center);
  if (least <= radius) return nearest;

  // The first place on the line to the start where it fits.
  const float furthest = std::min(std::max(kLargestBuilding * radius, kAboutAsNear * least),
                                  Length(start - center) + radius);
  const Vec2 toward = Normalized(start - center);
  const float stride = std::max(radius, (furthest - least) / kLargestBuilding);
  for (int step = 0;
       least + static_cast<float>(step) * stride <= furthest && step <= kLargestBuilding; ++step) {
    float outside = least + static_cast<float>(step) * stride;
    if (!IsFree(terrain, center + toward * outside)) continue;
    for (float inside = outside - stride;
         outside - inside > terrain.Margin(center + toward * outside);) {
      const float middle = (inside + outside) / 2;
      (IsFree(terrain, center + toward * middle) ? outside : inside) = middle;
    }
    return FootprintOf(terrain.obstacles(), {center + toward * outside, goal.z});
  }
  return nearest;
}

Footprint NearestReachablePlace(const NavGraph& graph, Terrain& terrain, const Footprint& start,
                                const Footprint& goal, Work max_work) {
  return NearestSearch(graph, terrain, start, goal, max_work).Run();
}

std::optional<Footprint> RandomReachablePlace(const NavGraph& graph, Terrain& terrain,
                                              const Footprint& start, float distance, uint64_t seed,
                                              Work max_work) {
  // If this many tries in the whole circle fail, little of it can be reached. The rest are within
  // the bounds of the tiles that can.
  constexpr int kBlindTries = 8;
  constexpr int kMostTries = 4096;
  PortalSearch search(graph, terrain, 1, start, PortalSearch::Direction::kFromOrigin, max_work);
  const Vec2 center = start.position.Rounded();
  Box box = Box{center, center}.Grown(distance);
  uint64_t draws = 0;
  const auto share = [&] { return static_cast<double>(RandomBits(seed, draws++) >> 11) * 0x1p-53; };
  for (int tries = 0; tries < kMostTries && terrain.work <= max_work; ++tries, ++terrain.work) {
    if (tries == kBlindTries) {
      Box reached{center, center};
      for (const uint32_t index : search.Flood()) {
        // A tile that cannot be left may be far larger than the walls in it.
        const Tile& tile = graph.tile(index);
        Box walls;
        for (const Barrier& barrier : tile.barriers())
          walls.Include(BoxAround(barrier.a.Rounded(), barrier.b.Rounded()));
        const Box square = tile.shape().Grown(0);
        reached.Include(walls.empty() ? square : square.SharedWith(walls));
      }
      box = box.SharedWith(reached);
    }
    const Point size = Point(box.high) - box.low;
    const Vec2 point = (Point(box.low) + Point{size.x * share(), size.y * share()}).Rounded();
    if (Length(point - center) > distance) continue;
    std::vector<Footprint> floors;
    graph.map().ForEachFloorAt(point, [&](const Footprint& at) { floors.push_back(at); });
    if (floors.empty()) continue;
    const Footprint& at = floors[RandomBits(seed, draws++) % floors.size()];
    terrain.set_z(at.z);
    if (IsFree(terrain, point) && search.Reach(at) != Tile::kNoWay) return at;
  }
  return std::nullopt;
}

}  // namespace throng::internal
