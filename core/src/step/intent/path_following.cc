// Corridor following. Takes navigating agents from corner to corner, and finds those that need a
// new path. Most agents need nothing in most ticks, and line-of-sight tests are staggered over
// several.

// This is scalar code, and on AArch64 could not inline rules of arrival that were built for NEON.
#ifndef HWY_COMPILE_ONLY_SCALAR
#define HWY_COMPILE_ONLY_SCALAR
#endif

#include "step/intent/path_following.h"

#include <bit>

#include "base/hash.h"
#include "query/raycast.h"
#include "step/intent/arrival-inl.h"
#include "step/intent/berth.h"
#include "step/intent/route_upkeep.h"

namespace throng::internal {
namespace {

using HWY_NAMESPACE::AreBeside;
using HWY_NAMESPACE::HasStalledFor;
using HWY_NAMESPACE::RestsAt;

// Within this many radii of its target, an agent often checks whether it has been pushed past the
// corner.
constexpr float kGateReach = 5;

// How often an agent makes that check, looks for a cause of being held up, looks for its leader,
// and looks for a shortcut.
constexpr float kGateSeconds = 0.15F;
constexpr float kHeldUpSeconds = 0.3F;
constexpr float kLeaderSeconds = 0.3F;
constexpr float kShortcutSeconds = 0.6F;

// In ticks, as powers of two.
struct Periods {
  explicit Periods(const NavContext& nav) {
    gate = nav.step.PeriodOf(kGateSeconds);
    held_up = nav.step.PeriodOf(kHeldUpSeconds);
    leader = nav.step.PeriodOf(kLeaderSeconds);
    shortcut = nav.step.PeriodOf(kShortcutSeconds);
    for (const MapChange& change : nav.changes) review = std::min(review, change.period);
    // So many may be outdated at once that they must not all queue in every tick.
    constexpr size_t kQueueingPerTick = 256;
    outdated =
        std::bit_ceil(static_cast<uint32_t>(1 + nav.inputs.stats.navigators() / kQueueingPerTick));
  }

  uint32_t gate;
  uint32_t held_up;
  uint32_t leader;
  uint32_t shortcut;
  uint32_t outdated;
  uint32_t review = MapChangeLog::kLongestPeriod;
};

class PathFollower {
 public:
  PathFollower(const NavContext& nav, const Periods& periods, NavScratch::Block& out,
               std::vector<Event>& events)
      : nav_(nav), agents_(nav.agents), periods_(periods), out_(out), events_(events) {}

  // Who needs attention is unpredictable, so they are picked without branches. Each one's corridor,
  // and then its route, are prefetched while earlier ones are handled.
  void Run(RowRange rows) {
    constexpr uint32_t kAhead = 8;
    Row picked[kBlockRows + kAhead];
    uint32_t count = 0;
    for (Row row = rows.begin; row < rows.end; ++row) {
      picked[count] = row;
      count += Assess(row);
    }
    std::fill_n(picked + count, kAhead, rows.begin);
    for (uint32_t i = 0; i < count; ++i) {
      __builtin_prefetch(nav_.corridors.data() + agents_.motions[picked[i + kAhead]].slot);
      if (const Row soon = picked[i + kAhead / 2]; agents_.goals[soon].has_corridor())
        __builtin_prefetch(nav_.routes.LeftOf(nav_.corridors[agents_.motions[soon].slot]).data());
      Visit(picked[i]);
    }
  }

 private:
  // The period is a power of two.
  bool IsDue(uint32_t period) const { return (phase_ & (period - 1)) == 0; }

  // Makes it the current agent. False if it needs nothing in this tick.
  bool Assess(Row row) {
    const Goal& goal = agents_.goals[row];
    const Body& body = agents_.bodies[row];
    const Vec2 way = goal.target - body.position;
    const auto within = [&](float reach) { return Dot(way, way) <= reach * reach; };
    phase_ = HashNumber(agents_.keys[row].id) + static_cast<uint32_t>(nav_.step.tick);
    near_ = within(kWaypointReach * body.radius) | within(goal.speed * nav_.step.seconds);
    held_up_ =
        IsDue(periods_.held_up) & HasStalledFor(kHeldUp, body, goal, agents_.progresses[row]);
    const bool at_gate = near_ | (IsDue(periods_.gate) & within(kGateReach * body.radius));
    const bool reviews = !nav_.changes.empty() & IsDue(periods_.review) &
                         (!goal.Is(Activity::kResting) | goal.Is(Reach::kUnreachable));
    const bool closes_in = goal.Is(Fact::kPursues) & goal.Is(Aim::kOwnPlace);
    return goal.Is(Fact::kNavigates) & !closes_in &
           (goal.Is(PathStatus::kAwaitingPath, PathStatus::kRevisingPath, Fact::kGoalMoved) |
            held_up_ | reviews | (goal.Is(Aim::kCorner) & at_gate) |
            (goal.Is(Aim::kCorner, Aim::kBehindPack) & IsDue(periods_.shortcut)) |
            (goal.Is(IntentKind::kFollow) & IsDue(periods_.leader)) |
            (goal.Is(Fact::kPathOutdated) & IsDue(periods_.outdated)));
  }

