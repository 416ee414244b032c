#include "route/atlas.h"

#include <algorithm>
#include <bit>

#include "model/checks.h"
#include "state/census.h"
#include "throng/agent.h"

namespace throng::internal {
namespace {

// In ticks. A field is quick to make again, and a graph is not.
constexpr uint64_t kFieldLife = 1800;
constexpr uint64_t kGraphLife = 36'000;

}  // namespace

bool Atlas::ready() const {
  return std::all_of(shelves_.begin(), shelves_.end(),
                     [](const auto& shelf) { return shelf.second.item.ready(); });
}

Berth Atlas::ClassOf(Berth berth) const {
  return Berth{berth.radius, (berth.layer & always_blocked_) != 0 ? kAllLayers : berth.layer,
               berth.collision_mask & any_layer_}
      .SizeClass();
}

void Atlas::SetMap(std::shared_ptr<const ObstacleSet> map) {
  map_ = std::move(map);
  any_layer_ = 0;
  always_blocked_ = kAllLayers;
  for (const std::shared_ptr<const Obstacle>& obstacle : map_->by_id()) {
    any_layer_ |= obstacle->layer;
    always_blocked_ &= obstacle->collides_with;
  }
}

Work Atlas::Adopt(std::shared_ptr<const ObstacleSet> map, const MapChange& change) {
  SetMap(std::move(map));
  Work work = 0;
  for (auto& [berth, shelf] : shelves_) {
    shelf.fields.clear();
    work += shelf.item.Update(map_, change);
  }
  return work;
}

Work Atlas::Build(Work budget, ForEachIndex for_each) {
  Work work = 0;
  for (auto& [berth, shelf] : shelves_) {
    if (work < budget) work += shelf.item.Build(budget - work, for_each);
  }
  return work;
}

void Atlas::Touch(std::atomic<uint64_t>& last_used) const {
  if (last_used.load(std::memory_order_relaxed) != tick_)
    last_used.store(tick_, std::memory_order_relaxed);
}

const CornerGraph* Atlas::FindGraph(Berth berth) const {
  const auto shelf = shelves_.find(berth);
  if (shelf == shelves_.end()) return nullptr;
  Touch(shelf->second.last_used);
  return shelf->second.item.ready() ? &shelf->second.item : nullptr;
}

const Field* Atlas::FindField(Berth berth, Vec2 goal) const {
  if (FindGraph(berth) == nullptr) return nullptr;
  const auto& fields = shelves_.at(berth).fields;
  const auto field = fields.find(KeyOf(goal));
  if (field == fields.end()) return nullptr;
  Touch(field->second.last_used);
  return &field->second.item;
}

Work Atlas::AddGraph(Berth berth) {
  Shelf& shelf = shelves_.try_emplace(berth, map_, berth).first->second;
  Touch(shelf.last_used);
  return 1 + map_->walls().items.size() * 16;
}

Field& Atlas::FieldFor(Berth berth, Vec2 goal, Vec2 focus) {
  Shelf& shelf = shelves_.at(berth);
  Dated<Field>& field =
      shelf.fields.try_emplace(KeyOf(goal), shelf.item, goal + Vec2{}, focus).first->second;
  Touch(field.last_used);
  return field.item;
}

size_t Atlas::bytes() const {
  size_t bytes = 0;
  for (const auto& [berth, shelf] : shelves_) {
    bytes += shelf.item.bytes();
    for (const auto& [goal, field] : shelf.fields) bytes += field.item.bytes();
  }
  return bytes;
}

void Atlas::Trim(size_t max_bytes, const Field* kept, std::optional<Berth> kept_graph) {
  std::erase_if(shelves_, [&](const auto& shelf) {
    return shelf.second.last_used + kGraphLife < tick_ && shelf.first != kept_graph;
  });
  for (auto& [berth, shelf] : shelves_) {
    std::erase_if(shelf.fields,
                  [&](const auto& field) { return field.second.last_used + kFieldLife < tick_; });
  }
  size_t total = bytes();
  if (total <= max_bytes) return;
  // A graph is used whenever one of its fields is, so it comes after them all.
  std::vector<std::tuple<uint64_t, bool, Berth, uint64_t>> victims;
  for (const auto& [berth, shelf] : shelves_) {
    if (berth != kept_graph) victims.emplace_back(shelf.last_used, true, berth, 0);
    for (const auto& [goal, field] : shelf.fields) {
      if (&field.item != kept)
        victims.emplace_back(std::min<uint64_t>(field.last_used, shelf.last_used), false, berth,
                             goal);
    }
  }
  std::sort(victims.begin(), victims.end());
  for (const auto& [last_used, whole, berth, goal] : victims) {
    if (total <= max_bytes) return;
    Shelf& shelf = shelves_.at(berth);
    total -= whole ? shelf.item.bytes() : shelf.fields.at(goal).item.bytes();
    whole ? shelves_.erase(berth) : shelf.fields.erase(goal);
  }
}

void Atlas::Write(RouteLedger& ledger) const {
  size_t fields = 0;
  size_t backlogs = 0;
  for (const auto& [berth, shelf] : shelves_) {
    fields += shelf.fields.size();
    backlogs += shelf.item.backlog().to_shape.size() + shelf.item.backlog().to_link.size();
  }
  RouteLedger::Graph* graph = ledger.graphs.Overwrite(shelves_.size());
  RouteLedger::Field* field = ledger.fields.Overwrite(fields);
  uint32_t* tip = ledger.backlogs.Overwrite(backlogs);
  for (const auto& [berth, shelf] : shelves_) {
    const CornerGraph::Backlog& backlog = shelf.item.backlog();
    *graph++ = {berth,
                shelf.last_used,
                static_cast<uint32_t>(backlog.to_shape.size()),
                static_cast<uint32_t>(backlog.to_link.size()),
                backlog.indexed,
                backlog.ready};
    tip = std::copy(backlog.to_link.begin(), backlog.to_link.end(),
                    std::copy(backlog.to_shape.begin(), backlog.to_shape.end(), tip));
    for (const auto& [goal, dated] : shelf.fields) {
      *field++ = {berth, std::bit_cast<Vec2>(goal), dated.item.focus(), dated.item.settled(),
                  dated.last_used};
    }
  }
}

absl::Status Atlas::Restore(const RouteLedger& ledger, size_t max_bytes, ForEachIndex for_each) {
  const absl::Status unsound = absl::DataLossError("its routes do not add up");
  if (ledger.map == nullptr)
    return ledger.graphs.empty() && ledger.fields.empty() ? absl::OkStatus() : unsound;
  SetMap(ledger.map);
  // Trim may have kept one graph and one field past the limit.
  size_t total = 0;
  size_t largest = 0;
  const auto fits = [&](size_t bytes) {
    return (total += bytes) <= max_bytes + 2 * (largest = std::max(largest, bytes));
  };

  std::span backlogs = ledger.backlogs.span();
  for (const RouteLedger::Graph& note : ledger.graphs.span()) {
    if (!CheckRange("", note.berth.radius, kMinRadius, 2 * kMaxRadius).ok() ||
        shelves_.contains(note.berth) || size_t{note.to_shape} + note.to_link > backlogs.size()) {
      return unsound;
    }
    Shelf& shelf = shelves_.try_emplace(note.berth, map_, note.berth).first->second;
    shelf.last_used = note.last_used;
    shelf.item.Build(SIZE_MAX, for_each);
    const auto middle = backlogs.begin() + note.to_shape;
    if (!shelf.item.Redo({{backlogs.begin(), middle},
                          {middle, middle + note.to_link},
                          note.indexed,
                          note.ready}) ||
        !fits(shelf.item.bytes())) {
      return unsound;
    }
    backlogs = backlogs.subspan(note.to_shape + note.to_link);
  }
  for (const RouteLedger::Field& note : ledger.fields.span()) {
    const auto shelf = shelves_.find(note.berth);
    if (shelf == shelves_.end() || !shelf->second.item.ready() ||
        shelf->second.fields.contains(KeyOf(note.goal)) ||
        !FirstError({ValidatePosition("", note.goal), ValidatePosition("", note.focus)}).ok()) {
      return unsound;
    }
    tick_ = note.last_used;
    Field& field = FieldFor(note.berth, note.goal, note.focus);
    field.Seed();
    field.Settle(note.settled);
    if (field.settled() != note.settled || !fits(field.bytes())) return unsound;
  }
  return backlogs.empty() ? absl::OkStatus() : unsound;
}

}  // namespace throng::internal
