// Integrates positions by semi-implicit Euler, and cuts each move short at what is in its way.

#include "step/solve/movement.h"

#include "base/set_bits.h"
#include "step/solve/direct_sweep.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "step/solve/movement.cc"
#include "hwy/foreach_target.h"
// Once for each instruction set, so after foreach_target.h:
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
  for (const uint32_t lane : SetBits(Bits(direct))) {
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

void MoveWide(const StepContext& step, const SpatialIndex<Wall>& index, const Grid& grid,
              const SteeredVelocities& velocities, AgentTable& agents, NearWalls& near_walls) {
  const WallInputs walls{index,
                         near_walls,
                         agents,
                         step.stats.all_collide(),
                         step.settings.contact_skin_ratio,
                         step.floors.inset};
  const DirectSweep sweep(step, agents, grid, velocities);
  const Rewrite bodies(agents.bodies, agents.size());
  const Rewrite motions(agents.motions, agents.size());
  const Rewrite moved_positions(agents.moved_positions, agents.size());
  float* const wall_gaps = near_walls.gaps.Edit();
  float* const wall_leeways = near_walls.leeways.Edit();

  const auto move = [&](RowRange batch) HWY_ATTR {
    for (Row first = batch.begin; first < batch.end; first += kLanes) {
      const Mask lanes = FirstLanes(batch.end - first);
      Bodies body = LoadRecords(bodies.before + first);
      Motions motion = LoadRecords(motions.before + first);
      const Mask direct = lanes & motion.Has(Motion::kDirect);
      Vec2s velocity{Load(&velocities.x[first]), Load(&velocities.y[first])};
      const Vec2s from = body.position;
      Vec2s to = ClampToWorld(from + velocity * step.seconds);

      Floats wall_side = 0;
      if (walls.any()) {
        WallCollider collider(walls, first, lanes, body.radius, from);
        to = MoveAmongWalls(collider, sweep, first, direct, from, to, velocity);
        Store(collider.gap(), wall_gaps + first);
        Store(collider.LeewayAt(to), wall_leeways + first);
        wall_side = Load(&agents.wall_sides[first]);
      } else if (Any(direct)) {
        StopAtAgents(sweep, first, direct, kAgentSlides, from, to, velocity);
      }

      body.position = ClampToWorld(to);
      motion.velocity = velocity;
      const Mask unchanged = (body.position == from) & (wall_side == 0);
      motion.traits = (motion.traits & ~(Motion::kPlaced | Motion::kChanged)) |
                      Where(~unchanged, Motion::kChanged);
      Store(body, bodies.after + first);
      Store(motion, motions.after + first);
      Store(body.position, moved_positions.after + first);
    }
  };
  step.ForEachBatch(agents.size(), move, [&](RowRange asleep) {
    Keep(bodies, motions)(asleep);
    KeepReports(moved_positions, agents.contacts.data(), asleep);
  });
}

}  // namespace throng::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace throng::internal {

HWY_EXPORT(MoveWide);

void Move(const StepContext& step, const SpatialIndex<Wall>& walls, const Grid& grid,
          const SteeredVelocities& velocities, AgentTable& agents, NearWalls& near_walls) {
  THRONG_DISPATCH(step.simd, MoveWide)(step, walls, grid, velocities, agents, near_walls);
}

}  // namespace throng::internal
#endif
