// Time-sliced path planning. Spends a tick's budget of work on the agents that wait for a path, in
// the order of their ids. They walk straight on meanwhile.

#include "step/intent/path_planning.h"

#include <algorithm>
#include <map>

#include "nav/nearest_place.h"

namespace throng::internal {
namespace {

// Enough to share between threads, and little to overshoot the budget by.
constexpr size_t kAgentsAtOnce = 64;
// A tick seldom serves more, so sorting the rest would be wasted.
constexpr size_t kAgentsSortedAtOnce = 2048;
// What a request costs besides its searches.
constexpr Work kWorkPerAgent = 16;
// Each search gets at least this much in a round, so that none starves.
constexpr Work kLeastSpreading = 512;

struct Request {
  Request(const NavContext& nav, WaitingAgent who)
      : id(who.id), agent(nav, who.row), asked(agent.corridor) {
    asked.end = agent.LegEnd();
    asked.anchor = (asked.flags & Corridor::kOwnSearch) != 0 ? asked.end : agent.LegAnchor();
  }

  AgentId id;
  NavAgent agent;
  Corridor asked;  // Its end and anchor, which become the agent's once it has a route.
  const CornerGraph* graph = nullptr;
  Sighting sighting;
  ReverseSearch* search = nullptr;
  bool substituted = false;
  bool done = false;
  bool reports_unreachable = false;
};

class Planner {
 public:
  Planner(const NavContext& nav, Work budget, Work spent)
      : nav_(nav), cache_(nav.cache), budget_(budget), spent_(spent) {}

  void Run(std::vector<WaitingAgent>& queue) {
    Build();
    PlannerState& planner = nav_.planner;
    std::erase_if(queue, [&](WaitingAgent who) { return who.id < planner.turn; });
    for (size_t next = 0, sorted = 0; next < queue.size();) {
      if (next + kAgentsAtOnce > sorted && sorted < queue.size()) {
        sorted = std::min(next + kAgentsSortedAtOnce, queue.size());
        std::nth_element(queue.begin() + next, queue.begin() + sorted - 1, queue.end());
        std::sort(queue.begin() + next, queue.begin() + sorted);
      }
      planner.turn = queue[next].id;
      if (!HasBudget()) {
        awaited_graph = NavAgent(nav_, queue[next].row).size_class;
        return;
      }
      const std::span batch =
          std::span(queue).subspan(next, std::min(kAgentsAtOnce, queue.size() - next));
      if (const std::optional<AgentId> waiting = Serve(batch)) {
        planner.turn = *waiting;
        return;
      }
      next += batch.size();
    }
    // With no budget left, nobody has had the chance to use the new map.
    if (cache_.ready()) planner.turn = 0;
  }

  const ReverseSearch* awaited_search = nullptr;
  std::optional<AgentType> awaited_graph;

 private:
  bool HasBudget() const { return spent_ < budget_; }
  Work Left() const { return HasBudget() ? budget_ - spent_ : 0; }

  void Build() {
    spent_ += cache_.Build(
        Left(), [&](size_t count, auto job) { nav_.step.workers.ForEachBlock(count, job); });
  }

  // The first of them that still waits, if any does.
  std::optional<AgentId> Serve(std::span<const WaitingAgent> batch) {
    requests_.clear();
    for (const WaitingAgent who : batch) requests_.emplace_back(nav_, who);
    ForEachOpen([&](Request& request) { TryStraight(request); });
    FindGraphs();
    ForEachOpen([&](Request& request) {
      if (request.graph != nullptr)
        request.sighting =
            request.graph->LookAround(request.agent.position(), request.agent.terrain);
    });
    // The first goes on to its end unless its search is unfinished, so that each tick gets
    // somewhere.
    while (ConsultSearches() || (HasBudget() && AnyCanGoOn())) {
    }

    std::vector<NavUpdate> updates;
    std::optional<AgentId> waiting;
    for (const Request& request : requests_) {
      if (request.done) updates.push_back(request.agent.update());
      if (request.reports_unreachable)
        nav_.events[0].push_back({EventKind::kUnreachable, request.id});
      if (request.done || waiting) continue;
      waiting = request.id;
      awaited_graph = request.agent.size_class;
      awaited_search = request.search;
    }
    WriteBack(nav_, updates);
    return waiting;
  }

