// Time-sliced path planning. Spends a tick's budget of work on the agents that have asked for a
// path, oldest request first. All that the budget decides is counted in steps of work and in
// batches of fixed sizes, so neither the machine nor the number of threads shows in the result.

#include "step/intent/path_planning.h"

#include <algorithm>
#include <deque>
#include <limits>

#include "step/intent/group_planning.h"

namespace throng::internal {
namespace {

// How much is taken on at once. More shares out better between threads, and overshoots the budget
// by more.
struct Portions {
  size_t agents;
  size_t groups;
};
constexpr Portions kUrgent{2048, 32};
constexpr Portions kInBackground{32, 2};

// So many searches at once may each have kMostOvertime. Those of a larger round share as much, and
// wait if their part is not enough.
constexpr size_t kLongSearchesAtOnce = 2;

// Of Limits::route_work, this fraction may go to agents that can follow their paths for now.
constexpr Work kBackgroundShare = 64;

// What it took to apply an order. It counts, so that the tick of a huge one plans little.
constexpr Work kWorkOfOrder = 8;

constexpr size_t kRequestsInJob = 64;
constexpr size_t kLargestGroup = 512;

class Scheduler {
 public:
  explicit Scheduler(const NavContext& nav) : nav_(nav) {}

  // Returns how many it has served.
  size_t Serve(std::span<WaitingAgent> queue, Work budget, Portions portions) {
    left_ = budget;
    served_ = 0;
    if (queue.empty()) return 0;
    // No request costs less than this, so there is no need to sort the rest.
    const size_t most = std::min<size_t>(queue.size(), budget / Request::kLeastWork + 1);
    if (!std::ranges::is_sorted(queue)) {
      std::nth_element(queue.begin(), queue.begin() + static_cast<ptrdiff_t>(most - 1),
                       queue.end());
      std::ranges::sort(queue.first(most));
    }
    for (size_t next = 0; next < most && left_ > 0; next += portions.agents)
      ServeBatch(queue.subspan(next, std::min(portions.agents, most - next)), portions.groups);
    return served_;
  }

  Work work_left() const { return left_; }

 private:
  void Spend(Work work) { left_ -= std::min(left_, work); }

  void ServeBatch(std::span<const WaitingAgent> batch, size_t groups_at_once) {
    requests_.assign(batch.size(), std::nullopt);
    nav_.step.workers.ForEachBlock(
        (batch.size() + kRequestsInJob - 1) / kRequestsInJob, [&](uint32_t job) {
          const size_t end = std::min((job + 1) * kRequestsInJob, batch.size());
          for (size_t i = job * kRequestsInJob; i < end; ++i)
            requests_[i].emplace(nav_, batch[i].row).TryStraight();
        });
    std::vector<Request*> open;
    for (std::optional<Request>& request : requests_) {
      Spend(std::exchange(request->agent.terrain.work, 0));
      if (request->done) {
        Deliver(*request);
      } else {
        open.push_back(&*request);
      }
    }

    std::deque<Group> groups = GroupsOf(open);
    // The first round runs in any case, so that every tick gets somewhere.
    for (bool first = true; !groups.empty() && (first || left_ > 0); first = false) {
      const size_t count = std::min(
          {groups.size(), groups_at_once, std::max(left_ / work_of_request_, kLongSearchesAtOnce)});
      const Allowance allowance{
          .budget = left_ / count,
          .overtime = std::min(kMostOvertime, kMostOvertime * kLongSearchesAtOnce / count),
          .is_final = count <= kLongSearchesAtOnce};
      nav_.step.workers.ForEachBlock(count,
                                     [&](uint32_t i) { PlanFor(nav_, groups[i], allowance); });
      const size_t served_before = served_;
      Work work = 0;
      for (size_t i = 0; i < count; ++i) work += Collect(groups[i]);
      Spend(work);
      work_of_request_ = 1 + work / std::max<size_t>(served_ - served_before, 1);
      const auto round = groups.begin() + static_cast<ptrdiff_t>(count);
      groups.erase(std::remove_if(groups.begin(), round,
                                  [](const Group& group) { return group.waiting.empty(); }),
                   round);
    }
    WriteBack(nav_, updates_);
    updates_.clear();
  }

