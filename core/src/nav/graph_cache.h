#pragma once

#include <memory>
#include <vector>

#include "nav/nav_graph.h"
#include "throng/internal/mutex.h"

namespace throng::internal {

// The navigation graphs of one simulation and all its states, with least-recently-used eviction.
// What it holds changes no result. Any thread may call it, and none waits while another builds.
class GraphCache {
 public:
  // Queries may ask about any profile and any past map, and must not evict the graphs of the steps.
  enum class User : uint8_t { kStep, kQuery };

  // For each kind of user.
  static constexpr size_t kMostGraphs = 8;

  // For a simulation that starts with `map` as it shares it with another. It starts with that one's
  // graphs, and has it build any more for that map, so that all its clones share those too.
  static std::shared_ptr<GraphCache> ForClone(const std::shared_ptr<GraphCache>& original,
                                              const Map& map);

  // Adds the tiles that it had to build to `tiles_built`.
  std::shared_ptr<const NavGraph> Get(const Map& map, const Profile& profile, User user,
                                      ForEachIndex for_each, size_t& tiles_built);

  // Of the graphs of the steps.
  size_t bytes() const;

 private:
  // Most recently used first.
  using Graphs = std::vector<std::shared_ptr<const NavGraph>>;

  std::weak_ptr<GraphCache> original_;
  std::weak_ptr<const ObstacleSet> shared_obstacles_;

  mutable Mutex mutex_;
  Graphs graphs_[2] ABSL_GUARDED_BY(mutex_);
};

}  // namespace throng::internal
