#include "route/path_finder.h"

#include <algorithm>

#include "route/field.h"
#include "route/free_place.h"
#include "route/nearest_place.h"

namespace throng::internal {
namespace {

constexpr size_t kMostGraphs = 4;

// With the server's default limit, enough for a graph of about 40,000 walls in one call.
constexpr Work kBuildingShare = 16;

// How many corners past one that is hidden may yet be in sight.
constexpr size_t kLookAhead = 4;

void Serially(size_t count, absl::FunctionRef<void(uint32_t)> job) {
  for (uint32_t i = 0; i < count; ++i) job(i);
}

// Leaves out the points that it can pass straight by.
std::vector<Vec2> PulledTaut(const std::vector<Vec2>& points, Terrain& terrain) {
  std::vector<Vec2> taut = {points[0]};
  for (size_t at = 0; at + 1 < points.size();) {
    size_t reached = at + 1;
    for (size_t next = at + 2; next < std::min(points.size(), reached + 1 + kLookAhead); ++next) {
      if (terrain.IsClear(points[at], points[next])) reached = next;
    }
    taut.push_back(points[at = reached]);
  }
  return taut;
}

}  // namespace

std::shared_ptr<const CornerGraph> PathFinder::GraphFor(
    const std::shared_ptr<const ObstacleSet>& map, Berth berth, Work budget, Work& spent) {
  const std::lock_guard lock(mutex_);
  const auto known = std::find_if(graphs_.begin(), graphs_.end(),
                                  [&](const auto& entry) { return entry.first == berth; });
  if (known != graphs_.end()) {
    graphs_.splice(graphs_.begin(), graphs_, known);
  } else {
    graphs_.emplace_front(berth, std::make_shared<CornerGraph>(map, berth));
    if (graphs_.size() > kMostGraphs) graphs_.pop_back();
  }
  // One that is ready may be in use, so a repair is made on a copy.
  std::shared_ptr<CornerGraph>& graph = graphs_.front().second;
  Work work = graph->Build(budget, Serially);
  if (graph->ready() && graph->map() != map) {
    graph = std::make_shared<CornerGraph>(*graph);
    graph->Update(map, MapChange(*graph->map(), graph->map()->ChangesTo(*map)));
    work += graph->Build(budget, Serially);
  }
  spent += work / kBuildingShare;
  return graph->ready() ? graph : nullptr;
}

std::optional<Path> PathFinder::Find(const std::shared_ptr<const ObstacleSet>& map,
                                     const PathRequest& request, Work max_work) {
  const Berth berth{request.radius, request.layer, request.collision_mask};
  Terrain terrain(*map, berth);
  Vec2 from = request.start;
  if (terrain.IsInsideSolid(from)) {
    const std::optional<Vec2> place = NearestFreePlace(terrain, from, max_work);
    if (terrain.work >= max_work) return std::nullopt;
    if (!place) return Path{.points = {from}, .work = terrain.work};
    from = *place;
  }
  Path path{.points = {from, request.goal}, .reached = true};
  if (!terrain.IsClear(from, request.goal)) {
    const std::shared_ptr<const CornerGraph> graph =
        GraphFor(map, berth.SizeClass(),
                 std::min(max_work, SIZE_MAX / kBuildingShare) * kBuildingShare, terrain.work);
    if (graph == nullptr) return std::nullopt;
    const Sighting sighting = graph->LookAround(from, terrain);
    Vec2 end = request.goal;
    std::optional<Field> field(std::in_place, *graph, end, from);
    terrain.work += field->Seed();
    if (!field->Serves(sighting)) {
      end = NearestPlace(*graph, from, sighting, end, terrain.work);
      terrain.work += field.emplace(*graph, end, from).Seed();
    }
    terrain.work += field->SpreadFor(from, sighting, max_work);
    path.points = {from};
    const std::optional<uint32_t> first = field->Ask(from, sighting).corner;
    for (uint32_t corner = first.value_or(Field::kGoal); corner != Field::kGoal;
         corner = field->NextAfter(corner)) {
      path.points.push_back((*graph)[corner].position);
    }
    if (terrain.IsClear(from, end)) path.points = {from};
    if (first || terrain.IsClear(from, end)) path.points.push_back(end);
    path.points = PulledTaut(path.points, terrain);
    path.reached = Length(path.points.back() - request.goal) <= kAsGoodAsThere * request.radius;
  }
  for (size_t i = 1; i < path.points.size(); ++i)
    path.length += Length(path.points[i] - path.points[i - 1]);
  path.work = terrain.work;
  return path.work <= max_work ? std::optional(path) : std::nullopt;
}

}  // namespace throng::internal
