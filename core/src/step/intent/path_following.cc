// Corridor following. Takes navigating agents from corner to corner, and finds those that need a
// new path. Most agents need nothing in most ticks, and line-of-sight tests are staggered over
// several.

#include "step/intent/path_following.h"

#include <bit>

#include "base/hash.h"
#include "query/raycast.h"
#include "step/intent/arrival-inl.h"

namespace throng::internal {
namespace {

using HWY_NAMESPACE::AreBeside;
using HWY_NAMESPACE::HasStalledFor;
using HWY_NAMESPACE::RestsAt;

// Within this many radii of its target, an agent often checks whether it has been pushed past the
// corner.
constexpr float kGateReach = 5;

// In ticks: how often an agent makes that check, looks for a cause of being held up, and looks for
// a shortcut.
constexpr uint32_t kGatePeriod = 4;
constexpr uint32_t kHeldUpPeriod = 8;
constexpr uint32_t kShortcutPeriod = 16;

// After a change to the map, about this many agents whose way it did not touch ask again in a tick.
constexpr size_t kReplansPerTick = 128;

class PathFollower {
 public:
  PathFollower(const NavContext& nav, NavScratch::Block& out, std::vector<Event>& events)
      : nav_(nav),
        agents_(nav.agents),
        out_(out),
        events_(events),
        stale_period_(std::bit_ceil(
            1 + static_cast<uint32_t>(nav.inputs.stats.navigators() / kReplansPerTick))) {}