  // In the order of their oldest members.
  std::deque<Group> GroupsOf(std::vector<Request*>& open) {
    std::ranges::sort(open, [](const Request* a, const Request* b) {
      return std::tie(a->group, a->curve_position, a) < std::tie(b->group, b->curve_position, b);
    });
    std::vector<std::pair<const Request*, std::span<Request*>>> runs;
    for (size_t first = 0, last = 0; first < open.size(); first = last) {
      while (last < std::min(open.size(), first + kLargestGroup) &&
             open[last]->group == open[first]->group) {
        ++last;
      }
      const std::span members = std::span(open).subspan(first, last - first);
      runs.emplace_back(std::ranges::min(members), members);
    }
    std::ranges::sort(runs, {}, [](const auto& run) { return run.first; });
    std::deque<Group> groups;
    for (const auto& [oldest, members] : runs) {
      if (const NavGraph* graph = GraphFor(Profile::For(oldest->agent.terrain.type())))
        groups.push_back({.graph = graph, .waiting = members});
    }
    return groups;
  }

  // Null if this tick has used as many graphs as the cache holds.
  const NavGraph* GraphFor(const Profile& profile) {
    const Map& map = nav_.inputs.map;
    for (const auto& graph : graphs_) {
      if (graph->profile().IsAlike(profile, map)) return graph.get();
    }
    if (graphs_.size() == GraphCache::kMostGraphs) return nullptr;
    // What the cache held must not show, so building costs none of the budget.
    size_t tiles_built = 0;
    const auto for_each = [&](size_t count, auto job) {
      nav_.step.workers.ForEachBlock(count, job);
    };
    return graphs_
        .emplace_back(nav_.graphs.Get(map, profile, GraphCache::User::kStep, for_each, tiles_built))
        .get();
  }

  // Returns the work that the group has done.
  Work Collect(Group& group) {
    const uint32_t first = nav_.routes.Add(group.waypoints);
    group.waypoints.clear();
    for (; !group.waiting.empty() && group.waiting[0]->done;
         group.waiting = group.waiting.subspan(1)) {
      group.waiting[0]->agent.corridor.stop += first;
      Deliver(*group.waiting[0]);
    }
    return std::exchange(group.work, 0);
  }

  void Deliver(const Request& request) {
    updates_.push_back(request.agent.update());
    if (request.reports_unreachable)
      nav_.events[0].push_back({EventKind::kUnreachable, nav_.agents.keys[request.agent.row()].id});
    ++served_;
  }

  const NavContext& nav_;
  Work left_ = 0;
  size_t served_ = 0;
  // The mean of the last round. A tick's first assumes the worst, so it finishes its searches.
  Work work_of_request_ = std::numeric_limits<Work>::max();
  std::vector<std::optional<Request>> requests_;
  std::vector<NavUpdate> updates_;
  std::vector<std::shared_ptr<const NavGraph>> graphs_;
};

}  // namespace

size_t Navigate(const NavContext& nav, size_t new_orders, NavScratch& scratch) {
  if (nav.inputs.stats.navigators() == 0) return 0;
  WaitingAgents& waiting = FollowPaths(nav, scratch);
  Scheduler scheduler(nav);
  const Work budget =
      nav.limits.route_work - std::min<Work>(new_orders * kWorkOfOrder, nav.limits.route_work - 1);
  const size_t left = waiting.urgent.size() - scheduler.Serve(waiting.urgent, budget, kUrgent);
  if (left > 0) return left;
  scheduler.Serve(waiting.blocked, nav.limits.route_work / kBackgroundShare, kInBackground);
  scheduler.Serve(waiting.outdated, scheduler.work_left(), kInBackground);
  return left;
}

}  // namespace throng::internal
