#pragma once

#include <optional>

#include "agents/agent_table.h"
#include "agents/grid.h"
#include "step/context.h"
#include "step/steered_velocities.h"

namespace throng::internal {

// Continuous collision detection for an agent under direct control: it stops or slides at the
// minimum spacing from any agent in its way. The search walks the grid, since such an agent may be
// fast enough to outrun its list of neighbours.
class DirectSweep {
 public:
  // Must be made before the move writes anything. With a number of `displaced` agents it sweeps
  // those instead, and only against the agents that stand firm.
  DirectSweep(const StepContext& step, const AgentTable& agents, const Grid& grid,
              const SteeredVelocities& velocities, size_t displaced = 0);

  // What becomes of `move`: with `slides`, what is left at a contact goes on along it. Each contact
  // takes its part out of `velocity`.
  Vec2 Constrain(Row row, Vec2 move, int slides, Vec2& velocity) const;

 private:
  struct Blocker {
    Row row;
    float share;  // Of the move that is free.
    Vec2 normal;
  };

  // What is left of one agent's move.
  struct Leg {
    Row row;
    Vec2 position;
    Vec2 move;
    float elapsed;  // The share of the tick that has gone.
    Row touching;   // It is sliding along this one.
  };

  // Takes the agents that it looks at out of `budget`. If that runs out, the blocker is the agent
  // itself, at the place that the search had got to.
  std::optional<Blocker> FirstBlocker(const Leg& leg, int64_t& budget) const;
  // Finds any blocker in the first `horizon` of the leg, as a share of it.
  std::optional<Blocker> BlockerWithin(const Leg& leg, float horizon, int64_t& budget) const;

  // Others under direct control are met half way. The rest give way, so they count as still.
  Vec2 OncomingMove(Row other, Vec2 toward_it) const;

  const StepContext& step_;
  const Grid& grid_;
  const SteeredVelocities& velocities_;
  const Column<Filter>& filters_;
  const Column<Footing>& footings_;
  // Copies, which stay as they are while the move rewrites the table.
  const Column<Body> bodies_;
  const Column<Motion> motions_;
  const bool only_firm_;
  float longest_move_ = 0;
  int64_t budget_each_ = 0;
};

}  // namespace throng::internal
