// Packed frames: linear prediction of each agent's change, and Rice codes for the residuals.
//
// A frame that is over its budget defers agents, by a priority accumulator: an agent's claim grows
// with the time since its last update, and faster the nearer it is. Bisection then finds how many
// of the highest claims fit.

#include "stream/packed_encoder.h"

#include <algorithm>
#include <cmath>

#include "absl/container/inlined_vector.h"
#include "stream/rice.h"
#include "stream/scratch.h"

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

// What a reader expects a number to change by, if its last change took `span` ticks.
int64_t Predicted(int64_t last, uint64_t elapsed, uint64_t span) {
  if (elapsed == span) return elapsed == 0 ? 0 : last;
  if (elapsed > kLongestReach * span) return 0;
  return static_cast<int64_t>(std::floor(
      static_cast<double>(last) * static_cast<double>(elapsed) / static_cast<double>(span) + 0.5));
}

// Calls `visit(field, values)` for each stepped column that the baseline has.
template <typename Visitor>
void ForEachColumn(const Baseline& baseline, Visitor visit) {
  const auto visit_all = [&](const auto& kinds, const auto& lists) {
    for (size_t i = 0; i < kinds.size(); ++i) {
      if (baseline.format.columns.Has(kinds[i].column)) visit(kinds[i].steps, lists[i]);
    }
  };
  visit_all(kVectorColumns, baseline.vectors);
  visit_all(kScalarColumns, baseline.scalars);
}

using Field = v1::Steps* (v1::AgentDeltas::*)();

// The runs of `changed` agents, and their residuals. It closes up the residuals as it goes.
void WriteColumn(Field field, size_t axes, std::span<const uint8_t> changed,
                 std::span<int64_t> residuals, ChunkWriter& out) {
  const auto with_room_for = [&](size_t bytes) -> v1::Steps& {
    return *(out.WithRoomFor(bytes).mutable_deltas()->*field)();
  };
  const auto find = [&](uint8_t flag, size_t from) -> size_t {
    return std::find(changed.data() + from, changed.data() + changed.size(), flag) - changed.data();
  };
  with_room_for(kBlockHeadBytes);
  size_t kept = 0;
  size_t end = 0;
  for (size_t next = find(1, 0); next < changed.size();) {
    const size_t unchanged = end;
    const size_t begin = next;
    do {
      end = find(0, next);
      next = find(1, end);
    } while (next < std::min(changed.size(), end + kShortestGap));
    v1::Steps& steps = with_room_for(kRunBytes);
    steps.add_runs(begin - unchanged);
    steps.add_runs(end - begin);
    const std::span run = residuals.subspan(axes * begin, axes * (end - begin));
    if (kept < axes * begin) std::ranges::copy(run, &residuals[kept]);
    kept += run.size();
  }
  for (std::span<const int64_t> rest = residuals.first(kept); !rest.empty();) {
    const size_t count = std::min(rest.size(), kMostBlockResiduals);
    AddRiceBlock(rest.first(count), with_room_for(kBlockHeadBytes + count * kResidualBytes));
    rest = rest.subspan(count);
  }
}

// An agent's residuals do not depend on who is deferred. So it works them out once, with the trend
// that follows if nobody is.
class Encoder {
 public:
  Encoder(const Trend* known, const Baseline& to, const Origins& origins)
      : known_(known),
        origins_(origins),
        count_(origins.size()),
        columns_(ColumnsOf(to)),
        changed_(columns_.size() * count_),
        trend_(std::make_shared<Trend>(count_, columns_.empty() ? 0 : columns_.back().end_axis())),
        residuals_(trend_->numbers.size()),
        spans_(count_) {
    const uint64_t tick = to.tick;
    Trend::Timing* timing = trend_->timings.data();
    uint64_t* span = spans_.data();
    for (const uint32_t origin : origins) {
      const Trend::Timing before = origin == kNewAgent ? Trend::Timing{} : known->timings[origin];
      *timing++ = {tick, tick - before.updated};
      *span++ = before.span;
    }
    size_t c = 0;
    ForEachColumn(to, [&](Field /*field*/, const auto& values) { Predict(c++, values); });
  }

  uint64_t Elapsed(size_t agent) const { return trend_->timings[agent].span; }

  bool Changed(size_t agent) const {
    for (size_t c = 0; c < columns_.size(); ++c) {
      if (changed_[c * count_ + agent] != 0) return true;
    }
    return false;
  }

