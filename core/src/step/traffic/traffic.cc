// One step of traffic: finds who takes part, splits them into clusters, solves those in parallel
// and writes the results back. docs/traffic.md says what a user sees.

#include "step/traffic/traffic.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/hash.h"
#include "step/intent/arrival.h"
#include "step/traffic/involvement.h"
#include "step/traffic/making_way.h"
#include "step/traffic/perception.h"
#include "step/traffic/queues.h"
#include "step/traffic/spacing.h"
#include "step/traffic/turn_taking.h"

namespace throng::internal {
namespace {

// An agent that is held up counts as waiting after this long without progress.
constexpr float kWaitingAfterSeconds = 0.5F;

// There is always room for so many, so that traffic can come and go without an allocation.
constexpr size_t kLeastRoom = 1024;

class Director {
 public:
  Director(const TrafficContext& traffic, TrafficScratch& scratch)
      : traffic_(traffic),
        step_(traffic.step),
        agents_(traffic.agents),
        scratch_(scratch),
        all_(scratch.participants) {}

  void Run(Column<TrafficState>& states) {
    all_.clear();
    if (all_.capacity() == 0) Reserve();
    scratch_.index_of_row.resize(agents_.size());
    Recall(states.span());
    FindNewcomers();
    if (all_.empty() && states.empty()) return;
    ForEach([&](Participant& agent) { Perceive(traffic_, agent); });
    ForEach([&](Participant& agent) {
      traffic_.neighbors.ForEach(agent.row,
                                 [&](Row row) { AddNeighbor(traffic_, agent, row, At(row)); });
    });
    MakeSightMutual();
    FindClusters();
    step_.workers.ForEachBlock(scratch_.cluster_ends.size(), [&](uint32_t i) { Solve(i); });
    WriteBack(states);
    if (IsDetourDue(traffic_)) DivertOneQueue();
  }

 private:
  void Reserve() {
    all_.reserve(kLeastRoom);
    scratch_.parents.reserve(kLeastRoom);
    scratch_.cluster_ends.reserve(kLeastRoom);
    scratch_.lists.reserve(3 * kLeastRoom);
    scratch_.next.reserve(2 * kLeastRoom);
  }

  Participant* At(Row row) const {
    const uint32_t index = scratch_.index_of_row[row];
    return index != 0 ? &all_[index - 1] : nullptr;
  }

  void Add(Row row, const TrafficState& state) {
    all_.emplace_back(row, state);
    scratch_.index_of_row[row] = static_cast<uint32_t>(all_.size());
  }

  void ForEach(const auto& job) const {
    constexpr size_t kInJob = 64;
    step_.workers.ForEachBlock((all_.size() + kInJob - 1) / kInJob, [&](uint32_t index) {
      const size_t end = std::min((index + 1) * kInJob, all_.size());
      for (size_t i = index * kInJob; i < end; ++i) job(all_[i]);
    });
  }

  // One that has been teleported, or spawned again, starts afresh.
  void Recall(std::span<const TrafficState> states) {
    for (const TrafficState& state : states) {
      const std::optional<Row> row = traffic_.nav.inputs.RowOf(state.id, agents_);
      if (row && traffic_.CanTakePart(*row)) Add(*row, state);
    }
  }

  void FindNewcomers() {
    const uint32_t count = BlockCount(agents_.size());
    if (scratch_.blocks.size() < count) scratch_.blocks.resize(count);
    step_.workers.ForEachBlock(count, [&](uint32_t index) {
      TrafficScratch::Block& block = scratch_.blocks[index];
      block.newcomers.clear();
      block.queueing.clear();
      block.newcomers.reserve(kBlockRows / 8);
      block.queueing.reserve(kBlockRows / 8);
      step_.sleep.Split(
          RowsOfBlock(index, agents_.size()), [&](RowRange rows) { Scan(rows, block); },
          [](RowRange /*asleep*/) {});
    });
    for (const TrafficScratch::Block& block : std::span(scratch_.blocks).first(count)) {
      for (const Row row : block.newcomers) Add(row, NewcomerState(agents_.keys[row].id));
      for (const Row row : block.queueing) MarkWaiting(row);
    }
  }

  void Scan(RowRange rows, TrafficScratch::Block& out) const {
    Row picked[kBlockRows];
    for (const Row row : std::span(picked, PickSuspects(traffic_, rows, picked))) {
      if (At(row) != nullptr) continue;
      if (NeedsTraffic(traffic_, row)) out.newcomers.push_back(row);
      if (IsAtBackOfQueue(traffic_, row)) out.queueing.push_back(row);
    }
  }

