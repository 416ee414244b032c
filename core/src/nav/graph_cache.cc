#include "nav/graph_cache.h"

#include <algorithm>

namespace throng::internal {

std::shared_ptr<GraphCache> GraphCache::ForClone(const std::shared_ptr<GraphCache>& original,
                                                 const Map& map) {
  auto clone = std::make_shared<GraphCache>();
  clone->original_ = original;
  clone->shared_obstacles_ = map.obstacles;
  const MutexLock theirs(original->mutex_);
  const MutexLock ours(clone->mutex_);
  std::ranges::copy(original->graphs_, clone->graphs_);
  return clone;
}

std::shared_ptr<const NavGraph> GraphCache::Get(const Map& map, const Profile& profile, User user,
                                                ForEachIndex for_each, size_t& tiles_built) {
  const auto own = static_cast<size_t>(user);
  const auto is_alike = [&](const std::shared_ptr<const NavGraph>& graph) {
    return graph->map().ground() == map.ground() && graph->profile().IsAlike(profile, map);
  };
  std::shared_ptr<const NavGraph> graph;
  {
    const MutexLock lock(mutex_);
    for (const size_t list : {1 - own, own}) {
      const auto found = std::ranges::find_if(graphs_[list], is_alike);
      if (found != graphs_[list].end() && (graph == nullptr || graph->map() != map)) graph = *found;
    }
  }
  if (graph == nullptr && map.obstacles == shared_obstacles_.lock()) {
    if (const std::shared_ptr<GraphCache> original = original_.lock())
      graph = original->Get(map, profile, User::kQuery, for_each, tiles_built);
  }
  if (graph == nullptr || graph->map() != map) {
    graph = std::make_shared<NavGraph>(map, graph != nullptr ? graph->profile() : profile,
                                       graph.get(), for_each);
    tiles_built += graph->tiles_built();
  }

  // It outlives the lock, since freeing a graph can take long.
  std::shared_ptr<const NavGraph> evicted;
  const MutexLock lock(mutex_);
  Graphs& graphs = graphs_[own];
  auto place = std::ranges::find_if(graphs, is_alike);
  if (place == graphs.end())
    place = graphs.size() < kMostGraphs ? graphs.emplace(place) : place - 1;
  evicted = std::exchange(*place, graph);
  std::rotate(graphs.begin(), place, place + 1);
  return graph;
}

size_t GraphCache::bytes() const {
  const MutexLock lock(mutex_);
  size_t bytes = 0;
  for (const auto& graph : graphs_[static_cast<size_t>(User::kStep)]) bytes += graph->bytes();
  return bytes;
}

}  // namespace throng::internal