  template <typename Job>
  void ForEachOpen(const Job& job) {
    nav_.step.workers.ForEachBlock(requests_.size(), [&](uint32_t i) {
      if (!requests_[i].done) job(requests_[i]);
    });
    for (Request& request : requests_) spent_ += std::exchange(request.agent.terrain.work, 0);
  }

  bool AnyCanGoOn() const {
    return std::any_of(requests_.begin(), requests_.end(),
                       [](const Request& r) { return !r.done && r.graph != nullptr; });
  }

  void FindGraphs() {
    for (Request& request : requests_) {
      if (request.done) continue;
      const AgentType type = request.agent.size_class;
      if (cache_.FindGraph(type) == nullptr && cache_.ready() &&
          (HasBudget() || &request == FirstOpen())) {
        spent_ += cache_.AddGraph(type);
        Build();
      }
      request.graph = cache_.FindGraph(type);
    }
  }

  const Request* FirstOpen() const {
    return &*std::find_if(requests_.begin(), requests_.end(),
                          [](const Request& request) { return !request.done; });
  }

  static void TryStraight(Request& request) {
    request.agent.terrain.work += kWorkPerAgent;
    if (request.agent.Sees(request.asked.end)) Finish(request, std::nullopt);
  }

  static void Finish(Request& request, std::optional<uint32_t> corner) {
    NavAgent& agent = request.agent;
    request.done = true;
    const bool cut_off =
        Length(request.asked.end - agent.LegEnd()) > kAsGoodAsThere * agent.radius();
    if (cut_off && agent.Is(Reach::kUnreachable) && agent.Is(Activity::kResting) &&
        Length(request.asked.end - agent.corridor.end) < agent.radius()) {
      agent.goal.state.Apply(transition::kAcceptPath);
      return;
    }
    agent.goal.state.Apply(cut_off ? transition::kProveUnreachable : transition::kProveReachable);
    request.reports_unreachable = cut_off && agent.goal.state.Apply(transition::kReportUnreachable);
    agent.corridor = request.asked;
    corner ? agent.GoRound(*request.search, *corner) : agent.GoStraight();
  }

  // True if some request now has another anchor.
  bool ConsultSearches() {
    std::vector<std::vector<Request*>> groups;
    std::map<const ReverseSearch*, size_t> group_of;
    for (Request& request : requests_) {
      if (request.done || request.graph == nullptr) continue;
      request.search = &cache_.SearchFor(request.agent.size_class, request.asked.anchor,
                                         request.agent.position());
      const auto [group, added] = group_of.try_emplace(request.search, groups.size());
      if (added) groups.emplace_back();
      groups[group->second].push_back(&request);
    }
    const Work share = std::max(Left() / std::max<size_t>(groups.size(), 1), kLeastSpreading);
    nav_.step.workers.ForEachBlock(groups.size(), [&](uint32_t i) {
      ReverseSearch& search = *groups[i][0]->search;
      Work work = search.Seed();
      Work spread = 0;
      for (Request* request : groups[i]) {
        if (spread < share && search.Serves(request->sighting))
          spread += search.SpreadFor(request->agent.position(), request->sighting, share - spread);
      }
      groups[i][0]->agent.terrain.work += work + spread;
    });
    ForEachOpen([&](Request& request) {
      if (request.search == nullptr || NeedsAnotherAnchor(request)) return;
      const ReverseSearch::Answer answer =
          request.search->Ask(request.agent.position(), request.sighting);
      if (answer.final) Finish(request, answer.corner);
    });

    bool redirected = false;
    for (Request& request : requests_) {
      if (request.done || request.search == nullptr || !NeedsAnotherAnchor(request)) continue;
      if (HasBudget() || &request == FirstOpen()) {
        Redirect(request);
        redirected = true;
      }
    }
    return redirected;
  }