  // `deferred` is empty, or has an element for each agent.
  void Write(const std::vector<bool>& deferred, ChunkWriter& out) const {
    WriteMask(deferred, out);
    for (size_t c = 0; c < columns_.size(); ++c) {
      const size_t axes = columns_[c].axes;
      const uint8_t* const all_changed = changed_.data() + c * count_;
      const int64_t* const all_residuals = residuals_.data() + columns_[c].first_axis * count_;
      Scratch<uint8_t> changed(all_changed, all_changed + count_);
      Scratch<int64_t> residuals(all_residuals, all_residuals + axes * count_);
      size_t sent = deferred.empty() ? count_ : 0;
      for (size_t i = 0; i < deferred.size(); ++i) {
        if (deferred[i]) continue;
        std::copy_n(all_residuals + axes * i, axes, &residuals[axes * sent]);
        changed[sent++] = all_changed[i];
      }
      WriteColumn(columns_[c].field, axes, std::span(changed).first(sent), residuals, out);
    }
  }

  // What the reader holds after that frame. A new agent is never deferred.
  std::shared_ptr<const Trend> Finish(const std::vector<bool>& deferred) && {
    for (size_t i = 0; i < deferred.size(); ++i) {
      if (!deferred[i]) continue;
      trend_->timings[i] = known_->timings[origins_[i]];
      for (const Column& column : columns_) {
        std::copy_n(KnownNumbers(column) + column.axes * origins_[i], column.axes,
                    &trend_->numbers[column.first_axis * count_ + column.axes * i]);
      }
    }
    trend_->current = deferred.empty();
    return std::move(trend_);
  }

 private:
  struct Column {
    size_t end_axis() const { return first_axis + axes; }

    Field field;
    size_t axes;
    size_t first_axis;  // Counting those of the columns before it.
  };
  using Columns = absl::InlinedVector<Column, kVectorColumns.size() + kScalarColumns.size()>;

  static Columns ColumnsOf(const Baseline& baseline) {
    Columns columns;
    ForEachColumn(baseline, [&]<typename Steps>(Field field, const std::vector<Steps>& /*values*/) {
      columns.push_back(
          {field, std::tuple_size_v<Steps>, columns.empty() ? 0 : columns.back().end_axis()});
    });
    return columns;
  }

  static void WriteMask(const std::vector<bool>& deferred, ChunkWriter& out) {
    std::string mask((deferred.size() + 7) / 8, 0);
    for (size_t i = 0; i < deferred.size(); ++i) {
      if (deferred[i]) mask[i / 8] = static_cast<char>(mask[i / 8] | 1 << i % 8);
    }
    for (size_t at = 0; at < mask.size(); at += kMaskPieceBytes) {
      const std::string piece = mask.substr(at, kMaskPieceBytes);
      out.WithRoomFor(kBlockHeadBytes + piece.size()).mutable_deltas()->add_deferred(piece);
    }
  }

  const Trend::Number* KnownNumbers(const Column& column) const {
    if (known_ == nullptr) return nullptr;
    return known_->numbers.data() + column.first_axis * known_->timings.size();
  }

  template <size_t kAxes>
  void Predict(size_t c, const std::vector<Baseline::Steps<kAxes>>& values) {
    static constexpr std::array<Trend::Number, kAxes> kUnknown{};
    const Column& column = columns_[c];
    // A store to `changed` could be to any member, so the loop has its own copies.
    uint8_t* changed = changed_.data() + c * count_;
    int64_t* residual = residuals_.data() + column.first_axis * count_;
    Trend::Number* after = trend_->numbers.data() + column.first_axis * count_;
    const Trend::Number* const known = KnownNumbers(column);
    const Trend::Timing* timing = trend_->timings.data();
    const uint64_t* last_span = spans_.data();
    const uint32_t* origin = origins_.data();
    for (const Baseline::Steps<kAxes>& steps : values) {
      const Trend::Number* before =
          *origin == kNewAgent ? kUnknown.data() : known + kAxes * *origin;
      ++origin;
      const uint64_t elapsed = timing++->span;
      const uint64_t span = *last_span++;
      int64_t any_change = 0;
      for (const int64_t value : steps) {
        const auto [last_value, last_change] = *before++;
        const int64_t change = value - last_value;
        *residual++ = change - Predicted(last_change, elapsed, span);
        *after++ = {value, last_value == 0 ? 0 : change};
        any_change |= change;
      }
      *changed++ = any_change != 0;
    }
  }

  const Trend* const known_;
  const std::span<const uint32_t> origins_;
  const size_t count_;
  const Columns columns_;
  Scratch<uint8_t> changed_;  // For each column, whether each agent has.
  std::shared_ptr<Trend> trend_;
  Scratch<int64_t> residuals_;  // Laid out like Trend::numbers.
  Scratch<uint64_t> spans_;     // Of the trend before.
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
  return std::move(encoder).Finish(deferred);
}

}  // namespace throng::server
