#pragma once

#include "step/tick.h"

namespace throng::internal {

// The phases of a step, each in a file of its own. Each reads what the last one wrote.

// Moves agents that were placed in a solid, or had one put on them, to the nearest place where they
// fit. Returns whether any moved.
bool EvictFromSolids(const Tick& tick, bool any_placed);

// Sorts the agents by cell and indexes them. The first `sorted_rows` rows must be in the order of
// the last sort, under the same layout.
void SortIntoGrid(const Tick& tick, size_t sorted_rows);

// Lists each agent's nearest neighbours.
void FindNeighbors(const Tick& tick);

// Lets the agents that have just been sent to one point keep their shape on the way there.
void MarchAbreast(const Tick& tick);

// Sets the desired velocities of agents with a destination or a leader, and notes who has arrived.
void PursueGoals(const Tick& tick);

// Gives navigating agents their next targets, and builds routes within the tick's budget.
void Navigate(const Tick& tick);
// Its first part, which leaves those who wait for a route in Scratch::lost.
void FollowRoutes(const Tick& tick);

// Sets the desired velocities of flock members.
void SteerFlocks(const Tick& tick);

// Chooses velocities that avoid neighbours and walls.
void Steer(const Tick& tick);

// Moves by those velocities, swept against walls, and under direct control against agents.
void Move(const Tick& tick);

// One Jacobi pass that pushes overlapping agents apart. The last also writes the contact state.
void SolveOverlaps(const Tick& tick, int iteration);

// Reports the pairs that have come to touch, and those that have parted.
void TrackContacts(const Tick& tick);

}  // namespace throng::internal
