#include "query/path_query.h"

#include "nav/graph_cache.h"
#include "nav/places.h"
#include "nav/planner.h"

namespace throng::internal {
namespace {

// Far less than a tile takes, so that the server's default limit allows for a large map.
constexpr Work kWorkPerTile = 128;

void Serially(size_t count, absl::FunctionRef<void(uint32_t)> job) {
  for (uint32_t i = 0; i < count; ++i) job(i);
}

// The map of one query, and the work that it has done.
class Query {
 public:
  Query(const WorldState& world, AgentType type, Work max_work)
      : world_(world), max_work_(max_work), map_(Patched()), terrain(*map_.obstacles, type) {
    terrain.work = patching_;
  }

  const Map& map() const { return map_; }
  bool is_spent() const { return terrain.work > max_work_; }

  // Null if that has spent its work.
  const NavGraph* Graph() {
    if (is_spent()) return nullptr;
    size_t tiles_built = 0;
    graph_ = world_.graphs->Get(map_, Profile::For(terrain.type()), GraphCache::User::kQuery,
                                Serially, tiles_built);
    terrain.work += tiles_built * kWorkPerTile;
    return is_spent() ? nullptr : graph_.get();
  }

 private:
  // A space that was kept for rewinding holds only how its obstacles differ from older ones.
  Map Patched() {
    Map map = world_.map;
    const ObstaclePatch* patch = world_.obstacle_patch.get();
    if (patch == nullptr) return map;
    patching_ = map.obstacles->walls().items.size();
    if (patching_ <= max_work_)
      map.obstacles = std::make_shared<ObstacleSet>(*map.obstacles, patch->changes);
    return map;
  }

  const WorldState& world_;
  const Work max_work_;
  Work patching_ = 0;
  const Map map_;
  std::shared_ptr<const NavGraph> graph_;

