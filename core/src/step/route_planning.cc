// Spends a tick's budget on the agents that wait for a route, in the order of their ids. They walk
// straight on meanwhile.

#include <algorithm>
#include <map>

#include "route/nearest_place.h"
#include "step/phases.h"
#include "step/traveller.h"

namespace throng::internal {
namespace {

// Enough to share between threads, and little to overshoot the budget by.
constexpr size_t kAgentsAtOnce = 64;
constexpr size_t kAgentsSortedAtOnce = 2048;
constexpr Work kWorkPerAgent = 16;
constexpr Work kLeastSpreading = 512;

struct Request {
  Request(const Tick& tick, Lost who) : id(who.id), agent(tick, who.row), asked(agent.course) {
    asked.end = agent.LegEnd();
    asked.anchor = (asked.flags & Course::kOwnField) != 0 ? asked.end : agent.LegAnchor();
  }

  AgentId id;
  Traveller agent;
  Course asked;  // Its end and anchor, which become the agent's once it has a route.
  const CornerGraph* graph = nullptr;
  Sighting sighting;
  Field* field = nullptr;
  bool substituted = false;
  bool done = false;
  bool refused = false;  // It is to report that it cannot get there.
};

class Planner {
 public:
  Planner(const Tick& tick, Work spent) : tick_(tick), atlas_(tick.atlas), spent_(spent) {}

  void Run() {
    Build();
    RouteLedger& ledger = tick_.world.routes;
    std::vector<Lost>& lost = tick_.scratch.lost;
    std::erase_if(lost, [&](Lost who) { return who.id < ledger.turn; });
    for (size_t next = 0, sorted = 0; next < lost.size();) {
      if (next + kAgentsAtOnce > sorted && sorted < lost.size()) {
        sorted = std::min(next + kAgentsSortedAtOnce, lost.size());
        std::nth_element(lost.begin() + next, lost.begin() + sorted - 1, lost.end());
        std::sort(lost.begin() + next, lost.begin() + sorted);
      }
      ledger.turn = lost[next].id;
      if (!HasBudget()) {
        awaited_graph = Traveller(tick_, lost[next].row).size_class;
        return;
      }
      const std::span batch =
          std::span(lost).subspan(next, std::min(kAgentsAtOnce, lost.size() - next));
      if (const std::optional<AgentId> waiting = Serve(batch)) {
        ledger.turn = *waiting;
        return;
      }
      next += batch.size();
    }
    // With no budget left, nobody has had the chance to use the new map.
    if (atlas_.ready()) ledger.turn = 0;
  }

  const Field* awaited_field = nullptr;
  std::optional<Berth> awaited_graph;

 private:
  bool HasBudget() const { return spent_ < tick_.world.limits.route_work; }
  Work Left() const { return HasBudget() ? tick_.world.limits.route_work - spent_ : 0; }

  void Build() {
    spent_ += atlas_.Build(Left(), [&](size_t count, auto job) { tick_.ForEachBlock(count, job); });
  }

  // The first of them that still waits, if any does.
  std::optional<AgentId> Serve(std::span<const Lost> batch) {
    requests_.clear();
    for (const Lost who : batch) requests_.emplace_back(tick_, who);
    ForEachOpen([&](Request& request) { TryStraight(request); });
    FindGraphs();
    ForEachOpen([&](Request& request) {
      if (request.graph != nullptr)
        request.sighting =
            request.graph->LookAround(request.agent.position(), request.agent.terrain);
    });
    // The first goes on to its end unless its field is unfinished, so that each tick gets
    // somewhere.
    while (ConsultFields() || (HasBudget() && AnyCanGoOn())) {
    }

    std::vector<Revision> revisions;
    std::optional<AgentId> waiting;
    for (const Request& request : requests_) {
      if (request.done) revisions.push_back(request.agent.revision());
      if (request.refused)
        tick_.scratch.goal_events[0].events.push_back({EventKind::kUnreachable, request.id});
      if (request.done || waiting) continue;
      waiting = request.id;
      awaited_graph = request.agent.size_class;
      awaited_field = request.field;
    }
    Apply(tick_, revisions);
    return waiting;
  }