  void MarkWaiting(Row row) {
    if (agents_.progresses[row].stalled_seconds < kWaitingAfterSeconds ||
        !agents_.goals.Edit()[row].state.Apply(transition::kWaitForTurn)) {
      return;
    }
    float& stalled = agents_.progresses.Edit()[row].stalled_seconds;
    stalled = std::min(stalled, kWaitingStallSeconds);
  }

  // A large agent among small ones has more beside it than its list of neighbours holds.
  void MakeSightMutual() {
    for (Participant& agent : all_) {
      for (const Neighbor& other : agent.neighbors) {
        if (other.participant != nullptr && other.is_close() &&
            other.participant->Find(agent) == nullptr) {
          AddNeighbor(traffic_, *other.participant, agent.row, &agent);
        }
      }
    }
  }

  // By union-find, and a counting sort.
  void FindClusters() {
    std::vector<uint32_t>& parents = scratch_.parents;
    parents.resize(all_.size());
    std::iota(parents.begin(), parents.end(), 0);
    const auto root_of = [&](const Participant& agent) {
      auto i = static_cast<uint32_t>(&agent - all_.data());
      while (parents[i] != i) i = parents[i] = parents[parents[i]];
      return i;
    };
    for (const Participant& agent : all_) {
      for (const Neighbor& other : agent.neighbors) {
        if (other.participant == nullptr) continue;
        const uint32_t root = root_of(agent);
        parents[root_of(*other.participant)] = root;
      }
    }
    std::vector<uint32_t>& ends = scratch_.cluster_ends;
    ends.reserve(parents.capacity());
    ends.resize(all_.size());
    std::ranges::fill(ends, 0);
    for (const Participant& agent : all_) ++ends[root_of(agent)];
    std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), 0U);
    scratch_.lists.resize(3 * all_.size());
    for (Participant& agent : all_) scratch_.lists[ends[root_of(agent)]++] = &agent;
    ends.erase(std::unique(ends.begin(), ends.end()), ends.end());
  }

  // A cluster, or with a `list` of 1 or 2, as much spare room.
  Cluster ClusterAt(uint32_t index, size_t list = 0) const {
    const size_t first = index > 0 ? scratch_.cluster_ends[index - 1] : 0;
    return std::span(scratch_.lists)
        .subspan(list * all_.size() + first, scratch_.cluster_ends[index] - first);
  }

  void Solve(uint32_t index) const {
    const Cluster order = ClusterAt(index, 1);
    for (Participant* agent : ClusterAt(index)) BeginTurn(*agent, step_.seconds);
    ChooseWishes(ClusterAt(index), step_.seconds, order, ClusterAt(index, 2));
    KeepSpacing(order, step_);
    EndTurns(order, step_.seconds);
  }

  // Picked by reservoir sampling, since the longest may have no way round.
  void DivertOneQueue() const {
    Cluster picked;
    uint64_t seen = 0;
    for (uint32_t i = 0; i < scratch_.cluster_ends.size(); ++i) {
      if (HasLongQueue(ClusterAt(i)) && RandomBits(step_.tick, i) % ++seen == 0)
        picked = ClusterAt(i);
    }
    if (!picked.empty()) DivertQueue(traffic_, picked);
  }

  void WriteBack(Column<TrafficState>& states) {
    float* const x = traffic_.velocities.x.Edit();
    float* const y = traffic_.velocities.y.Edit();
    std::vector<TrafficState>& next = scratch_.next;
    next.clear();
    for (const Participant& agent : all_) {
      x[agent.row] = agent.result.x;
      y[agent.row] = agent.result.y;
      HandOn(traffic_, agent, next);
      scratch_.index_of_row[agent.row] = 0;
    }
    for (const Participant& agent : all_) {
      const bool makes_way = agent.holder != nullptr || agent.state.way_out != Vec2{};
      if (agent.has_order && (agent.waits() || agent.defers || makes_way)) MarkWaiting(agent.row);
    }
    // Several may have drawn one agent in.
    std::ranges::sort(next, {}, [](const TrafficState& state) {
      return std::pair(state.id, -state.involvement);
    });
    const auto same_agent = [](const TrafficState& a, const TrafficState& b) {
      return a.id == b.id;
    };
    next.erase(std::unique(next.begin(), next.end(), same_agent), next.end());
    states.Overwrite(std::bit_ceil(std::max(next.size(), kLeastRoom)));
    std::ranges::copy(next, states.Overwrite(next.size()));
  }

  const TrafficContext& traffic_;
  const StepContext& step_;
  AgentTable& agents_;
  TrafficScratch& scratch_;
  std::vector<Participant>& all_;
};

}  // namespace

void DirectTraffic(const TrafficContext& traffic, Column<TrafficState>& states,
                   TrafficScratch& scratch) {
  if (traffic.agents.has_goals() || !traffic.near_walls.gaps.empty() || !states.empty())
    Director(traffic, scratch).Run(states);
}

}  // namespace throng::internal
