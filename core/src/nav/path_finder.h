#pragma once

#include <list>
#include <memory>
#include <optional>

#include "nav/corner_graph.h"
#include "throng/internal/mutex.h"
#include "throng/path.h"

namespace throng::internal {

// Answers path queries for all the states of one simulation. It has graphs of its own, so that no
// query waits for a step or changes one. Any thread may call it.
class PathFinder {
 public:
  // Empty if it takes more than `max_work`. Building a graph counts for a fraction of its work, and
  // if that is cut off, the next call goes on with it.
  std::optional<Path> Find(const std::shared_ptr<const ObstacleSet>& map,
                           const PathRequest& request, Work max_work);

 private:
  std::shared_ptr<const CornerGraph> GraphFor(const std::shared_ptr<const ObstacleSet>& map,
                                              AgentType type, Work budget, Work& spent);

  Mutex mutex_;
  // Most recently used first.
  std::list<std::pair<AgentType, std::shared_ptr<CornerGraph>>> graphs_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace throng::internal