  template <typename Job>
  void ForEachOpen(const Job& job) {
    tick_.ForEachBlock(requests_.size(), [&](uint32_t i) {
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
      const Berth berth = request.agent.size_class;
      if (atlas_.FindGraph(berth) == nullptr && atlas_.ready() &&
          (HasBudget() || &request == FirstOpen())) {
        spent_ += atlas_.AddGraph(berth);
        Build();
      }
      request.graph = atlas_.FindGraph(berth);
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
    Traveller& agent = request.agent;
    request.done = true;
    const bool cut_off =
        Length(request.asked.end - agent.LegEnd()) > kAsGoodAsThere * agent.radius();
    if (cut_off && agent.Has(Goal::kCutOff) && agent.Has(Goal::kResting) &&
        Length(request.asked.end - agent.course.end) < agent.radius()) {
      agent.goal.state &= ~(Goal::kLost | Goal::kStale);
      return;
    }
    request.refused = cut_off && !agent.Has(Goal::kRefused);
    agent.goal.state =
        (agent.goal.state & ~Goal::kCutOff) | (cut_off ? Goal::kCutOff | Goal::kRefused : 0);
    agent.course = request.asked;
    corner ? agent.GoRound(*request.field, *corner) : agent.GoStraight();
  }

  // True if some request now has another anchor.
  bool ConsultFields() {
    std::vector<std::vector<Request*>> groups;
    std::map<const Field*, size_t> group_of;
    for (Request& request : requests_) {
      if (request.done || request.graph == nullptr) continue;
      request.field = &atlas_.FieldFor(request.agent.size_class, request.asked.anchor,
                                       request.agent.position());
      const auto [group, added] = group_of.try_emplace(request.field, groups.size());
      if (added) groups.emplace_back();
      groups[group->second].push_back(&request);
    }
    const Work share = std::max(Left() / std::max<size_t>(groups.size(), 1), kLeastSpreading);
    tick_.ForEachBlock(groups.size(), [&](uint32_t i) {
      Field& field = *groups[i][0]->field;
      Work work = field.Seed();
      Work spread = 0;
      for (Request* request : groups[i]) {
        if (spread < share && field.Serves(request->sighting))
          spread += field.SpreadFor(request->agent.position(), request->sighting, share - spread);
      }
      groups[i][0]->agent.terrain.work += work + spread;
    });
    ForEachOpen([&](Request& request) {
      if (request.field == nullptr || NeedsAnotherAnchor(request)) return;
      const Field::Answer answer = request.field->Ask(request.agent.position(), request.sighting);
      if (answer.final) Finish(request, answer.corner);
    });

    bool redirected = false;
    for (Request& request : requests_) {
      if (request.done || request.field == nullptr || !NeedsAnotherAnchor(request)) continue;
      if (HasBudget() || &request == FirstOpen()) {
        Redirect(request);
        redirected = true;
      }
    }
    return redirected;
  }

  // A member of a formation that sees the middle of it, but not its own place, goes on alone.
  static bool NeedsAnotherAnchor(Request& request) {
    const Course& asked = request.asked;
    return !request.field->Serves(request.sighting) ||
           (asked.anchor != asked.end && request.agent.Sees(asked.anchor));
  }

  void Redirect(Request& request) {
    Course& asked = request.asked;
    if (asked.anchor != asked.end) {
      asked.flags |= Course::kOwnField;
    } else if (std::exchange(request.substituted, true)) {
      asked.end = request.agent.position();
    } else {
      asked.end = Substitute(request);
    }
    asked.anchor = asked.end;
    request.field = nullptr;
    TryStraight(request);
  }

  // An army that is cut off shares one search.
  Vec2 Substitute(const Request& request) {
    const auto search = [&] {
      return NearestPlace(*request.graph, request.agent.position(), request.sighting,
                          request.asked.end, spent_);
    };
    if (request.sighting.count == 0) return search();
    const auto [known, added] = substitutes_.try_emplace(
        {request.field, request.graph->RegionOf(request.sighting.indexes[0])});
    if (added) known->second = search();
    return known->second;
  }

  const Tick& tick_;
  Atlas& atlas_;
  Work spent_;
  std::vector<Request> requests_;
  std::map<std::pair<const Field*, uint32_t>, Vec2> substitutes_;
};

// Those whose straight way may now be blocked need a route at once. The rest may have a better one.
void Reconsider(const Tick& tick, const MapChange& change) {
  AgentTable& agents = tick.world.agents;
  Goal* goals = agents.goals.Edit();
  tick.ForEachBatch([&](RowRange rows) {
    for (Row row = rows.begin; row < rows.end; ++row) {
      Goal& goal = goals[row];
      if ((goal.state & Goal::kNavigating) == 0) continue;
      goal.state |= Goal::kStale;
      const Body& body = agents.bodies[row];
      const Filter& filter = agents.filters[row];
      if ((goal.state & Goal::kResting) == 0 &&
          change.Touches(BoundsOf(std::array{body.position, goal.target}).Grown(body.radius)) &&
          !Terrain(*tick.world.routes.map, {body.radius, filter.layer, filter.collision_mask})
               .IsClear(body.position, goal.target)) {
        goal.state |= Goal::kLost;
      }
    }
  });
}

// Only between rounds, or a map that keeps changing would let no route be finished.
Work AdoptMap(const Tick& tick) {
  World& world = tick.world;
  RouteLedger& ledger = world.routes;
  if (ledger.map == world.obstacles || ledger.turn != 0 || !tick.atlas.ready()) return 0;
  const std::shared_ptr<const ObstacleSet> old = std::exchange(ledger.map, world.obstacles);
  if (old == nullptr) return tick.atlas.Adopt(ledger.map, MapChange({}));
  const ObstacleChanges changes = old->ChangesTo(*ledger.map);
  if (changes.empty()) return 0;
  const MapChange change(*old, changes);
  ledger.turn = 1;
  if (world.agents.has_goals()) Reconsider(tick, change);
  return tick.atlas.Adopt(ledger.map, change);
}

}  // namespace

void Navigate(const Tick& tick) {
  RouteLedger& ledger = tick.world.routes;
  if (tick.editor.census().navigators() == 0 && tick.atlas.empty()) {
    ledger.map = nullptr;
    ledger.turn = 0;
    return;
  }
  tick.atlas.StartTick(tick.world.tick);
  Planner planner(tick, AdoptMap(tick));
  FollowRoutes(tick);
  planner.Run();
  tick.atlas.Trim(tick.world.limits.max_route_bytes, planner.awaited_field, planner.awaited_graph);
  tick.atlas.Write(ledger);
}

}  // namespace throng::internal