  void Visit(Row row) {
    // One that holds may be a blockade to itself. It plans again when it is let go.
    if (agents_.IsOnLink(row) || agents_.Holds(row)) return;
    const Goal& goal = agents_.goals[row];
    const auto queue = [&](std::vector<WaitingAgent>& waiting, const Corridor& corridor) {
      waiting.push_back({static_cast<int32_t>(corridor.since - nav_.tick()), row});
    };
    const Corridor& corridor = nav_.corridors[agents_.motions[row].slot];
    if (goal.Is(PathStatus::kAwaitingPath) && !goal.Is(Fact::kGoalMoved) &&
        corridor.Has(Corridor::kQueued)) {
      return queue(out_.waiting.urgent, corridor);
    }
    Assess(row);
    NavAgent agent(nav_, row);
    bool changed = KeepUp(agent);
    changed |= agent.Is(PathStatus::kAwaitingPath) || Advance(agent);
    const bool is_urgent = agent.Is(PathStatus::kAwaitingPath, PathStatus::kRevisingPath);
    if (is_urgent) agent.JoinQueue();
    if (changed && out_.updates.emplace_back(agent.update()).transit.link != 0) return;
    if (is_urgent) {
      queue(out_.waiting.urgent, agent.corridor);
    } else if (goal.Is(Fact::kPathOutdated) && IsDue(periods_.outdated)) {
      // Not in the tick that made it so, since it may be asleep until the next.
      queue(agent.corridor.Has(Corridor::kBlocked) ? out_.waiting.blocked : out_.waiting.outdated,
            agent.corridor);
    }
  }

  bool IsNews(const MapChange& change, const NavAgent& agent) const {
    return agent.corridor.Has(Corridor::kQueued) ||
           static_cast<int32_t>(change.tick - agent.corridor.since) > 0;
  }

  // Takes in what has happened to its goal and to the map. This and the next return whether they
  // changed anything.
  bool KeepUp(NavAgent& agent) const {
    bool changed = false;
    if (agent.Is(Fact::kGoalMoved) || (agent.Is(IntentKind::kFollow) && IsDue(periods_.leader)))
      changed = TrackGoal(agent, nav_.inputs.map);
    if (!IsDue(periods_.review)) return changed;
    for (const MapChange& change : nav_.changes) {
      if (IsDue(change.period) && IsNews(change, agent))
        changed |= ReviewRoute(agent, change, nav_.inputs.map);
    }
    return changed;
  }

  bool Advance(NavAgent& agent) {
    if (agent.Is(Aim::kBehindPack)) {
      if (agent.Is(Activity::kResting) &&
          (!IsDue(periods_.shortcut) ||
           IsBehindPack(agent, agent.corridor.length_left, kLooselyBesideUnseen))) {
        return false;
      }
      agent.goal.state.Apply(transition::kSetOffAgain);
      agent.DropPath();
      return true;
    }
    if (agent.Is(Aim::kCorner) && (TryNextWaypoint(agent) || (held_up_ && TryJoiningPack(agent))))
      return true;
    if (!held_up_ || agent.Is(Activity::kResting) || agent.Sees(agent.goal.target))
      return agent.Is(Aim::kCorner) && !agent.Is(Fact::kWanders) && IsDue(periods_.shortcut) &&
             AdjustBerth(nav_, agent, held_up_);
    agent.DropPath();
    return true;
  }

  bool TryLink(NavAgent& agent) const {
    for (const MapChange& change : nav_.changes) {
      if (near_ && IsNews(change, agent) && ChangesLink(change, agent.route, agent.radius())) {
        agent.DropPath();
        return true;
      }
    }
    return agent.TryLink();
  }