  // Who needs attention is unpredictable, so they are picked without branches. Each one's corridor
  // is then prefetched while earlier ones are handled.
  void Run(RowRange rows) {
    constexpr uint32_t kAhead = 4;
    Row picked[kBlockRows + kAhead];
    uint32_t count = 0;
    for (Row row = rows.begin; row < rows.end; ++row) {
      picked[count] = row;
      count += Assess(row);
    }
    std::fill_n(picked + count, kAhead, rows.begin);
    for (uint32_t i = 0; i < count; ++i) {
      __builtin_prefetch(nav_.corridors.data() + agents_.motions[picked[i + kAhead]].slot);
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
    held_up_ = IsDue(kHeldUpPeriod) & HasStalledFor(kHeldUp, body, goal, agents_.progresses[row]);
    const bool at_gate = near_ | (IsDue(kGatePeriod) & within(kGateReach * body.radius));
    return goal.Is(Fact::kNavigates) &
           (goal.Is(PathStatus::kAwaitingPath) | held_up_ | (goal.Is(Aim::kCorner) & at_gate) |
            (goal.Is(Aim::kCorner, Aim::kBehindPack) & IsDue(kShortcutPeriod)) |
            (goal.Is(Fact::kPathOutdated) & IsDue(stale_period_)));
  }

  void Visit(Row row) {
    const WaitingAgent who{agents_.keys[row].id, row};
    if (agents_.goals[row].Is(PathStatus::kAwaitingPath)) return out_.waiting.push_back(who);
    Assess(row);
    NavAgent agent(nav_, row);
    if (!Revise(agent, row)) return;
    out_.updates.push_back(agent.update());
    if (agent.Is(PathStatus::kAwaitingPath)) out_.waiting.push_back(who);
  }

  // Whether it changed anything.
  bool Revise(NavAgent& agent, Row row) {
    const bool resting = agent.Is(Activity::kResting);
    if (agent.Is(Fact::kPathOutdated) && IsDue(stale_period_) &&
        (!resting || agent.Is(Reach::kUnreachable))) {
      agent.goal.state.Apply(transition::kRequestPath);
      return true;
    }
    if (agent.Is(Aim::kBehindPack)) {
      if (resting && (!IsDue(kShortcutPeriod) ||
                      IsBehindPack(agent, row, agent.corridor.length_left, kLooselyBesideUnseen)))
        return false;
      agent.goal.state.Apply(transition::kSetOffAgain);
      agent.DropPath(agent.corridor.end);
      return true;
    }
    if (agent.Is(Aim::kCorner) &&
        (TryNextCorner(agent) || (held_up_ && TryJoiningPack(agent, row))))
      return true;
    if (!held_up_ || agent.Sees(agent.goal.target)) return false;
    agent.DropPath(agent.goal.target);
    return true;
  }

  bool TryNextCorner(NavAgent& agent) const {
    Corridor& corridor = agent.corridor;
    const bool passed = Dot(agent.position() - corridor.corner, corridor.forward) >= 0;
    const bool crowded = held_up_ && Length(agent.goal.target - agent.position()) <
                                         kCrowdedWaypointReach * agent.radius();
    const bool may_cut = (corridor.flags & Corridor::kRounding) == 0 && IsDue(kShortcutPeriod);
    if (!passed && !near_ && !crowded && !may_cut) return false;
    const bool last = (corridor.flags & Corridor::kLastCorner) != 0;
    const bool sees_next = agent.Sees(corridor.next);
    if ((last || (sees_next && agent.PackRadius() == 0)) && agent.Sees(corridor.end)) {
      agent.GoStraight();
    } else if (!sees_next) {
      // Its lane has led it out of sight of the route.
      if (!near_ || agent.goal.target == corridor.corner) return false;
      agent.SetTarget(corridor.corner);
    } else if (last) {
      corridor.flags |= Corridor::kOwnSearch;
      agent.DropPath(corridor.next);
    } else {
      const ReverseSearch* search = nav_.cache.FindSearch(agent.size_class, corridor.anchor);
      const std::optional<uint32_t> next =
          search != nullptr ? search->graph().CornerAt(corridor.next) : std::nullopt;
      next && search->IsSettled(*next) ? agent.GoRound(*search, *next)
                                       : agent.DropPath(corridor.next);
    }
    return true;
  }

  // A large pack reaches round corners, and those who come last never see their destination.
  bool TryJoiningPack(NavAgent& agent, Row row) {
    const float left =
        Length(agent.corridor.corner - agent.position()) + agent.corridor.length_left;
    if (agent.Is(Fact::kOnWaypointLeg) || agent.progress.stalled_seconds < kOutsideQueueSeconds ||
        !IsBehindPack(agent, row, left, kBeside)) {
      return false;
    }
    agent.SetTarget(agent.corridor.end);
    agent.goal.state.Apply(transition::kRestBehindPack);
    if (agent.goal.state.Apply(transition::kReportArrival))
      events_.push_back({EventKind::kArrived, agents_.keys[row].id});
    agent.progress.nearest = Length(agent.corridor.end - agent.position());
    agent.corridor.length_left = left;
    return true;
  }

  // Whether a neighbour rests at the same destination, less than `left` from it.
  bool IsBehindPack(NavAgent& agent, Row row, float left, float within) const {
    const NeighborLists& neighbors = nav_.inputs.neighbors;
    for (size_t rank = 0; rank < neighbors.ranks; ++rank) {
      const Row neighbor = neighbors.Of(row, rank);
      const Goal& theirs = agents_.goals[neighbor];
      const Body& other = agents_.bodies[neighbor];
      if (neighbor == row || !RestsAt(agent.corridor.end, agent.body(), other, theirs) ||
          !AreBeside(agent.body(), other, within)) {
        continue;
      }
      const float their_way = theirs.Is(Aim::kBehindPack)
                                  ? nav_.corridors[agents_.motions[neighbor].slot].length_left
                                  : Length(theirs.target - other.position);
      if (their_way < left && HasLineOfSight(nav_.inputs.obstacles, agents_, row, other.position))
        return true;
    }
    return false;
  }

  const NavContext& nav_;
  const AgentTable& agents_;
  NavScratch::Block& out_;
  std::vector<Event>& events_;
  const uint32_t stale_period_;

  // Of the current agent.
  uint32_t phase_ = 0;
  bool near_ = false;
  bool held_up_ = false;
};

}  // namespace

std::vector<WaitingAgent>& FollowPaths(const NavContext& nav, NavScratch& scratch) {
  const size_t rows = nav.agents.size();
  const uint32_t count = nav.inputs.stats.navigators() > 0 ? BlockCount(rows) : 0;
  std::vector<NavScratch::Block>& blocks = scratch.blocks;
  if (blocks.size() < count) blocks.resize(count);
  nav.step.workers.ForEachBlock(count, [&](uint32_t index) {
    blocks[index].updates.clear();
    blocks[index].waiting.clear();
    PathFollower(nav, blocks[index], nav.events[index]).Run(RowsOfBlock(index, rows));
  });
  scratch.waiting.clear();
  for (const NavScratch::Block& block : std::span(blocks).first(count)) {
    WriteBack(nav, block.updates);
    scratch.waiting.insert(scratch.waiting.end(), block.waiting.begin(), block.waiting.end());
  }
  return scratch.waiting;
}

}  // namespace throng::internal
