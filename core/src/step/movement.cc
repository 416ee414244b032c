#include <bit>

#include "step/direct_sweep.h"
#include "step/phases.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "step/movement.cc"
#include "hwy/foreach_target.h"
#include "step/wall_collision-inl.h"

HWY_BEFORE_NAMESPACE();
namespace throng::internal::HWY_NAMESPACE {
namespace {

// Two slides take an agent round one neighbour and into the notch between it and the next.
constexpr int kAgentSlides = 2;

// Cuts short the moves of `direct` lanes at the agents in their way. Returns the lanes it changed.
HWY_NOINLINE Mask StopAtAgents(const DirectSweep& sweep, Row first, Mask direct, int slides,
                               Vec2s from, Vec2s& to, Vec2s& velocity) {
  const Vec2s wanted = to - from;
  LaneArray moves(wanted);
  LaneArray velocities(velocity);
  for (uint32_t lanes = Bits(direct); lanes != 0; lanes &= lanes - 1) {
    const int lane = std::countr_zero(lanes);
    Vec2 own = velocities.Get(lane);
    moves.Put(lane, sweep.Constrain(first + lane, moves.Get(lane), slides, own));
    velocities.Put(lane, own);
  }
  const Mask changed = LengthSquared(moves.All() - wanted) > 0;
  Set(changed, to, from + moves.All());
  Set(changed, velocity, velocities.All());
  return changed;
}

// A wall can turn a move into an agent, and sliding round an agent can turn it into a wall. So
// walls come first and last, and the second time that agents are met there is no sliding.
HWY_INLINE Vec2s MoveAmongWalls(WallCollider& walls, const DirectSweep& sweep, Row first,
                                Mask direct, Vec2s from, Vec2s to, Vec2s& velocity) {
  const Floats starting_gap = walls.gap();
  Mask moving = FirstLanes(kLanes);
  for (const int slides : {kAgentSlides, 0, -1}) {
    const Vec2s wanted = to;
    walls.set_gap(Select(moving, starting_gap, walls.gap()));
    Set(moving, to, walls.Move(moving, from, to, velocity));
    if (slides == 0) direct = direct & moving & (LengthSquared(to - wanted) > 0);
    if (slides < 0 || !Any(direct)) break;
    moving = StopAtAgents(sweep, first, direct, slides, from, to, velocity);
  }
  return to;
}

}  // namespace

void MoveWide(const Tick& tick) {
  AgentTable& agents = tick.world.agents;
  Scratch& scratch = tick.scratch;
  const bool has_walls = !tick.world.obstacles->walls().items.empty();
  const DirectSweep sweep(tick);
  const Rewrite bodies(agents.bodies, agents.size());
  const Rewrite motions(agents.motions, agents.size());
  const Rewrite trails(agents.trails, agents.size());
  float* const wall_gap = scratch.wall_gap.Edit();
  float* const wall_leeway = scratch.wall_leeway.Edit();

  const auto move = [&](RowRange batch) HWY_ATTR {
    for (Row first = batch.begin; first < batch.end; first += kLanes) {
      const Mask lanes = FirstLanes(batch.end - first);
      Bodies body = LoadRecords(bodies.before + first);
      Motions motion = LoadRecords(motions.before + first);
      Trails trail = LoadRecords(trails.before + first);
      const Mask direct = lanes & motion.Has(Motion::kDirect);
      Vec2s velocity{Load(&scratch.steered_x[first]), Load(&scratch.steered_y[first])};
      const Vec2s from = body.position;
      Vec2s to = ClampToWorld(from + velocity * tick.seconds);

      trail.wall_side = 0;
      if (has_walls) {
        WallCollider walls(tick, first, lanes, body.radius, from);
        to = MoveAmongWalls(walls, sweep, first, direct, from, to, velocity);
        Store(walls.gap(), wall_gap + first);
        Store(walls.LeewayAt(to), wall_leeway + first);
        trail.wall_side = Load(&scratch.wall_side[first]);
      } else if (Any(direct)) {
        StopAtAgents(sweep, first, direct, kAgentSlides, from, to, velocity);
      }

      body.position = trail.moved_position = ClampToWorld(to);
      motion.velocity = velocity;
      const Mask calm = (body.position == from) & (trail.wall_side == 0);
      motion.traits =
          (motion.traits & ~(Motion::kPlaced | Motion::kStirred)) | Where(~calm, Motion::kStirred);
      Store(body, bodies.after + first);
      Store(motion, motions.after + first);
      Store(trail, trails.after + first);
    }
  };
  tick.ForEachBatch(move, Keep(bodies, motions, trails));
}

}  // namespace throng::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace throng::internal {

HWY_EXPORT(MoveWide);

void Move(const Tick& tick) { THRONG_DISPATCH(tick.simd, MoveWide)(tick); }

}  // namespace throng::internal
#endif
