// Packed frames: linear prediction of each agent's change, and Rice codes for the residuals.
//
// A frame that is over its budget defers agents, by a priority accumulator: an agent's claim grows
// with the time since its last update, and faster the nearer it is. Bisection then finds how many
// of the highest claims fit.

#include "stream/packed_encoder.h"

#include <algorithm>
#include <cmath>

#include "stream/rice.h"

namespace throng::server {
namespace {

// A change is not stretched over more than this many times its own span.
constexpr uint64_t kLongestReach = 16;
// Fewer unchanged agents than this cost less in a block than the two numbers of a run do.
constexpr size_t kShortestGap = 8;
constexpr size_t kRunBytes = 10;
constexpr size_t kBlockHeadBytes = 32;
constexpr size_t kMaskPieceBytes = 64 << 10;

// What each stream adds to a shared frame, at most: its sequence numbers and the time.
constexpr size_t kOwnBytes = 32;
// An agent at the centre is updated this many times as often as one at the edge.
constexpr float kCentreWeight = 16;
// One in this many of the changed agents goes whatever the budget, so that none is starved.
constexpr size_t kLeastShare = 32;
// Each is a whole encoding, and halves the doubt about how many fit.
constexpr int kMostBisections = 7;

// A stepped column of a baseline.
struct Column {
  v1::Steps* (v1::AgentDeltas::*field)();
  size_t axes;
  std::vector<int64_t> values;
};

std::vector<Column> ColumnsOf(const Baseline& baseline) {
  std::vector<Column> columns;
  const auto add = [&](const auto& kinds, const auto& lists, size_t axes) {
    for (size_t i = 0; i < kinds.size(); ++i) {
      if (!baseline.format.columns.Has(kinds[i].column)) continue;
      std::vector<int64_t>& values = columns.emplace_back(Column{kinds[i].steps, axes}).values;
      values.reserve(axes * lists[i].size());
      for (const auto& steps : lists[i]) {
        for (const int64_t number : steps) values.push_back(number);
      }
    }
  };
  add(kVectorColumns, baseline.vectors, 2);
  add(kScalarColumns, baseline.scalars, 1);
  return columns;
}

class Encoder {
 public:
  // Carries what is known over to the agents' new places.
  Encoder(const Trend* known, const Baseline& to, const Origins& origins)
      : to_(to), columns_(ColumnsOf(to)), trend_{std::vector<Trend::Timing>(origins.size())} {
    for (const Column& column : columns_) trend_.columns.emplace_back(column.values.size());
    for (size_t i = 0; i < origins.size(); ++i) {
      if (origins[i] == kNewAgent) continue;
      trend_.timings[i] = known->timings[origins[i]];
      for (size_t c = 0; c < columns_.size(); ++c) {
        const size_t axes = columns_[c].axes;
        for (size_t axis = 0; axis < axes; ++axis)
          trend_.columns[c][i * axes + axis] = known->columns[c][origins[i] * axes + axis];
      }
    }
  }

  uint64_t Elapsed(size_t agent) const { return to_.tick - trend_.timings[agent].updated; }

  bool Changed(size_t agent) const {
    for (size_t c = 0; c < columns_.size(); ++c) {
      if (Changed(c, agent)) return true;
    }
    return false;
  }

  // `deferred` is empty, or has an element for each agent.
  void Write(const std::vector<bool>& deferred, ChunkWriter& out) const {
    std::vector<uint32_t> sent;
    sent.reserve(to_.ids.size());
    std::string mask((deferred.size() + 7) / 8, 0);
    for (uint32_t i = 0; i < to_.ids.size(); ++i) {
      if (deferred.empty() || !deferred[i]) {
        sent.push_back(i);
      } else {
        mask[i / 8] = static_cast<char>(mask[i / 8] | 1 << i % 8);
      }
    }
    for (size_t at = 0; at < mask.size(); at += kMaskPieceBytes) {
      const std::string piece = mask.substr(at, kMaskPieceBytes);
      out.WithRoomFor(kBlockHeadBytes + piece.size()).mutable_deltas()->add_deferred(piece);
    }
    for (size_t c = 0; c < columns_.size(); ++c) WriteColumn(c, sent, out);
  }

  // What the reader holds after that frame.
  Trend Finish(const std::vector<bool>& deferred) && {
    for (size_t i = 0; i < to_.ids.size(); ++i) {
      if (!deferred.empty() && deferred[i]) continue;
      trend_.timings[i] = {to_.tick, Elapsed(i)};
      for (size_t c = 0; c < columns_.size(); ++c) {
        for (size_t at = i * columns_[c].axes; at < (i + 1) * columns_[c].axes; ++at) {
          const int64_t before = trend_.columns[c][at].value;
          const int64_t value = columns_[c].values[at];
          trend_.columns[c][at] = {value, before == 0 ? 0 : value - before};
        }
      }
    }
    trend_.current = deferred.empty();
    return std::move(trend_);
  }

 private:
  bool Changed(size_t c, size_t agent) const {
    for (size_t at = agent * columns_[c].axes; at < (agent + 1) * columns_[c].axes; ++at) {
      if (trend_.columns[c][at].value != columns_[c].values[at]) return true;
    }
    return false;
  }

