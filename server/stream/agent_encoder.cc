#include "stream/agent_encoder.h"

#include <algorithm>

namespace throng::server {
namespace {

constexpr size_t kVarintBytes = 10;

// Goes by the shorter list, so that neither a large view nor a massacre elsewhere costs much.
std::vector<bool> WhichWereDespawned(const std::vector<AgentId>& ids, const Updates& updates,
                                     const Audience& audience) {
  std::vector<bool> despawned(ids.size());
  for (const std::shared_ptr<const TickRecord>& record : updates.records) {
    const std::span gone = record->despawned();
    // One that went out of sight first has only left.
    const auto saw = [&](const AgentId& id) {
      return record->SawDespawn(audience, &id - gone.data());
    };
    if (gone.size() < ids.size()) {
      for (const AgentId& id : gone) {
        const auto found = std::lower_bound(ids.begin(), ids.end(), id);
        if (found != ids.end() && *found == id && saw(id)) despawned[found - ids.begin()] = true;
      }
    } else {
      for (size_t i = 0; i < ids.size(); ++i) {
        const auto found = std::lower_bound(gone.begin(), gone.end(), ids[i]);
        if (found != gone.end() && *found == ids[i] && saw(*found)) despawned[i] = true;
      }
    }
  }
  return despawned;
}

Origins WriteTurnover(const Updates& updates, const Baseline& from, const Baseline& to,
                      ChunkWriter& out) {
  const std::vector<bool> despawned = WhichWereDespawned(from.ids, updates, to.audience);
  Origins origins(to.ids.size(), kNewAgent);
  size_t now = 0;
  for (uint32_t old = 0; old < from.ids.size(); ++old) {
    const AgentId id = from.ids[old];
    while (now < to.ids.size() && to.ids[now] < id) ++now;
    if (despawned[old]) {
      out.WithRoomFor(kVarintBytes).add_despawned(id);
    } else if (now < to.ids.size() && to.ids[now] == id) {
      origins[now] = old;
    } else {
      out.WithRoomFor(kVarintBytes).add_left(id);
    }
  }
  for (size_t i = 0; i < to.ids.size(); ++i) {
    if (origins[i] == kNewAgent) out.WithRoomFor(kVarintBytes).add_entered(to.ids[i]);
  }
  return origins;
}

// Returns them too, in rising order.
std::vector<AgentId> WriteTeleported(const Updates& updates, const Baseline& from,
                                     const Baseline& to, ChunkWriter& out) {
  std::vector<AgentId> teleported;
  for (const std::shared_ptr<const TickRecord>& record : updates.records) {
    std::span<const AgentId> few = record->teleported();
    std::span<const AgentId> many = to.ids;
    if (few.size() > many.size()) std::swap(few, many);
    for (const AgentId id : few) {
      if (std::ranges::binary_search(many, id) && std::ranges::binary_search(from.ids, id))
        teleported.push_back(id);
    }
  }
  std::sort(teleported.begin(), teleported.end());
  teleported.erase(std::unique(teleported.begin(), teleported.end()), teleported.end());
  for (const AgentId id : teleported) out.WithRoomFor(kVarintBytes).add_teleported(id);
  return teleported;
}

template <typename Wanted>
void WriteRows(const ColumnSet& columns, const State& state, const Baseline& baseline,
               ChunkWriter& out, Wanted wanted) {
  const size_t bytes = columns.bytes_per_agent();
  for (size_t i = 0; i < baseline.ids.size(); ++i) {
    if (wanted(i))
      columns.Append(state.active(baseline.indexes[i]), baseline.contacts,
                     *out.WithRoomFor(bytes).mutable_agents());
  }
}

template <size_t kDimensions>
void WriteSteps(v1::Steps* (v1::AgentDeltas::*field)(),
                const std::vector<Baseline::Steps<kDimensions>>& known,
                const std::vector<Baseline::Steps<kDimensions>>& after, const Origins& origins,
                ChunkWriter& out) {
  const auto with_room_for = [&](size_t numbers) {
    return (out.WithRoomFor(numbers * kVarintBytes).mutable_deltas()->*field)();
  };
  const auto before = [&](size_t i) {
    return origins[i] == kNewAgent ? Baseline::Steps<kDimensions>{} : known[origins[i]];
  };
  const auto same = [&](size_t i) {
    // Unlike the arrays' own ==, this does not become a call of memcmp.
    return std::ranges::equal(after[i], before(i), [](int64_t a, int64_t b) { return a == b; });
  };
  // Bounds what one run adds to a chunk.
  constexpr size_t kLongestRun = 1024;
  with_room_for(1);
  for (size_t end = 0;;) {
    const size_t unchanged = end;
    while (end < after.size() && same(end)) ++end;
    if (end == after.size()) return;
    const size_t begin = end;
    while (end < std::min(after.size(), begin + kLongestRun) && !same(end)) ++end;

    v1::Steps& steps = *with_room_for(2 + kDimensions * (end - begin));
    steps.add_runs(begin - unchanged);
    steps.add_runs(end - begin);
    steps.mutable_changes()->Reserve(steps.changes_size() + kDimensions * (end - begin));
    for (size_t i = begin; i < end; ++i) {
      for (size_t axis = 0; axis < kDimensions; ++axis)
        steps.mutable_changes()->AddAlreadyReserved(after[i][axis] - before(i)[axis]);
    }
  }
}

}  // namespace

std::shared_ptr<const Trend> WriteAgents(const ViewSpec& spec, const Updates& updates,
                                         const Baseline* from, const Trend* trend,
                                         const Baseline& to, ChunkWriter& out) {
  const State& state = updates.latest->state();
  const Format& format = to.format;
  Origins origins;
  std::vector<AgentId> teleported;
  if (from != nullptr) {
    origins = WriteTurnover(updates, *from, to, out);
    teleported = WriteTeleported(updates, *from, to, out);
  }
  if (!format.delta()) {
    WriteRows(format.columns, state, to, out, [](size_t) { return true; });
    return nullptr;
  }

  v1::AgentDeltas& deltas = *out.WithRoomFor(5 * kVarintBytes).mutable_deltas();
  if (from == nullptr || from->format != format) {
    deltas.mutable_precision()->set_precision(format.precision);
    deltas.mutable_precision()->set_velocity_precision(format.velocity_precision);
    if (format.columns.Has(v1::COLUMN_HEADING))
      deltas.mutable_precision()->set_heading_precision(format.heading_precision);
    deltas.mutable_precision()->set_packed(format.packed);
    origins.assign(to.ids.size(), kNewAgent);
  }
  WriteRows(format.columns.WithoutStepped(), state, to, out, [&](size_t i) {
    return origins[i] == kNewAgent ||
           (!to.digests.empty() && to.digests[i] != from->digests[origins[i]]);
  });
  if (format.packed) return WritePackedSteps(spec, state, trend, to, origins, teleported, out);
  const Baseline nothing;
  const Baseline& known = from != nullptr ? *from : nothing;
  for (size_t v = 0; v < kVectorColumns.size(); ++v) {
    if (format.columns.Has(kVectorColumns[v].column))
      WriteSteps(kVectorColumns[v].steps, known.vectors[v], to.vectors[v], origins, out);
  }
  for (size_t s = 0; s < kScalarColumns.size(); ++s) {
    if (format.columns.Has(kScalarColumns[s].column))
      WriteSteps(kScalarColumns[s].steps, known.scalars[s], to.scalars[s], origins, out);
  }
  return nullptr;
}

}  // namespace throng::server
