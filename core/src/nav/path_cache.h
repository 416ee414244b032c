#pragma once

#include <atomic>
#include <map>
#include <optional>
#include <tuple>

#include "absl/status/status.h"
#include "nav/planner_state.h"
#include "nav/reverse_search.h"

namespace throng::internal {

// The visibility graphs and reverse searches of one simulation, all of one map, with
// least-recently-used eviction.
class PathCache {
 public:
  bool empty() const { return graphs_.empty(); }
  bool ready() const;
  size_t bytes() const;

  // The class that an agent shares its routes with. Layers that no obstacle tells apart are one.
  AgentType ClassOf(AgentType type) const;

  // Drops every search, and starts to repair the graphs, which must be ready.
  Work Adopt(std::shared_ptr<const ObstacleSet> map, const MapChange& change);

  // Works on the graphs that are not ready.
  Work Build(Work budget, ForEachIndex for_each);

  // These note the use. Any number of threads may call them at once.
  const CornerGraph* FindGraph(AgentType type) const;  // Null unless it is ready.
  const ReverseSearch* FindSearch(AgentType type, Vec2 goal) const;

  // The graph of a search must be ready. A new search is yet to be seeded.
  Work AddGraph(AgentType type);
  ReverseSearch& SearchFor(AgentType type, Vec2 goal, Vec2 focus);

  void StartTick(uint64_t tick) { tick_ = tick; }
  // Drops what has long been unused, and then the least recently used until the rest fit, but never
  // the search and the graph that the agent whose turn it is waits for.
  void Trim(size_t max_bytes, const ReverseSearch* kept, std::optional<AgentType> kept_graph);

  void Write(PlannerState& planner) const;
  // Makes all that `planner` lists. Memory stays near `max_bytes`, whatever that claims.
  absl::Status Restore(const PlannerState& planner, size_t max_bytes, ForEachIndex for_each);

 private:
  template <typename T>
  struct Cached {
    template <typename... Arguments>
    explicit Cached(Arguments&&... arguments) : item(std::forward<Arguments>(arguments)...) {}

    T item;
    mutable std::atomic<uint64_t> last_used = 0;
  };

  struct CachedGraph : Cached<CornerGraph> {
    using Cached::Cached;
    std::map<uint64_t, Cached<ReverseSearch>> searches;  // By the bits of the goal.
  };

  void SetMap(std::shared_ptr<const ObstacleSet> map);
  void MarkUsed(std::atomic<uint64_t>& last_used) const;

  std::shared_ptr<const ObstacleSet> map_;
  uint32_t any_layer_ = 0;       // That an obstacle is on.
  uint32_t always_blocked_ = 0;  // Layers that every obstacle collides with.
  uint64_t tick_ = 0;
  std::map<AgentType, CachedGraph> graphs_;
};

}  // namespace throng::internal
