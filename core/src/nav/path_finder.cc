#include "nav/path_finder.h"

#include <algorithm>

#include "nav/free_place.h"
#include "nav/nearest_place.h"
#include "nav/reverse_search.h"

namespace throng::internal {
namespace {

// One for each type of agent that queries have lately asked about. Each can take megabytes.
constexpr size_t kMostGraphs = 4;

// With the server's default limit, enough for a graph of about 40,000 walls in one call.
constexpr Work kBuildingShare = 16;

// How many corners past one that is hidden may yet be in sight.
constexpr size_t kLookAhead = 4;

void Serially(size_t count, absl::FunctionRef<void(uint32_t)> job) {
  for (uint32_t i = 0; i < count; ++i) job(i);
}

// String pulling: leaves out each point that the agent can bypass in a straight line.
std::vector<Vec2> StringPulled(const std::vector<Vec2>& points, Terrain& terrain) {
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
    const std::shared_ptr<const ObstacleSet>& map, AgentType type, Work budget, Work& spent) {
  const MutexLock lock(mutex_);
  const auto known = std::find_if(graphs_.begin(), graphs_.end(),
                                  [&](const auto& entry) { return entry.first == type; });
  if (known != graphs_.end()) {
    graphs_.splice(graphs_.begin(), graphs_, known);
  } else {
    graphs_.emplace_front(type, std::make_shared<CornerGraph>(map, type));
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
  const AgentType type{request.radius, request.layer, request.collision_mask};
  Terrain terrain(*map, type);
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
        GraphFor(map, type.SizeClass(),
                 std::min(max_work, SIZE_MAX / kBuildingShare) * kBuildingShare, terrain.work);
    if (graph == nullptr) return std::nullopt;
    const Sighting sighting = graph->LookAround(from, terrain);
    Vec2 end = request.goal;
    std::optional<ReverseSearch> search(std::in_place, *graph, end, from);
    terrain.work += search->Seed();
    if (!search->Serves(sighting)) {
      end = NearestPlace(*graph, from, sighting, end, terrain.work);
      terrain.work += search.emplace(*graph, end, from).Seed();
    }
    terrain.work += search->SpreadFor(from, sighting, max_work);
    path.points = {from};
    const std::optional<uint32_t> first = search->Ask(from, sighting).corner;
    for (uint32_t corner = first.value_or(ReverseSearch::kGoal); corner != ReverseSearch::kGoal;
         corner = search->NextAfter(corner)) {
      path.points.push_back((*graph)[corner].position);
    }
    if (terrain.IsClear(from, end)) path.points = {from};
    if (first || terrain.IsClear(from, end)) path.points.push_back(end);
    path.points = StringPulled(path.points, terrain);
    path.reached = Length(path.points.back() - request.goal) <= kAsGoodAsThere * request.radius;
  }
  for (size_t i = 1; i < path.points.size(); ++i)
    path.length += Length(path.points[i] - path.points[i - 1]);
  path.work = terrain.work;
  return path.work <= max_work ? std::optional(path) : std::nullopt;
}

}  // namespace throng::internal