  // A member of a formation that sees the middle of it, but not its own place, goes on alone.
  static bool NeedsAnotherAnchor(Request& request) {
    const Corridor& asked = request.asked;
    return !request.search->Serves(request.sighting) ||
           (asked.anchor != asked.end && request.agent.Sees(asked.anchor));
  }

  void Redirect(Request& request) {
    Corridor& asked = request.asked;
    if (asked.anchor != asked.end) {
      asked.flags |= Corridor::kOwnSearch;
    } else if (std::exchange(request.substituted, true)) {
      asked.end = request.agent.position();
    } else {
      asked.end = Substitute(request);
    }
    asked.anchor = asked.end;
    request.search = nullptr;
    TryStraight(request);
  }

  // A group that is cut off shares one search.
  Vec2 Substitute(const Request& request) {
    const auto find = [&] {
      return NearestPlace(*request.graph, request.agent.position(), request.sighting,
                          request.asked.end, spent_);
    };
    if (request.sighting.count == 0) return find();
    const auto [known, added] = substitutes_.try_emplace(
        {request.search, request.graph->RegionOf(request.sighting.indexes[0])});
    if (added) known->second = find();
    return known->second;
  }

  const NavContext& nav_;
  PathCache& cache_;
  const Work budget_;
  Work spent_;
  std::vector<Request> requests_;
  std::map<std::pair<const ReverseSearch*, uint32_t>, Vec2> substitutes_;
};

// Those whose straight way may now be blocked need a route at once. The rest may have a better one.
void Reconsider(const NavContext& nav, const MapChange& change) {
  AgentTable& agents = nav.agents;
  Goal* goals = agents.goals.Edit();
  nav.step.ForEachBatch(agents.size(), [&](RowRange rows) {
    for (Row row = rows.begin; row < rows.end; ++row) {
      Goal& goal = goals[row];
      if (!goal.Is(Fact::kNavigates)) continue;
      goal.state.Apply(transition::kMapChanged);
      const Body& body = agents.bodies[row];
      if (!goal.Is(Activity::kResting) &&
          change.Touches(BoundsOf(std::array{body.position, goal.target}).Grown(body.radius)) &&
          !Terrain(*nav.planner.map, TypeOf(agents, row)).IsClear(body.position, goal.target)) {
        goal.state.Apply(transition::kRequestPath);
      }
    }
  });
}

// Only between rounds, or a map that keeps changing would let no path be finished.
Work AdoptMap(const NavContext& nav, const std::shared_ptr<const ObstacleSet>& obstacles) {
  PlannerState& planner = nav.planner;
  if (planner.map == obstacles || planner.turn != 0 || !nav.cache.ready()) return 0;
  const std::shared_ptr<const ObstacleSet> old = std::exchange(planner.map, obstacles);
  if (old == nullptr) return nav.cache.Adopt(planner.map, MapChange({}));
  const ObstacleChanges changes = old->ChangesTo(*planner.map);
  if (changes.empty()) return 0;
  const MapChange change(*old, changes);
  planner.turn = 1;
  if (nav.agents.has_goals()) Reconsider(nav, change);
  return nav.cache.Adopt(planner.map, change);
}

}  // namespace

void Navigate(const NavContext& nav, const std::shared_ptr<const ObstacleSet>& obstacles,
              const Limits& limits, NavScratch& scratch) {
  if (nav.inputs.stats.navigators() == 0 && nav.cache.empty()) {
    nav.planner.map = nullptr;
    nav.planner.turn = 0;
    return;
  }
  nav.cache.StartTick(nav.step.tick);
  Planner planner(nav, limits.route_work, AdoptMap(nav, obstacles));
  planner.Run(FollowPaths(nav, scratch));
  nav.cache.Trim(limits.max_route_bytes, planner.awaited_search, planner.awaited_graph);
  nav.cache.Write(nav.planner);
}

}  // namespace throng::internal
