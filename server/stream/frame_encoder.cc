#include "stream/frame_encoder.h"

#include <algorithm>

#include "stream/agent_encoder.h"
#include "stream/obstacle_encoder.h"
#include "world/translate.h"

namespace throng::server {
namespace {

// The most that one can add to a message.
constexpr size_t kEventBytes = 40;

// Calls `visit(item)` for what was in the view at the record's tick, as TickRecord::Select numbers
// it.
template <typename Visitor>
void ForEachItem(const TickRecord& record, const ViewSpec& spec, const State& newest,
                 Visitor visit) {
  if (spec.everywhere() && spec.heights.all() && spec.layers == kAllLayers) {
    for (size_t i = 0; i < record.events().size() + record.despawned().size(); ++i) visit(i);
    return;
  }
  std::optional<ViewSpec::Extent> extent;
  if (!record.Follows(spec.follows)) {
    extent = spec.ExtentIn(newest);
  } else if (const std::optional<Place> place = record.PlaceOf(spec.follows)) {
    extent = spec.ExtentAround(*place);
  }
  if (!extent) return;
  const Region region = extent->region.Grown(spec.margin);
  for (const uint32_t item : record.Select(region, extent->heights, spec.layers)) visit(item);
}

// A resuming reader has no baseline here to compare with, so it is told of despawns by their place.
void WriteEvents(const ViewSpec& spec, const Updates& updates, bool resuming, ChunkWriter& out) {
  const State& newest = updates.latest->state();
  const Audience audience = spec.audience();
  std::vector<AgentId> despawned;
  for (const std::shared_ptr<const TickRecord>& record : updates.records) {
    const std::span events = record->events();
    ForEachItem(*record, spec, newest, [&](size_t item) {
      if (item < events.size()) {
        if (const std::optional<Event> event = record->EventFor(audience, item, newest))
          ToProto(*event, record->tick(), *out.WithRoomFor(kEventBytes).add_events());
      } else if (resuming && !spec.format.columns.empty() &&
                 record->SawDespawn(audience, item - events.size())) {
        despawned.push_back(record->despawned()[item - events.size()]);
      }
    });
  }
  std::sort(despawned.begin(), despawned.end());
  despawned.erase(std::unique(despawned.begin(), despawned.end()), despawned.end());
  for (const AgentId id : despawned) out.WithRoomFor(kIdBytes).add_despawned(id);
}

// Whether the view's audience may know of both agents of a pair.
using PairTest = absl::FunctionRef<bool(const Event&)>;

// Only one agent of a pair lists it, and that one may be out of view, but not by much.
void WriteTouchingPairs(const ViewSpec& spec, const State& state, PairTest is_seen,
                        ChunkWriter& out) {
  const std::optional<ViewSpec::Extent> extent = spec.ExtentIn(state);
  if (!extent) return;
  std::vector<AgentView> agents;
  state.AppendAgentsIn(extent->region, spec.layers, agents);
  float largest = 0;
  for (const AgentView agent : agents) largest = std::max(largest, agent.radius());
  agents.clear();
  const float skin = state.settings().contact_skin_ratio;
  state.AppendAgentsIn(extent->region.Grown(2 * largest * (1 + 2 * skin)), kAllLayers, agents);

  const auto in_view = [&](AgentId id) {
    const std::optional<AgentView> agent = state.Find(id);
    return agent && OnLayers(agent->layer(), spec.layers) && extent->Holds(*agent);
  };
  std::vector<Event> pairs;
  for (const AgentView agent : agents) {
    pairs.clear();
    state.AppendTouchingPairs(agent, pairs);
    for (const Event& pair : pairs) {
      if ((!in_view(pair.agent) && !in_view(pair.other)) || !is_seen(pair)) continue;
      v1::Frame& chunk = out.WithRoomFor(2 * kIdBytes);
      chunk.add_touching_pairs(pair.agent);
      chunk.add_touching_pairs(pair.other);
    }
  }
}

void WriteSensedAndInRange(const ViewSpec& spec, const State& state, PairTest is_seen,
                           ChunkWriter& out) {
  const std::optional<ViewSpec::Extent> extent = spec.ExtentIn(state);
  if (!extent) return;
  std::vector<AgentView> agents;
  // Their exits are sent from the margin too.
  state.AppendAgentsIn(extent->region.Grown(spec.margin), spec.layers, agents);
  std::vector<Event> events;
  for (const AgentView agent : agents) {
    if (extent->heights.Contains(agent.z())) state.AppendSensedAndInRange(agent, events);
    for (const Event& event : events) {
      if (!is_seen(event)) continue;
      v1::Frame& chunk = out.WithRoomFor(2 * kIdBytes);
      auto& pairs = *(event.kind == EventKind::kInRange ? chunk.mutable_in_range_pairs()
                                                        : chunk.mutable_sensed_pairs());
      pairs.Add(event.agent);
      pairs.Add(event.other);
    }
    events.clear();
  }
}

void WritePairs(const ViewSpec& spec, const Timeline& timeline, ChunkWriter& out) {
  const State& state = timeline.newest();
  const VisibleSet visible = timeline.sights()->For(spec.vision);
  const auto sees = [&](AgentId id) {
    return id == 0 || id == spec.follows || visible.Has(id, state);
  };
  const auto is_seen = [&](const Event& pair) {
    return !spec.vision || (sees(pair.agent) && sees(pair.other));
  };
  WriteTouchingPairs(spec, state, is_seen, out);
  WriteSensedAndInRange(spec, state, is_seen, out);
}

}  // namespace

EncodedFrame EncodeFrame(uint64_t epoch, const ViewSpec& spec, const Updates& updates,
                         const Cursor& from, Cursor& reached) {
  const Baseline& to = *reached.baseline;
  const bool first = from.baseline == nullptr;
  v1::Frame header;
  header.set_epoch(epoch);
  header.set_tick(to.tick);
  header.set_events_after(from.tick.value_or(to.tick));
  header.set_first(first);
  header.set_agent_count(to.ids.size());
  *header.mutable_stats() = updates.latest->stats;

  ChunkWriter out(std::move(header));
  WriteObstacles(from.baseline.get(), to, out);
  WriteEvents(spec, updates, first, out);
  if (!from.tick) WritePairs(spec, updates.latest->timeline, out);
  reached.trend = WriteAgents(spec, updates, from.baseline.get(), from.trend.get(), to, out);
  return std::move(out).Finish();
}

}  // namespace throng::server
