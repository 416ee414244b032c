#pragma once

#include "step/tick.h"

namespace throng::internal {

// Stops an agent under direct control at the minimum spacing from any agent in its way. It walks
// the grid, since such an agent may be fast enough to outrun its list of neighbours.
class DirectSweep {
 public:
  // Must be made before the move writes anything.
  explicit DirectSweep(const Tick& tick);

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

  const Tick& tick_;
  const Column<Body> bodies_;
  const Column<Motion> motions_;
  float longest_move_ = 0;
  int64_t budget_each_ = 0;
};

}  // namespace throng::internal