  bool TryNextWaypoint(NavAgent& agent) const {
    Corridor& corridor = agent.corridor;
    const Waypoint& here = agent.route[0];
    if (here.link != 0) return TryLink(agent);
    const float distance = Length(agent.goal.target - agent.position());
    const bool passed = Dot(agent.position() - here.place.position, corridor.forward) >= 0;
    const bool crowded = held_up_ && distance < kCrowdedWaypointReach * agent.radius();
    // Only a wall keeps an agent from cutting a corner. Nothing but this keeps it out of a swamp.
    const bool may_cut = here.is_at_corner() ? near_ || (!corridor.Has(Corridor::kRounding) &&
                                                         IsDue(periods_.shortcut))
                                             : distance <= agent.goal.speed * nav_.step.seconds;
    if (!passed && !crowded && !may_cut) return false;

    const bool last = agent.route.size() == 1;
    if (last && corridor.Has(Corridor::kPartial)) {
      if (near_) agent.DropPath();
      return near_;
    }
    const Map& map = nav_.inputs.map;
    const bool sight_is_best = !map.areas->any_cost() && map.links->by_id().empty();
    const bool sees_next = !last && agent.Sees(agent.route[1].place);
    if ((last || (sees_next && sight_is_best && agent.PackRadius() == 0)) &&
        agent.Sees(corridor.end)) {
      agent.GoStraight();
    } else if (sees_next) {
      agent.route = agent.route.subspan(1);
      agent.GoRound(here.place.position);
    } else if (!last && agent.route[1].is_at_corner() &&
               (passed || crowded || agent.goal.target != here.place.position) &&
               agent.TryRejoining()) {
      return true;
    } else if (last && corridor.end != corridor.anchor && agent.Sees(corridor.anchor)) {
      // It sees the middle of its formation, but not its own place.
      corridor.flags |= Corridor::kOwnSearch;
      agent.DropPath();
    } else if ((crowded || corridor.Has(Corridor::kBlocked) ||
                distance <= kArrivalReach * agent.radius()) &&
               !agent.terrain.IsClear(here.place, last ? corridor.end : agent.route[1].place)) {
      corridor.flags |= last ? Corridor::kOwnSearch : 0;
      agent.DropPath();
    } else if (agent.goal.target != here.place.position &&
               (near_ || (crowded && agent.Sees(here.place)))) {
      // Its lane has led it out of sight of the route.
      agent.SetTarget(here.place.position);
    } else {
      return false;
    }
    return true;
  }

  // A large pack reaches round corners, and those who come last never see their destination.
  bool TryJoiningPack(NavAgent& agent) {
    const float left = agent.LengthLeft();
    if (agent.Is(Fact::kOnWaypointLeg, IntentKind::kFollow, Fact::kWanders,
                 PathStatus::kRevisingPath) ||
        agent.progress.stalled_seconds < kOutsideQueueSeconds ||
        !IsBehindPack(agent, left, kBeside)) {
      return false;
    }
    agent.SetTarget(agent.corridor.end.position);
    agent.goal.state.Apply(transition::kRestBehindPack);
    if (agent.goal.state.Apply(transition::kReportArrival))
      events_.push_back({EventKind::kArrived, agents_.keys[agent.row()].id});
    agent.progress.nearest = Length(agent.goal.target - agent.position());
    agent.corridor.length_left = left;
    agent.route = {};
    return true;
  }

  // Whether a neighbour rests at the same destination, less than `left` from it.
  bool IsBehindPack(NavAgent& agent, float left, float within) const {
    const Row row = agent.row();
    const NeighborLists& neighbors = nav_.inputs.neighbors;
    for (size_t rank = 0; rank < neighbors.ranks; ++rank) {
      const Row neighbor = neighbors.Of(row, rank);
      const Goal& theirs = agents_.goals[neighbor];
      const Body& other = agents_.bodies[neighbor];
      if (neighbor == row || !RestsAt(agent.corridor.end.position, agent.body(), other, theirs) ||
          !AreBeside(agent.body(), other, within)) {
        continue;
      }
      const float their_way = theirs.Is(Aim::kBehindPack)
                                  ? nav_.corridors[agents_.motions[neighbor].slot].length_left
                                  : Length(theirs.target - other.position);
      if (their_way < left &&
          HasLineOfSight(*nav_.inputs.map.obstacles, agents_, row, other.position))
        return true;
    }
    return false;
  }

  const NavContext& nav_;
  const AgentTable& agents_;
  const Periods periods_;
  NavScratch::Block& out_;
  std::vector<Event>& events_;

  // Of the current agent.
  uint32_t phase_ = 0;
  bool near_ = false;
  bool held_up_ = false;
};

}  // namespace

WaitingAgents& FollowPaths(const NavContext& nav, NavScratch& scratch) {
  const auto clear = [](WaitingAgents& waiting) {
    waiting.urgent.clear();
    waiting.blocked.clear();
    waiting.outdated.clear();
  };
  const auto append = [](auto& to, const auto& from) {
    to.insert(to.end(), from.begin(), from.end());
  };
  const size_t rows = nav.agents.size();
  const uint32_t count = BlockCount(rows);
  const Periods periods(nav);
  std::vector<NavScratch::Block>& blocks = scratch.blocks;
  if (blocks.size() < count) blocks.resize(count);
  nav.step.workers.ForEachBlock(count, [&](uint32_t index) {
    blocks[index].updates.clear();
    clear(blocks[index].waiting);
    PathFollower(nav, periods, blocks[index], nav.events[index]).Run(RowsOfBlock(index, rows));
  });
  clear(scratch.waiting);
  for (const NavScratch::Block& block : std::span(blocks).first(count)) {
    WriteBack(nav, block.updates);
    append(scratch.waiting.urgent, block.waiting.urgent);
    append(scratch.waiting.blocked, block.waiting.blocked);
    append(scratch.waiting.outdated, block.waiting.outdated);
  }
  return scratch.waiting;
}

}  // namespace throng::internal
