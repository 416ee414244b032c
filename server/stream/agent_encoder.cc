#include "stream/agent_encoder.h"

#include <algorithm>

#include "stream/scratch.h"

namespace throng::server {
namespace {

constexpr size_t kVarintBytes = 10;

// Indexes into `ids`, in rising order. It goes by the shorter list, so that neither a large view
// nor a massacre elsewhere costs much.
std::vector<uint32_t> WhichWereDespawned(std::span<const AgentId> ids, const Updates& updates,
                                         const Audience& audience) {
  std::vector<uint32_t> despawned;
  for (const std::shared_ptr<const TickRecord>& record : updates.records) {
    const std::span gone = record->despawned();
    for (const AgentId id : gone.size() < ids.size() ? gone : ids) {
      const auto known = std::ranges::lower_bound(ids, id);
      const auto went = std::ranges::lower_bound(gone, id);
      if (known == ids.end() || went == gone.end() || *known != *went) continue;
      // One that went out of sight first has only left.
      if (record->SawDespawn(audience, went - gone.begin()))
        despawned.push_back(known - ids.begin());
    }
  }
  std::ranges::sort(despawned);
  despawned.erase(std::unique(despawned.begin(), despawned.end()), despawned.end());
  return despawned;
}

Origins WriteTurnover(const Updates& updates, const Baseline& from, const Baseline& to,
                      ChunkWriter& out) {
  const std::span<const AgentId> before = from.ids;
  const std::span<const AgentId> after = to.ids;
  Origins origins(after.size(), kNewAgent);
  // The ids of those who have gone, and then of those who have come.
  Scratch<AgentId> ids(std::max(before.size(), after.size()));
  const auto write = [&](size_t count, void (v1::Frame::*add)(AgentId)) {
    for (const AgentId id : std::span(ids).first(count)) (out.WithRoomFor(kIdBytes).*add)(id);
  };
  size_t left = 0;
  size_t old = 0;
  size_t now = 0;
  const auto match_until = [&](size_t end) {
    for (; old < end; ++old) {
      while (now < after.size() && after[now] < before[old]) ++now;
      if (now < after.size() && after[now] == before[old]) {
        origins[now++] = old;
      } else {
        ids[left++] = before[old];
      }
    }
  };
  for (const uint32_t despawned : WhichWereDespawned(before, updates, to.audience)) {
    match_until(despawned);
    out.WithRoomFor(kIdBytes).add_despawned(before[old++]);
  }
  match_until(before.size());
  write(left, &v1::Frame::add_left);
  size_t entered = 0;
  for (size_t i = 0; i < after.size(); ++i) {
    ids[entered] = after[i];
    entered += origins[i] == kNewAgent;
  }
  write(entered, &v1::Frame::add_entered);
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
