#include "nav/path_cache.h"

#include <algorithm>
#include <bit>

#include "base/hash.h"
#include "model/checks.h"
#include "throng/agent.h"

namespace throng::internal {
namespace {

// In ticks. A search is quick to make again, and a graph is not.
constexpr uint64_t kSearchLife = 1800;
constexpr uint64_t kGraphLife = 36'000;

// To list the tips of a new graph.
constexpr Work kWorkPerWall = 16;

}  // namespace

bool PathCache::ready() const {
  return std::all_of(graphs_.begin(), graphs_.end(),
                     [](const auto& cached) { return cached.second.item.ready(); });
}

AgentType PathCache::ClassOf(AgentType type) const {
  return AgentType{type.radius, (type.layer & always_blocked_) != 0 ? kAllLayers : type.layer,
                   type.collision_mask & any_layer_}
      .SizeClass();
}

void PathCache::SetMap(std::shared_ptr<const ObstacleSet> map) {
  map_ = std::move(map);
  any_layer_ = 0;
  always_blocked_ = kAllLayers;
  for (const std::shared_ptr<const Obstacle>& obstacle : map_->by_id()) {
    any_layer_ |= obstacle->layer;
    always_blocked_ &= obstacle->collides_with;
  }
}

Work PathCache::Adopt(std::shared_ptr<const ObstacleSet> map, const MapChange& change) {
  SetMap(std::move(map));
  Work work = 0;
  for (auto& [type, cached] : graphs_) {
    cached.searches.clear();
    work += cached.item.Update(map_, change);
  }
  return work;
}

Work PathCache::Build(Work budget, ForEachIndex for_each) {
  Work work = 0;
  for (auto& [type, cached] : graphs_) {
    if (work < budget) work += cached.item.Build(budget - work, for_each);
  }
  return work;
}

void PathCache::MarkUsed(std::atomic<uint64_t>& last_used) const {
  if (last_used.load(std::memory_order_relaxed) != tick_)
    last_used.store(tick_, std::memory_order_relaxed);
}

const CornerGraph* PathCache::FindGraph(AgentType type) const {
  const auto cached = graphs_.find(type);
  if (cached == graphs_.end()) return nullptr;
  MarkUsed(cached->second.last_used);
  return cached->second.item.ready() ? &cached->second.item : nullptr;
}

const ReverseSearch* PathCache::FindSearch(AgentType type, Vec2 goal) const {
  if (FindGraph(type) == nullptr) return nullptr;
  const auto& searches = graphs_.at(type).searches;
  const auto search = searches.find(KeyOf(goal));
  if (search == searches.end()) return nullptr;
  MarkUsed(search->second.last_used);
  return &search->second.item;
}

Work PathCache::AddGraph(AgentType type) {
  CachedGraph& cached = graphs_.try_emplace(type, map_, type).first->second;
  MarkUsed(cached.last_used);
  return 1 + map_->walls().items.size() * kWorkPerWall;
}

ReverseSearch& PathCache::SearchFor(AgentType type, Vec2 goal, Vec2 focus) {
  CachedGraph& cached = graphs_.at(type);
  Cached<ReverseSearch>& search =
      cached.searches.try_emplace(KeyOf(goal), cached.item, goal + Vec2{}, focus).first->second;
  MarkUsed(search.last_used);
  return search.item;
}

size_t PathCache::bytes() const {
  size_t bytes = 0;
  for (const auto& [type, cached] : graphs_) {
    bytes += cached.item.bytes();
    for (const auto& [goal, search] : cached.searches) bytes += search.item.bytes();
  }
  return bytes;
}

void PathCache::Trim(size_t max_bytes, const ReverseSearch* kept,
                     std::optional<AgentType> kept_graph) {
  std::erase_if(graphs_, [&](const auto& cached) {
    return cached.second.last_used + kGraphLife < tick_ && cached.first != kept_graph;
  });
  for (auto& [type, cached] : graphs_) {
    std::erase_if(cached.searches, [&](const auto& search) {
      return search.second.last_used + kSearchLife < tick_;
    });
  }
  size_t total = bytes();
  if (total <= max_bytes) return;
  // A graph is used whenever one of its searches is, so it comes after them all.
  std::vector<std::tuple<uint64_t, bool, AgentType, uint64_t>> victims;
  for (const auto& [type, cached] : graphs_) {
    if (type != kept_graph) victims.emplace_back(cached.last_used, true, type, 0);
    for (const auto& [goal, search] : cached.searches) {
      if (&search.item != kept)
        victims.emplace_back(std::min<uint64_t>(search.last_used, cached.last_used), false, type,
                             goal);
    }
  }
  std::sort(victims.begin(), victims.end());
  for (const auto& [last_used, whole, type, goal] : victims) {
    if (total <= max_bytes) return;
    CachedGraph& cached = graphs_.at(type);
    total -= whole ? cached.item.bytes() : cached.searches.at(goal).item.bytes();
    whole ? graphs_.erase(type) : cached.searches.erase(goal);
  }
}

void PathCache::Write(PlannerState& planner) const {
  size_t searches = 0;
  size_t backlogs = 0;
  for (const auto& [type, cached] : graphs_) {
    searches += cached.searches.size();
    backlogs += cached.item.backlog().to_shape.size() + cached.item.backlog().to_link.size();
  }
  PlannerState::Graph* graph = planner.graphs.Overwrite(graphs_.size());
  PlannerState::Search* search = planner.searches.Overwrite(searches);
  uint32_t* tip = planner.backlogs.Overwrite(backlogs);
  for (const auto& [type, cached] : graphs_) {
    const CornerGraph::Backlog& backlog = cached.item.backlog();
    *graph++ = {type,
                cached.last_used,
                static_cast<uint32_t>(backlog.to_shape.size()),
                static_cast<uint32_t>(backlog.to_link.size()),
                backlog.indexed,
                backlog.ready};
    tip = std::copy(backlog.to_link.begin(), backlog.to_link.end(),
                    std::copy(backlog.to_shape.begin(), backlog.to_shape.end(), tip));
    for (const auto& [goal, dated] : cached.searches) {
      *search++ = {type, std::bit_cast<Vec2>(goal), dated.item.focus(), dated.item.settled(),
                   dated.last_used};
    }
  }
}

absl::Status PathCache::Restore(const PlannerState& planner, size_t max_bytes,
                                ForEachIndex for_each) {
  const absl::Status unsound = absl::DataLossError("its routes do not add up");
  if (planner.map == nullptr)
    return planner.graphs.empty() && planner.searches.empty() ? absl::OkStatus() : unsound;
  SetMap(planner.map);
  // Trim may have kept one graph and one search past the limit.
  size_t total = 0;
  size_t largest = 0;
  const auto fits = [&](size_t bytes) {
    return (total += bytes) <= max_bytes + 2 * (largest = std::max(largest, bytes));
  };

  std::span backlogs = planner.backlogs.span();
  for (const PlannerState::Graph& note : planner.graphs.span()) {
    if (!CheckRange("", note.type.radius, kMinRadius, 2 * kMaxRadius).ok() ||
        graphs_.contains(note.type) || size_t{note.to_shape} + note.to_link > backlogs.size()) {
      return unsound;
    }
    CachedGraph& cached = graphs_.try_emplace(note.type, map_, note.type).first->second;
    cached.last_used = note.last_used;
    cached.item.Build(SIZE_MAX, for_each);
    const auto middle = backlogs.begin() + note.to_shape;
    if (!cached.item.Redo({{backlogs.begin(), middle},
                           {middle, middle + note.to_link},
                           note.indexed,
                           note.ready}) ||
        !fits(cached.item.bytes())) {
      return unsound;
    }
    backlogs = backlogs.subspan(note.to_shape + note.to_link);
  }
  for (const PlannerState::Search& note : planner.searches.span()) {
    const auto cached = graphs_.find(note.type);
    if (cached == graphs_.end() || !cached->second.item.ready() ||
        cached->second.searches.contains(KeyOf(note.goal)) ||
        !FirstError({ValidatePosition("", note.goal), ValidatePosition("", note.focus)}).ok()) {
      return unsound;
    }
    tick_ = note.last_used;
    ReverseSearch& search = SearchFor(note.type, note.goal, note.focus);
    search.Seed();
    search.Settle(note.settled);
    if (search.settled() != note.settled || !fits(search.bytes())) return unsound;
  }
  return backlogs.empty() ? absl::OkStatus() : unsound;
}

}  // namespace throng::internal