  int64_t Predicted(size_t agent, int64_t last) const {
    const uint64_t elapsed = Elapsed(agent);
    const uint64_t span = trend_.timings[agent].span;
    if (elapsed == 0 || elapsed > kLongestReach * span) return 0;
    if (elapsed == span) return last;
    return static_cast<int64_t>(std::floor(
        static_cast<double>(last) * static_cast<double>(elapsed) / static_cast<double>(span) +
        0.5));
  }

  void WriteColumn(size_t c, const std::vector<uint32_t>& sent, ChunkWriter& out) const {
    const Column& column = columns_[c];
    const auto with_room_for = [&](size_t bytes) -> v1::Steps& {
      return *(out.WithRoomFor(bytes).mutable_deltas()->*column.field)();
    };
    with_room_for(kBlockHeadBytes);
    std::vector<int64_t> residuals;
    residuals.reserve(sent.size() * column.axes);
    for (size_t end = 0;;) {
      const size_t unchanged = end;
      size_t begin = end;
      while (begin < sent.size() && !Changed(c, sent[begin])) ++begin;
      if (begin == sent.size()) break;
      end = begin + 1;
      for (size_t next = end; next < std::min(sent.size(), end + kShortestGap); ++next) {
        if (Changed(c, sent[next])) end = next + 1;
      }
      v1::Steps& steps = with_room_for(kRunBytes);
      steps.add_runs(begin - unchanged);
      steps.add_runs(end - begin);
      for (const size_t agent : std::span(sent).subspan(begin, end - begin)) {
        for (size_t at = agent * column.axes; at < (agent + 1) * column.axes; ++at) {
          const Trend::Number known = trend_.columns[c][at];
          residuals.push_back(column.values[at] - known.value - Predicted(agent, known.last));
        }
      }
    }
    for (std::span<const int64_t> rest = residuals; !rest.empty();) {
      const size_t count = std::min(rest.size(), kMostBlockResiduals);
      AddRiceBlock(rest.first(count), with_room_for(kBlockHeadBytes + count * kResidualBytes));
      rest = rest.subspan(count);
    }
  }

  const Baseline& to_;
  const std::vector<Column> columns_;
  Trend trend_;
};

// The agents that may be deferred, the lowest claim first.
std::vector<uint32_t> ByClaim(const ViewSpec& spec, const State& state, const Encoder& encoder,
                              const Baseline& to, const Origins& origins,
                              std::span<const AgentId> teleported) {
  const Vec2 centre = (to.region.low + to.region.high) / 2;
  const float reach = Length(to.region.high - centre) + to.region.radius;
  std::vector<std::pair<float, uint32_t>> claims;
  for (uint32_t i = 0; i < to.ids.size(); ++i) {
    if (origins[i] == kNewAgent || to.ids[i] == spec.follows || !encoder.Changed(i)) continue;
    if (std::ranges::binary_search(teleported, to.ids[i])) continue;
    const float distance = Length(state.active(to.indexes[i]).position() - centre);
    const float farness = distance < reach ? distance / reach : 1;
    claims.emplace_back(
        static_cast<float>(encoder.Elapsed(i)) / (1 + (kCentreWeight - 1) * farness), i);
  }
  std::ranges::sort(claims);
  std::vector<uint32_t> agents;
  agents.reserve(claims.size());
  for (const auto& [claim, agent] : claims) agents.push_back(agent);
  return agents;
}

std::vector<bool> ChooseDeferred(const ViewSpec& spec, const State& state, const Encoder& encoder,
                                 const Baseline& to, const Origins& origins,
                                 std::span<const AgentId> teleported, size_t spent) {
  const auto fits = [&](const std::vector<bool>& deferred) {
    ChunkWriter trial({});
    encoder.Write(deferred, trial);
    return kOwnBytes + spent + trial.bytes() <= spec.frame_bytes;
  };
  if (fits({})) return {};
  const std::vector<uint32_t> waiting = ByClaim(spec, state, encoder, to, origins, teleported);
  const auto deferring = [&](size_t count) {
    std::vector<bool> deferred(count > 0 ? to.ids.size() : 0);
    for (const uint32_t agent : std::span(waiting).first(count)) deferred[agent] = true;
    return deferred;
  };
  size_t too_few = 0;
  size_t enough = waiting.size() - (waiting.size() + kLeastShare - 1) / kLeastShare;
  for (int round = 0; round < kMostBisections && too_few + 1 < enough; ++round) {
    const size_t middle = (too_few + enough) / 2;
    (fits(deferring(middle)) ? enough : too_few) = middle;
  }
  return deferring(enough);
}

}  // namespace

std::shared_ptr<const Trend> WritePackedSteps(const ViewSpec& spec, const State& state,
                                              const Trend* known, const Baseline& to,
                                              const Origins& origins,
                                              std::span<const AgentId> teleported,
                                              ChunkWriter& out) {
  Encoder encoder(known, to, origins);
  std::vector<bool> deferred;
  if (spec.frame_bytes != 0)
    deferred = ChooseDeferred(spec, state, encoder, to, origins, teleported, out.bytes());
  encoder.Write(deferred, out);
  return std::make_shared<const Trend>(std::move(encoder).Finish(deferred));
}

}  // namespace throng::server
