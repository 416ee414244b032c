// Takes navigating agents from corner to corner, and finds those that need a new route. Most agents
// need nothing in most ticks, and what takes a look at the walls is spread over several.

#include <bit>

#include "step/phases.h"
#include "step/traveller.h"
#include "step/wayfinding.h"

namespace throng::internal {
namespace {

// In the agent's radii: within this of its target, it tries for the next at every tick.
constexpr float kReach = 2;
// Within this, it often checks whether it has been pushed through the gate.
constexpr float kGateReach = 5;
// One that is held up tries from this far.
constexpr float kCrowdedReach = 12;
// It is held up once it could have gone this far since its last progress.
constexpr float kHeldUp = 2.5F;

// In summed radii: it joins a pack from this near, and stays in it to twice as far.
constexpr float kBeside = 1.35F;
constexpr float kQueueSeconds = 0.75F;

// In ticks.
constexpr uint32_t kGatePeriod = 4;
constexpr uint32_t kHeldUpPeriod = 8;
constexpr uint32_t kShortcutPeriod = 16;

// After a change to the map, about this many agents whose way it did not touch ask again in a tick.
constexpr size_t kSecondThoughts = 128;

class Guide {
 public:
  Guide(const Tick& tick, RouteBlock& out, std::vector<Event>& events)
      : tick_(tick),
        agents_(tick.world.agents),
        out_(out),
        events_(events),
        stale_period_(std::bit_ceil(
            1 + static_cast<uint32_t>(tick.editor.census().navigators() / kSecondThoughts))) {}

  // Who needs a look is a matter of chance, so they are picked without branches, and then what each
  // needs is fetched while the ones before have theirs.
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
      __builtin_prefetch(tick_.world.courses.data() + agents_.motions[picked[i + kAhead]].slot);
      Visit(picked[i]);
    }
  }

 private:
  // The period is a power of two.
  bool IsDue(uint32_t period) const { return (phase_ & (period - 1)) == 0; }

  // Takes the agent in hand. False if it needs nothing in this tick.
  bool Assess(Row row) {
    const Goal& goal = agents_.goals[row];
    const Body& body = agents_.bodies[row];
    const auto has = [&](uint32_t flags) { return (goal.state & flags) != 0; };
    const Vec2 way = goal.target - body.position;
    const auto within = [&](float reach) { return Dot(way, way) <= reach * reach; };
    phase_ = Scramble(agents_.places[row].id) + static_cast<uint32_t>(tick_.world.tick);
    near_ = within(kReach * body.radius) | within(goal.speed * tick_.seconds);
    held_up_ = IsDue(kHeldUpPeriod) &
               (agents_.progresses[row].stalled_seconds * goal.speed > kHeldUp * body.radius);
    const bool at_gate = near_ | (IsDue(kGatePeriod) & within(kGateReach * body.radius));
    return has(Goal::kNavigating) & (has(Goal::kLost) | held_up_ | (has(Goal::kDetour) & at_gate) |
                                     (has(Goal::kDetour | Goal::kHidden) & IsDue(kShortcutPeriod)) |
                                     (has(Goal::kStale) & IsDue(stale_period_)));
  }

  void Visit(Row row) {
    const Lost who{agents_.places[row].id, row};
    if ((agents_.goals[row].state & Goal::kLost) != 0) return out_.lost.push_back(who);
    Assess(row);
    Traveller agent(tick_, row);
    if (!Revise(agent, row)) return;
    out_.revisions.push_back(agent.revision());
    if (agent.Has(Goal::kLost)) out_.lost.push_back(who);
  }

  // Whether it changed anything.
  bool Revise(Traveller& agent, Row row) {
    const bool resting = agent.Has(Goal::kResting);
    if (agent.Has(Goal::kStale) && IsDue(stale_period_) && (!resting || agent.Has(Goal::kCutOff))) {
      agent.goal.state |= Goal::kLost;
      return true;
    }
    if (agent.Has(Goal::kHidden)) {
      if (resting &&
          (!IsDue(kShortcutPeriod) || IsBehindPack(agent, row, agent.course.left, 2 * kBeside)))
        return false;
      agent.goal.state &= ~Goal::kResting;
      agent.Lose(agent.course.end);
      return true;
    }
    if (agent.Has(Goal::kDetour) &&
        (TryNextCorner(agent) || (held_up_ && TryJoiningPack(agent, row))))
      return true;
    if (!held_up_ || agent.Sees(agent.goal.target)) return false;
    agent.Lose(agent.goal.target);
    return true;
  }

