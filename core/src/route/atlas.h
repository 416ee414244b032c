#pragma once

#include <atomic>
#include <map>
#include <optional>
#include <tuple>

#include "absl/status/status.h"
#include "route/field.h"
#include "route/ledger.h"

namespace throng::internal {

// The graphs and fields of one simulation, all of one map.
class Atlas {
 public:
  bool empty() const { return shelves_.empty(); }
  bool ready() const;
  size_t bytes() const;

  // The class that an agent shares its routes with. Layers that no obstacle tells apart are one.
  Berth ClassOf(Berth berth) const;

  // Drops every field, and starts to repair the graphs, which must be ready.
  Work Adopt(std::shared_ptr<const ObstacleSet> map, const MapChange& change);

  // Works on the graphs that are not ready.
  Work Build(Work budget, ForEachIndex for_each);

  // These note the use. Any number of threads may call them at once.
  const CornerGraph* FindGraph(Berth berth) const;  // Null unless it is ready.
  const Field* FindField(Berth berth, Vec2 goal) const;

  // The graph of a field must be ready. A new field is yet to be seeded.
  Work AddGraph(Berth berth);
  Field& FieldFor(Berth berth, Vec2 goal, Vec2 focus);

  void StartTick(uint64_t tick) { tick_ = tick; }
  // Drops what has long been unused, and then the least recently used until the rest fit, but never
  // the field and the graph that the agent whose turn it is waits for.
  void Trim(size_t max_bytes, const Field* kept, std::optional<Berth> kept_graph);

  void Write(RouteLedger& ledger) const;
  // Makes all that `ledger` lists. Memory stays near `max_bytes`, whatever that claims.
  absl::Status Restore(const RouteLedger& ledger, size_t max_bytes, ForEachIndex for_each);

 private:
  template <typename T>
  struct Dated {
    template <typename... Arguments>
    explicit Dated(Arguments&&... arguments) : item(std::forward<Arguments>(arguments)...) {}

    T item;
    mutable std::atomic<uint64_t> last_used = 0;
  };

  struct Shelf : Dated<CornerGraph> {
    using Dated::Dated;
    std::map<uint64_t, Dated<Field>> fields;  // By the bits of the goal.
  };

  void SetMap(std::shared_ptr<const ObstacleSet> map);
  void Touch(std::atomic<uint64_t>& last_used) const;

  std::shared_ptr<const ObstacleSet> map_;
  uint32_t any_layer_ = 0;       // That an obstacle is on.
  uint32_t always_blocked_ = 0;  // Layers that every obstacle collides with.
  uint64_t tick_ = 0;
  std::map<Berth, Shelf> shelves_;
};

}  // namespace throng::internal