 public:
  Terrain terrain;
};

// A point would slip between two walls that meet.
AgentType TypeOf(const auto& request) {
  return {std::max(request.radius, kMinRadius), request.layer, request.collision_mask};
}

Path PathAlong(const Map& map, Place start, std::span<const Waypoint> waypoints,
               std::optional<Place> end) {
  Path path;
  path.points.reserve(waypoints.size() + 2);
  const auto add = [&](Place place) {
    if (!path.points.empty()) path.length += Length(place.position - path.points.back());
    path.points.push_back(place.position);
    if (map.ground() != nullptr) path.heights.push_back(place.z);
  };
  add(start);
  for (const Waypoint& waypoint : waypoints) {
    if (waypoint.link != 0) path.links.push_back({path.points.size(), waypoint.link});
    add(waypoint.place);
  }
  if (end) add(*end);
  return path;
}

}  // namespace

Path FindPath(const WorldState& world, const PathRequest& request, size_t max_work) {
  Query query(world, TypeOf(request), max_work);
  Terrain& terrain = query.terrain;
  const Map& map = query.map();
  const auto finish = [&](Path path) {
    path.work = terrain.work;
    return path;
  };
  Place start = PlaceOf(FootprintOf(*map.obstacles, {request.start, request.start_z}));
  terrain.set_z(start.z);
  if (terrain.IsInsideSolid(start.position)) {
    const std::optional<Footprint> free = FreePlaceNear(terrain, start, max_work);
    if (!free) return finish(PathAlong(map, start, {}, std::nullopt));
    start = PlaceOf(*free);
  }
  Place goal{request.goal, request.goal_z.value_or(start.z)};
  goal.z = FootprintOf(*map.obstacles, goal).z;
  Route route{.end = goal};
  if (!IsStraightWayBest(map, terrain, start, goal)) {
    const NavGraph* graph = query.Graph();
    if (graph == nullptr) return finish({});
    Planner planner(*graph, terrain.type(), request.speed, goal, max_work - terrain.work);
    route = planner.PlanFrom(start);
    terrain.work += planner.work();
  }
  const bool goes_nowhere = !route.reached && route.waypoints.empty() && route.end == start;
  Path path = PathAlong(map, start, route.waypoints,
                        goes_nowhere ? std::nullopt : std::optional(route.end));
  path.reached = route.reached;
  return finish(std::move(path));
}

FoundPlace FindFreePlace(const WorldState& world, const PlaceRequest& request, size_t max_work) {
  Query query(world, TypeOf(request), max_work);
  const std::optional<Footprint> free = FreePlaceNear(query.terrain, request.near, max_work);
  return {free ? std::optional(PlaceOf(*free)) : std::nullopt, query.terrain.work};
}

FoundPlace FindRandomPlace(const WorldState& world, const PlaceRequest& request, float distance,
                           uint64_t seed, size_t max_work) {
  Query query(world, TypeOf(request), max_work);
  std::optional<Footprint> place = FreePlaceNear(query.terrain, request.near, max_work);
  const NavGraph* graph = place ? query.Graph() : nullptr;
  place = graph != nullptr && !graph->too_large()
              ? RandomReachablePlace(*graph, query.terrain, *place, distance, seed, max_work)
              : std::nullopt;
  return {place ? std::optional(PlaceOf(*place)) : std::nullopt, query.terrain.work};
}

NavigationMesh MeshAround(const WorldState& world, const PlaceRequest& request, float distance,
                          size_t max_work) {
  Query query(world, TypeOf(request), max_work);
  Work& work = query.terrain.work;
  const NavGraph* graph = query.Graph();
  const Box box = Box{request.near.position, request.near.position}.Grown(distance);
  NavigationMesh mesh;
  if (const GroundMesh* ground = query.map().ground()) {
    ground->tree().ForEachIn(box, [&](uint32_t index) {
      const Face& face = ground->faces()[index];
      mesh.triangles.push_back({face.Corner(0), face.Corner(1), face.Corner(2)});
      return ++work <= max_work;
    });
  }
  for (uint32_t i = 0; graph != nullptr && i < graph->tile_count() && !query.is_spent();
       ++i, ++work) {
    const Tile& tile = graph->tile(i);
    const Box square = tile.shape().Grown(0);
    if (!square.Overlaps(box)) continue;
    mesh.tiles.push_back({square.low, square.high});
    for (const Tile::Node& portal : tile.nodes().first(tile.portal_count())) {
      if (box.Contains(portal.at.position.Rounded())) mesh.portals.push_back(PlaceOf(portal.at));
    }
    for (const Barrier& barrier : tile.barriers()) {
      // Tiles overlap in what they know of, so each shows the gates whose middles it has.
      const Vec2 middle = ((barrier.a + barrier.b) * 0.5).Rounded();
      if (barrier.width <= 0 || graph->TileAt(middle) != i || !box.Contains(middle)) continue;
      const float z =
          query.map().ground() != nullptr ? barrier.heights.low / 2 + barrier.heights.high / 2 : 0;
      const float height = std::isfinite(z) ? z : request.near.z;
      mesh.gates.push_back(
          {{barrier.a.Rounded(), height},
           {barrier.b.Rounded(), height},
           static_cast<float>(barrier.width) + 2 * query.map().obstacles->inset()});
    }
    work += tile.barriers().size();
  }
  mesh.work = work;
  return mesh;
}

Path RouteOf(const WorldState& world, Row row) {
  const AgentTable& agents = world.agents;
  if (!agents.has_goals()) return {};
  const Goal& goal = agents.goals[row];
  if (!goal.has_corridor() || goal.Is(PathStatus::kAwaitingPath, Activity::kResting)) return {};
  const Corridor& corridor = world.corridors[agents.motions[row].slot];
  const Place start{agents.bodies[row].position, agents.has_levels() ? agents.footings[row].z : 0};
  const bool rounds_corners = goal.Is(Aim::kCorner);
  Path path =
      PathAlong(world.map, start,
                rounds_corners ? world.routes.LeftOf(corridor) : std::span<const Waypoint>(),
                rounds_corners && corridor.Has(Corridor::kPartial) ? std::nullopt
                                                                   : std::optional(corridor.end));
  path.reached = !goal.Is(Reach::kUnreachable);
  return path;
}

}  // namespace throng::internal