  bool TryNextCorner(Traveller& agent) const {
    Course& course = agent.course;
    const bool passed = Dot(agent.position() - course.corner, course.forward) >= 0;
    const bool crowded =
        held_up_ && Length(agent.goal.target - agent.position()) < kCrowdedReach * agent.radius();
    const bool may_cut = (course.flags & Course::kRounding) == 0 && IsDue(kShortcutPeriod);
    if (!passed && !near_ && !crowded && !may_cut) return false;
    const bool last = (course.flags & Course::kLastCorner) != 0;
    const bool sees_next = agent.Sees(course.next);
    if ((last || (sees_next && agent.PackRadius() == 0)) && agent.Sees(course.end)) {
      agent.GoStraight();
    } else if (!sees_next) {
      // Its lane has led it out of sight of the route.
      if (!near_ || agent.goal.target == course.corner) return false;
      agent.Aim(course.corner);
    } else if (last) {
      course.flags |= Course::kOwnField;
      agent.Lose(course.next);
    } else {
      const Field* field = tick_.atlas.FindField(agent.size_class, course.anchor);
      const std::optional<uint32_t> next =
          field != nullptr ? field->graph().CornerAt(course.next) : std::nullopt;
      next && field->IsSettled(*next) ? agent.GoRound(*field, *next) : agent.Lose(course.next);
    }
    return true;
  }

  // A large pack reaches round corners, and those who come last never see their destination.
  bool TryJoiningPack(Traveller& agent, Row row) {
    const float left = Length(agent.course.corner - agent.position()) + agent.course.left;
    if (agent.Has(Goal::kPassing) || agent.progress.stalled_seconds < kQueueSeconds ||
        !IsBehindPack(agent, row, left, kBeside)) {
      return false;
    }
    if (!agent.Has(Goal::kAnnounced | Goal::kCutOff))
      events_.push_back({EventKind::kArrived, agents_.places[row].id});
    agent.Aim(agent.course.end);
    agent.goal.state = (agent.goal.state & ~Goal::kDetour) | Goal::kResting | Goal::kHidden |
                       (agent.Has(Goal::kCutOff) ? 0 : Goal::kAnnounced);
    agent.progress.nearest = Length(agent.course.end - agent.position());
    agent.course.left = left;
    return true;
  }

  // Whether a neighbour rests at the same destination, less than `left` from it.
  bool IsBehindPack(Traveller& agent, Row row, float left, float within) const {
    const World& world = tick_.world;
    const size_t lanes = tick_.scratch.neighbor_lanes;
    const Row* rank =
        &tick_.scratch.neighbors[NeighborsAt(world.settings, row - row % lanes) + row % lanes];
    for (int i = 0; i < world.settings.maximum_neighbors; ++i, rank += lanes) {
      const Goal& theirs = agents_.goals[*rank];
      const Body& other = agents_.bodies[*rank];
      const float radii = agent.radius() + other.radius;
      if (*rank == row || (theirs.state & Goal::kResting) == 0 ||
          Length(theirs.target - agent.course.end) > radii / 2 ||
          Length(other.position - agent.position()) > within * radii) {
        continue;
      }
      const float their_way = (theirs.state & Goal::kHidden) != 0
                                  ? world.courses[agents_.motions[*rank].slot].left
                                  : Length(theirs.target - other.position);
      if (their_way < left && Sees(world, row, other.position)) return true;
    }
    return false;
  }

  const Tick& tick_;
  const AgentTable& agents_;
  RouteBlock& out_;
  std::vector<Event>& events_;
  const uint32_t stale_period_;

  // Of the agent in hand.
  uint32_t phase_ = 0;
  bool near_ = false;
  bool held_up_ = false;
};

}  // namespace

void FollowRoutes(const Tick& tick) {
  const size_t rows = tick.world.agents.size();
  const uint32_t count = tick.editor.census().navigators() > 0 ? BlockCount(rows) : 0;
  std::vector<RouteBlock>& blocks = tick.scratch.route_blocks;
  if (blocks.size() < count) blocks.resize(count);
  tick.ForEachBlock(count, [&](uint32_t index) {
    blocks[index].revisions.clear();
    blocks[index].lost.clear();
    Guide(tick, blocks[index], tick.scratch.goal_events[index].events)
        .Run(RowsOfBlock(index, rows));
  });
  tick.scratch.lost.clear();
  for (const RouteBlock& block : std::span(blocks).first(count)) {
    Apply(tick, block.revisions);
    tick.scratch.lost.insert(tick.scratch.lost.end(), block.lost.begin(), block.lost.end());
  }
}

}  // namespace throng::internal
